"""The columns that threading adds to an export."""

from collections.abc import Callable, Collection
from typing import Any

from apps.analytics.threads.reading import threads_of
from apps.documents.models import Document
from apps.matters.models import Matter


def columns(matter: Matter) -> Callable[[Collection[int]], list[dict[str, Any]]]:
    threads = threads_of(matter)

    def records(numbers: Collection[int]) -> list[dict[str, Any]]:
        if not threads:
            return [{}] * len(numbers)
        firsts = Document.objects.numbered(matter, list({threads.thread_of(number) for number in numbers} - {-1}))
        names = dict(firsts.exclude(state=Document.State.WITHDRAWN).values_list("number", "identifier"))
        return [
            {"thread": names.get(threads.thread_of(number)), "inclusive": bool(threads.keepers[number] < 0)}
            if number < threads.edition.count
            else {}
            for number in numbers
        ]

    return records
