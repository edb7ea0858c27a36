"""The ledger as a pack has it: only the reviews' own fields, with numbers for people and for queues."""

from collections.abc import Sequence

from apps.reports.pack.draft import Draft
from apps.validation.core.ledger import BLIND, IMPORTED, Made
from apps.validation.decisions import COLUMNS


def add_decisions(draft: Draft, fields: Sequence[int]) -> None:
    """After the samples, which name their queues once they have ended."""
    places = {field: place for place, field in enumerate(fields, 1)}
    people: dict[int, int] = {}
    others: dict[str, str] = {}
    rows = draft.matter.decisions.filter(field__in=fields).order_by("position").values_list(*COLUMNS, "key")
    for position, field, number, value, undoes, level, how, purpose, author, queue, version, key in rows.iterator(5000):
        if purpose == BLIND and queue not in draft.queues:
            continue
        if how == IMPORTED:
            name = draft.import_name(key.partition(":")[0])
        elif not (name := draft.queues.get(queue) or others.get(queue, "")):
            review = draft.queues.get(queue.partition("/")[0])
            name = others[queue] = f"{f'{review}/' * bool(review)}queue {len(others) + 1}"
        person = author and people.setdefault(author, len(people) + 1)
        made = Made(position, places[field], number, value, undoes, level, how, purpose, person, name, version)
        draft.pack.decisions.append(made)
