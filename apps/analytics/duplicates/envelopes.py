"""What surrounds a text. The same words sent to an outsider, or with another attachment, may need another decision."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from more_itertools import chunked

from apps.documents.models import Document, document_key
from apps.matters.models import Matter
from apps.search.core.words import spaced

ROWS_A_QUERY = 400
_PREFIXES = re.compile(rb"^((re|fwd?) )+")


@dataclass(frozen=True)
class Envelope:
    sender: frozenset[bytes]
    recipients: frozenset[bytes]
    subject: bytes
    attachments: frozenset[str]
    parent: str

    def unlike(self, source: "Envelope", *, in_thread: bool = False) -> list[str]:
        """How it differs. In a thread people take turns, so only those whom the source lacks count."""
        if in_thread:
            people = not self.sender | self.recipients <= source.sender | source.recipients
        else:
            people = (self.sender, self.recipients) != (source.sender, source.recipients)
        differences = {
            "other people": people,
            "another subject": not in_thread and self.subject != source.subject,
            "other attachments": self.attachments != source.attachments,
            "another parent": self.parent != source.parent,
        }
        return [words for words, differs in differences.items() if differs]


def envelopes(matter: Matter, numbers: Sequence[int]) -> Iterator[tuple[int, Envelope]]:
    for some in chunked(numbers, ROWS_A_QUERY):
        keys = [document_key(matter.pk, number) for number in some]
        attached = defaultdict(set)
        children = Document.objects.filter(parent__in=keys, state=Document.State.LIVE)
        for parent, digest, key in children.values_list("parent", "sha256", "pk"):
            attached[parent].add(digest or str(key))
        columns = ("pk", "number", "subject", "parent", "parent__sha256", "sender", "to", "cc", "bcc")
        for key, number, subject, parent, digest, sender, *to in Document.objects.filter(pk__in=keys).values_list(
            *columns
        ):
            subject_words = _PREFIXES.sub(b"", b" ".join(spaced(subject).split()))
            inside = digest or str(parent or "")
            yield (
                number,
                Envelope(_people(sender), _people(",".join(to)), subject_words, frozenset(attached[key]), inside),
            )


def _people(listed: str) -> frozenset[bytes]:
    """An address where there is one, and else the name. Two spellings of one person only make this more careful."""
    entries = (entry.rpartition("<")[2] for entry in re.split(r"[,;\n]", listed))
    return frozenset(filter(None, (b" ".join(spaced(entry).split()) for entry in entries)))
