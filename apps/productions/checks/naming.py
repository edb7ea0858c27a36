"""Messages that name a withheld attachment, as in "<<Plea advice.doc>>". A name can tell as much as the file."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import PurePosixPath

from pyroaring import BitMap

from apps.documents.models import NUMBER_MASK, Document
from apps.matters.models import Matter
from apps.productions.checks.kin import Kin, rows_of
from apps.productions.checks.relations import Relations
from apps.productions.core.findings import Causes
from apps.productions.core.outgoing import Outgoing
from apps.productions.core.redaction.echoes import words_of
from apps.productions.redaction.metadata import outgoing_metadata
from apps.productions.redaction.workings import markup_of

FEWEST_WORDS = 3  # Of a name that is sought without its extension too.


def naming_attachments(
    relations: Relations,
    kin: Kin,
    outgoing: Outgoing,
    secret: BitMap,
    marked: BitMap,
    showing: Callable[[int], str | None],
) -> Causes:
    """Only in its family and its message's thread: elsewhere, "Draft.doc" is another file."""
    matter = relations.matter

    def circles(head: int) -> list[Hashable]:
        return [head, *(group for group in relations.groups_of(head) if group[0] == "thread")]

    names: dict[Hashable, dict[str, BitMap]] = defaultdict(lambda: defaultdict(BitMap))
    for number, head, name in rows_of(matter, secret | marked, "head", "name"):
        if head and (head & NUMBER_MASK) != number and (sought := _sought(name)):
            for circle in circles(head & NUMBER_MASK):
                names[circle][sought].add(number)
    present = outgoing.disclosed & BitMap(kin.members) if names else BitMap()
    near = BitMap(number for number in present if any(each in names for each in circles(kin.members[number].head)))

    causes: Causes = {}
    for number, subject, text in rows_of(matter, near, "subject", "text__content"):
        theirs = [pair for each in circles(kin.members[number].head) for pair in names.get(each, {}).items()]
        said = _spaced(f"{subject}\n{text or ''}")
        named = [(name, rest) for name, files in theirs if name in said and (rest := files - BitMap([number]))]
        if named and number in outgoing.redacted and (left := showing(number)) is not None:
            said = _spaced(left)
        files = BitMap().union(*(files for name, files in named if name in said))
        if files := files - BitMap(_named_openly(matter, files - secret)):
            causes[number] = files
    return causes


def _sought(name: str) -> str:
    path = PurePosixPath(name)
    if len(words_of(path.stem)) >= FEWEST_WORDS:
        return _spaced(path.stem)
    return _spaced(path.name) if len(words_of(path.name)) > 1 else ""


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _named_openly(matter: Matter, redacted: BitMap) -> Iterator[int]:
    """Those whose names a supervisor has cleared, and that have no redacted word in them."""
    for document in Document.objects.numbered(matter, list(redacted)):
        if (markup := markup_of(document)) and outgoing_metadata(document, markup).get("name") == document.name:
            yield document.number
