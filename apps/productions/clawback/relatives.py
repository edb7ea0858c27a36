"""The documents that are offered with those that a clawback names."""

from pyroaring import BitMap

from apps.analytics.analyses import analyze
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.productions.checks.carriers import find_carriers
from apps.productions.checks.kin import Kin
from apps.productions.models import Relation

Related = dict[int, tuple[str, int]]  # By number: how it is related, and to which document.


def relatives_of(matter: Matter, named: BitMap, among: BitMap, progress: Progress) -> Related:
    """Those of `among` that have their text, what is attached to them or their duplicates, and what holds any."""
    analyze(matter, progress, ("threads", "duplicates"))
    found, related = find_carriers(matter, named, among, progress=progress), Related()
    kinds = {
        Relation.DUPLICATE: found.duplicates,
        Relation.PASSAGE: found.passages,
        Relation.QUOTATION: found.quotations,
    }
    for relation, causes in kinds.items():
        related |= {number: (relation.value, sources.min()) for number, sources in causes.items()}
    same, carrying = named | BitMap(found.duplicates), named | BitMap(related)
    kin = Kin(matter, carrying)
    for number in (kin.below(same) & among) - carrying:
        related[number] = Relation.ATTACHMENT.value, next(each for each in kin.ancestors(number) if each in same)
    for number, held in kin.above(carrying).items():
        if number in among and number not in named:
            related.setdefault(number, (Relation.PARENT.value, held.min()))
    return related
