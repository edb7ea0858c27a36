"""What would be produced, if nobody says otherwise."""

from pyroaring import BitMap

from apps.matters.models import Matter
from apps.productions.privilege.claims import privilege_fields
from apps.search.coded import coded_with
from apps.search.indexing import current_index


def responsive(matter: Matter) -> BitMap:
    """Coded yes in Responsive, or in the field of any review but one for privilege: each request has its own."""
    fields, reviewed = privilege_fields(matter), set(matter.reviews.values_list("field", flat=True))
    asked = {fields.responsive, *(field for field in fields.every if field.pk in reviewed)} - set(fields.deciding)
    return BitMap().union(*(coded_with(matter, field, [True]) for field in asked))


def responsive_families(matter: Matter) -> BitMap:
    found = responsive(matter)
    return found | current_index(matter).with_families(found) if found else found
