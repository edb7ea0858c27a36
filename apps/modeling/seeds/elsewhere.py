"""Seeds that are documents from elsewhere: an uploaded file, or documents of another matter. Only text is kept."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.db import transaction
from django.db.models.functions import Substr
from django.http import Http404

from apps.documents.models import Document
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import read_isolated
from apps.matters.access import access_matter
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import MAX_TEXT, MAX_TEXTS, SeedText, add_texts

MAX_FILE = 20 << 20


def add_file(review: Review, file: IO[bytes], *, name: str, relevant: bool, actor: User | None) -> list[Seed]:
    """The file's own text. What is attached to it or packed in it is not what the label was given for."""
    if len(content := file.read(MAX_FILE + 1)) > MAX_FILE:
        raise Refusal(f"{name} is larger than {MAX_FILE >> 20} MB. Paste the part that matters.")
    with TemporaryDirectory() as scratch:
        [family] = read_isolated([File(name, Blob.of(content))], Aids(Path(scratch)))
    read = family.members[0].content
    if read.exception:
        raise Refusal(f"{name} cannot be read ({read.exception.rstrip('.')}).")
    if read.kind == "archive" or (not read.rankable and len(family.members) > 1):
        raise Refusal(f"{name} only holds other files. Upload those, one at a time.")
    text = SeedText(Seed.Kind.UPLOADED, f"{read.subject}\n{read.text}"[:MAX_TEXT], title=name, origin=name)
    return add_texts(review, [text], relevant=relevant, actor=actor)


def add_from_matter(
    review: Review, *, matter: str, documents: Sequence[str], relevant: bool, actor: User
) -> list[Seed]:
    """`matter` is a slug and `documents` are ids. Both matters' audit logs tell of it, and neither names the other."""
    try:
        source = access_matter(actor, matter).matter
    except Http404:
        raise Refusal(f"You have no matter with the short name {matter!r}.") from None
    if source == review.matter:
        raise Refusal("This matter's own documents are seeds once they are read. Queue them as chosen documents.")
    if not 0 < len(wanted := list(dict.fromkeys(documents))) <= MAX_TEXTS:
        raise Refusal(f"Give from 1 to {MAX_TEXTS} document ids.")
    rows = Document.objects.filter(matter=source, identifier__in=wanted).exclude(state=Document.State.WITHDRAWN)
    texts = {
        name: SeedText(Seed.Kind.MATTER, f"{subject}\n{text or ''}"[:MAX_TEXT], subject or name, name, source)
        for name, subject, text in rows.values_list("identifier", "subject", Substr("text__content", 1, MAX_TEXT))
    }
    if absent := [name for name in wanted if name not in texts]:
        raise Refusal(f"{source.name} has no document with the id {absent[0]!r}.")
    with transaction.atomic():
        # Locked in one order, or two people copying in opposite directions would wait for each other.
        for each in sorted([source, review.matter], key=lambda each: each.pk):
            with writing(each, actor) as write:
                if each == source:
                    write.audit("documents.copied_as_seeds", documents=wanted)
        return add_texts(review, [texts[name] for name in wanted], relevant=relevant, actor=actor)
