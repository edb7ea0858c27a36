"""The analysis: which documents have the same words, or nearly."""

from collections.abc import Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile

import numpy as np
from more_itertools import chunked

from apps.analytics.analyses import Result, Work, analytics_folder
from apps.analytics.core import duplicates
from apps.analytics.core.minhash import wording_of
from apps.documents.models import Text, document_key
from apps.matters.models import Matter

NAME = "duplicates"
TEXTS_A_QUERY = 500


def build(work: Work) -> Result:
    matter, key = work.matter, work.matter.identity.bytes
    rows = work.rows("Sketching texts", "subject", "text__content")
    wordings = ((number, wording_of(subject, text or "", key)) for number, subject, text in rows)
    with TemporaryFile(dir=analytics_folder(matter)) as scratch:
        shelf = duplicates.Shelf(scratch, work.count, partial(words_of, matter))
        before = work.before.arrays if work.before else None
        progress = partial(work.progress, "Comparing similar texts")
        arrays = duplicates.updated(before, work.count, work.changed, wordings, shelf, progress)
    first, principal = arrays["first"], arrays["principal"]
    is_first = first == np.arange(work.count)
    facts = {
        "textual": int(np.count_nonzero((first >= 0) & ~is_first)),
        "near": int(np.count_nonzero(is_first & (principal >= 0) & (principal != first))),
    }
    return Result(arrays, "{textual:,} repeat another document's words, and {near:,} nearly do".format(**facts), facts)


def words_of(matter: Matter, numbers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    zero = document_key(matter.pk, 0)
    for some in chunked(numbers, TEXTS_A_QUERY):
        texts = Text.objects.filter(pk__in=[zero + number for number in some])
        for key, text in texts.values_list("pk", "content").iterator(50):
            yield key - zero, wording_of("", text).words
