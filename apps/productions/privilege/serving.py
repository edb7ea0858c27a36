"""What a second-level reader is given: their documents, why each was hit, and the hits marked."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import prefetch_related_objects

from apps.coding.blindness import blind_to
from apps.coding.decisions import values_in_force
from apps.coding.fields import panel_version, value_in_words
from apps.coding.models import Decision, Level
from apps.documents.numbers import documents_numbered
from apps.documents.viewing import Opened, Setting, open_documents, render_viewer, standing_marks
from apps.matters.models import Matter
from apps.productions.core.screen_entries import Entry, Kind
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.lists import entries_of, terms_of
from apps.productions.privilege.queues import PrivilegeQueue, Stamp, held_by_others, lease, skipped_by
from apps.productions.privilege.screen import ScreenState, screen_state
from apps.search.core.marking import ZONE, Marker

NAMED = 6
LEVELS = {Level.FIRST: "at first level", Level.SECOND: "at second level", Level.ADJUDICATION: "on adjudication"}


@dataclass(frozen=True)
class Served(Opened):
    values: dict[str, Any]
    reasons: list[str]
    stamp: str
    html: str


@dataclass(frozen=True)
class Left:
    waiting: int
    with_colleagues: int
    skipped: int


@dataclass(frozen=True)
class Serving:
    order: list[str]
    documents: list[Served]
    values: dict[str, dict[str, Any]]
    panel_version: str
    left: Left


def serve(queue: PrivilegeQueue, *, count: int, have: Collection[str] = (), html: bool = False) -> Serving:
    """`have` names documents that the caller was given before and need not be sent again."""
    matter, user = queue.access.matter, queue.access.user
    stamp, fields, state = Stamp.now(matter), privilege_fields(matter), screen_state(matter)
    fields.for_review()
    waiting = queue.waiting(state)
    held = documents_numbered(matter, lease(queue, waiting, state.unscreened, stamp, count))
    opened = open_documents([document for document in held if document.identifier not in have])
    named = {each.number: each.identifier for each in (*held, *(m for one in opened for m in one.family.members))}
    prefetch_related_objects([matter], "fields")
    # That a colleague saw no privilege would sway the reader of a sample.
    swaying = {field.name for field in (*fields.deciding, fields.basis)} if queue.sample else set()
    hidden = blind_to(matter, user)
    values = {
        number: {name: value for name, value in each.items() if name not in swaying and number not in hidden}
        for number, each in values_in_force(matter, list(named)).items()
    }
    reasons = {} if queue.sample else reasons_for(matter, state, [each.document.number for each in opened])
    marks, served = standing_marks(matter), []
    for each in opened:
        number, drawn = each.document.number, ""
        if html:
            drawn = render_viewer(queue.access, each, setting=Setting(blind=bool(queue.sample)))
            drawn = marks(_marked(drawn, _entries_hitting(state, number)))
        said = {"values": values[number], "reasons": reasons.get(number, []), "stamp": str(stamp), "html": drawn}
        served.append(Served(**vars(each), **said))  # type: ignore[arg-type]
    others = waiting & held_by_others(matter, user)
    return Serving(
        order=[document.identifier for document in held],
        documents=served,
        values={identifier: values[number] for number, identifier in named.items()},
        panel_version=panel_version(fields.every),
        left=Left(len(waiting), len(others), len((waiting - others) & skipped_by(matter, user))),
    )


def reasons_for(matter: Matter, state: ScreenState, numbers: list[int]) -> dict[int, list[str]]:
    """Why each is a hit, and what has been decided of its privilege."""
    calls = _calls_in_words(matter, numbers)
    return {number: [*_reasons(state, number), *calls[number]] for number in numbers}


def _reasons(state: ScreenState, number: int) -> Iterator[str]:
    for again, why in [
        (state.claimed_again, "someone has claimed privilege"),
        (state.revised, "the document has been revised"),
        (state.newly_listed, "a new entry of the screen has hit it"),
    ]:
        if number in again:
            yield f"Flagged again: {why} since it was cleared."
    entries = _entries_hitting(state, number)
    for kind in Kind:
        if texts := [entry.text.partition(" <")[0].strip("<>") for entry in entries if entry.kind == kind]:
            more = f"; and {len(texts) - NAMED} more" if texts[NAMED:] else ""
            yield f"{kind.title()}: {'; '.join(texts[:NAMED])}{more}"
    if number in state.modelled:
        yield "The model thinks it likely to be privileged."
    if number in state.unscreened:
        yield "The screen or its model has not caught up with this document."


def _calls_in_words(matter: Matter, numbers: list[int]) -> dict[int, list[str]]:
    fields = privilege_fields(matter)
    asked = {*fields.deciding, *fields.claiming, fields.basis}
    made = Decision.objects.filter(field__in=asked, number__in=numbers).select_related("author", "field")
    undone, lines = {decision.undoes for decision in made}, defaultdict(list)
    for decision in sorted(made, key=lambda decision: decision.position):
        if decision.value is not None and decision.position not in undone:
            how = "" if decision.how == Decision.How.READ else f", without reading it ({decision.how})"
            coded = f"{decision.field}: {value_in_words(decision.value)}"
            lines[decision.number].append(
                f"{coded}, by {decision.author or 'a command'} {LEVELS[Level(decision.level)]}{how}"
            )
    return lines


def _entries_hitting(state: ScreenState, number: int) -> list[Entry]:
    queries = {query for query, hits in state.found.by_query.items() if number in hits}
    return [entry for entry in entries_of(state.screen) if not queries.isdisjoint(entry.queries)] if queries else []


def _marked(html: str, entries: list[Entry]) -> str:
    """A marker takes the zones away, and the matter's own highlight lists still need them."""
    if not entries:
        return html
    doubled = ZONE.sub(r"<!--kept \1-->\g<0><!--/kept-->", html)
    marked = Marker([term for entry in entries for term in terms_of(entry)])(doubled)
    return marked.replace("<!--kept ", "<!--zone ").replace("<!--/kept-->", "<!--/zone-->")
