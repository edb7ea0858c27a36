"""How privilege reaches the earlier apps."""

from django.db.models.signals import pre_save

from apps.coding.models import Field
from apps.coding.signals import decisions_recorded
from apps.documents.builders import register_builder
from apps.matters.signals import member_removed
from apps.productions.privilege.claims import refuse_to_drop_claims
from apps.productions.privilege.readers import forget_reader, note_clearances

HERE = "apps.productions.privilege"


def register() -> None:
    decisions_recorded.connect(lambda write, codings, **_: note_clearances(write, codings), weak=False)
    member_removed.connect(lambda write, user, **_: forget_reader(write, user), weak=False)
    pre_save.connect(lambda instance, **_: refuse_to_drop_claims(instance), Field, weak=False)
    register_builder(update=f"{HERE}.hits.update_hits", rebuild=f"{HERE}.hits.rebuild_hits")
