"""Adding and retiring seeds. A text among them trains the model, but is no document, and so is never counted."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Substr
from django.utils import timezone
from more_itertools import chunked

from apps.coding.holding_out import held_out
from apps.documents.core.content import storable
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.seeds.models import Seed

MAX_TEXT = 100_000  # Characters.
MAX_TEXTS = 200  # In force in one review: each round learns from them all.
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class SeedText:
    kind: str
    text: str
    title: str = ""
    origin: str = ""
    origin_matter: Matter | None = None


def in_force(review: Review) -> QuerySet[Seed]:
    return Seed.objects.filter(review=review, retired_at=None)


def add_texts(review: Review, texts: Sequence[SeedText], *, relevant: bool, actor: User | None) -> list[Seed]:
    """All of them or, with a Refusal, none."""
    checked = [_checked(text) for text in texts]
    _refuse_control_documents(review, checked)
    with writing(review.matter, actor) as write:
        present = in_force(review).filter(kind__in=Seed.TEXTS)
        if present.count() + len(checked) > MAX_TEXTS:
            raise Refusal(f"A review takes {MAX_TEXTS} texts as seeds. Retire some, or load these as documents.")
        seeds = []
        for each in checked:
            if twin := present.filter(digest=digest_of(each.text)).first():
                raise Conflict(f"That text is a seed already, as {twin.title!r}. To change its label, retire it first.")
            seeds.append(record_seed(write, review, **vars(each), relevant=relevant))
        call_for_rounds(Review.objects.filter(pk=review.pk))
    return seeds


def record_seed(write: Write, review: Review, *, kind: str, title: str, text: str = "", **more: Any) -> Seed:
    seed = Seed.objects.create(
        review=review,
        kind=kind,
        title=title[:200],
        text=text,
        digest=digest_of(text) if text else "",
        ledger_position=write.counters.ledger,
        created_by=write.actor,
        **more,
    )
    title = "" if seed.origin_matter_id else seed.title  # A document's subject, which may yet be sequestered.
    write.audit("seed.added", **_on_record(seed), title=title, origin=seed.origin, queue=seed.queue)
    return seed


def retire(write: Write, seed: Seed) -> None:
    seed.refresh_from_db(fields=["retired_at"])
    if seed.retired_at is None:
        seed.retired_position, seed.retired_by, seed.retired_at = write.counters.ledger, write.actor, timezone.now()
        seed.save(update_fields=["retired_position", "retired_by", "retired_at"])
        write.audit("seed.retired", review=seed.review_id, seed=seed.pk, ledger_position=seed.retired_position)
        call_for_rounds(Review.objects.filter(pk=seed.review_id))


def seed_faults(matter: Matter) -> Iterator[str]:
    # The log is read first, so that a seed added meanwhile cannot look like a fault.
    entries = list(matter.audit_entries.filter(event__in=["seed.added", "seed.retired"]).order_by("position"))
    for entry in entries:
        seed = Seed.objects.filter(review__matter=matter, pk=entry.details["seed"]).first()
        if seed is None:
            whole = False
        elif entry.event == "seed.retired":
            whole = seed.retired_at is not None and seed.retired_position == entry.details["ledger_position"]
        else:
            whole = _on_record(seed).items() <= entry.details.items()
        if not whole:
            yield f"Seed {entry.details['seed']} was altered or deleted since audit entry {entry.position}."


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _on_record(seed: Seed) -> dict[str, Any]:
    facts = {"review": seed.review_id, "seed": seed.pk, "kind": seed.kind, "relevant": seed.relevant}
    return facts | {"digest": digest_of(seed.text) if seed.text else "", "ledger_position": seed.ledger_position}


def _checked(given: SeedText) -> SeedText:
    text = storable(given.text).replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT:
        raise Refusal(f"A seed takes up to {MAX_TEXT:,} characters. Give the part that matters.")
    if not _WORD.search(text):
        raise Refusal(f"{given.title or 'The text'} has no words to learn from.")
    title = storable(given.title).strip() or " ".join(text[:200].split()[:10])
    return SeedText(given.kind, text, title, storable(given.origin), given.origin_matter)


def _refuse_control_documents(review: Review, texts: Sequence[SeedText]) -> None:
    """A copy of a control document would train the model as surely as the document itself."""
    given = {_wording(each.text): each.title for each in texts}
    for some in chunked(held_out(review.field_id), 200):
        documents = Document.objects.numbered(review.matter, some)
        for subject, text in documents.values_list("subject", Substr("text__content", 1, MAX_TEXT)):
            for copy in (text, f"{subject}\n{text}"[:MAX_TEXT]):
                if title := given.get(_wording(copy or "")):
                    raise Refusal(f"{title!r} is a copy of a control document, from which no model may learn.")


def _wording(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
