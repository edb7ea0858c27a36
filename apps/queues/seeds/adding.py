"""One way in for a seed of any kind, for the pages and the API."""

from typing import Any

from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.modeling.models import Review
from apps.modeling.portable.starting import start_from
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import SeedText, add_texts
from apps.queues.seeds import queueing

Kind = Seed.Kind
NEEDS: dict[str, tuple[str, ...]] = {
    Kind.SYNTHETIC: ("text", "relevant"),
    Kind.PASTED: ("text", "relevant"),
    Kind.UPLOADED: ("file", "relevant"),
    Kind.MATTER: ("matter", "documents", "relevant"),
    Kind.MODEL: ("file",),
    Kind.SEARCH: ("query", "count"),
    Kind.RANDOM: ("count",),
    Kind.CHOSEN: ("documents",),
}


def add_seeds(
    review: Review, *, kind: str, actor: User, title: str = "", best: bool = True, **given: Any
) -> list[Seed]:
    from apps.modeling.seeds import elsewhere  # The readers are slow to import.

    if missing := [name for name in NEEDS[kind] if given.get(name) is None]:
        raise Refusal(f"A seed of the kind {kind} needs `{missing[0]}`.")
    needed = {name: given[name] for name in NEEDS[kind]}
    match kind:
        case Kind.UPLOADED:
            return elsewhere.add_file(review, **needed, name=needed["file"].name, actor=actor)
        case Kind.MATTER:
            return elsewhere.add_from_matter(review, **needed, actor=actor)
        case Kind.MODEL:
            return [start_from(review, **needed, name=needed["file"].name, actor=actor)]
        case Kind.SEARCH:
            return [queueing.seed_from_search(review, **needed, best=best, actor=actor)]
        case Kind.RANDOM:
            return [queueing.seed_at_random(review, **needed, actor=actor)]
        case Kind.CHOSEN:
            return [queueing.seed_by_id(review, **needed, actor=actor)]
    return add_texts(review, [SeedText(kind, needed["text"], title)], relevant=needed["relevant"], actor=actor)
