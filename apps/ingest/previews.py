"""A table or a production is shown, with the meaning proposed for each column, before the page loads it.

Whoever takes an order from the page asks `needs_preview`, before `Order.check`. If so, it calls `open_preview` in
place of starting the load, keeps the upload, and redirects to the preview's `get_absolute_url()`.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from apps.documents.core.content import storable
from apps.ingest.core.loadfiles.columns import absent
from apps.ingest.core.loadfiles.finding import JSON_LINES, find_load_files, format_of, is_table, opened
from apps.ingest.core.loadfiles.plans import Plan
from apps.ingest.core.loadfiles.samples import Sample, sample_of
from apps.ingest.core.tables import UnreadableTable
from apps.ingest.loads import start_load
from apps.ingest.models import Load, Preview
from apps.ingest.orders import Order
from apps.ingest.transfers import hand_over
from apps.ingest.uploads import remove_upload
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing


@dataclass
class Look:
    order: Order
    found: list[str]  # The load files in its folders and zip files.
    sample: Sample | None  # Of the first table that has a problem, or else of the first.
    problem: str  # Why it cannot be loaded as it stands.


def productions_in(order: Order, matter: Matter) -> list[str]:
    """The load files inside what would otherwise be loaded as loose files."""
    inputs = replace(order, load_files=[]).inputs(matter)
    return [name for given in inputs if not is_table(given) for name in find_load_files(given)]


def needs_preview(order: Order, matter: Matter) -> bool:
    """JSON Lines name their own columns, so they wait only if there is something to ask."""
    tables = [given for given in order.inputs(matter) if is_table(given)]
    if any(format_of(given.label) not in JSON_LINES for given in tables) or productions_in(order, matter):
        return True
    try:
        order.check(matter) if tables else None
    except Refusal:
        return True
    return False


def open_preview(matter: Matter, order: Order, actor: User | None) -> Preview:
    order = replace(order, load_files=order.load_files or productions_in(order, matter))
    if not order.columns and any(plan.lacks_header for plan in _plans(matter, order)[:1]):
        order = replace(order, no_header=True)
    with writing(matter, actor) as write:
        if order.upload and matter.previews.filter(order__upload=order.upload).exists():
            raise Conflict("That upload has a preview already.")
        hand_over(order.upload)
        preview = Preview.objects.create(matter=matter, order=asdict(order))
        write.audit("preview.opened", preview=preview.pk, title=order.title)
        return preview


def look_at(preview: Preview) -> Look:
    matter, order = preview.matter, Order(**preview.order)
    try:
        order.check_paths(matter)
    except Refusal as refusal:
        return Look(order, [], None, str(refusal))
    look = Look(order, list(dict.fromkeys([*productions_in(order, matter), *order.load_files])), None, "")
    for given in filter(is_table, order.inputs(matter)):
        try:
            with opened(given) as files:
                for file in files:
                    plan = Plan(file, order.options(matter))
                    look.sample = look.sample or sample_of(plan)
                    try:
                        plan.check()
                    except UnreadableTable as error:
                        return replace(look, sample=sample_of(plan), problem=storable(error.for_page))
        except UnreadableTable as error:
            return replace(look, problem=storable(f"{given.label}: {error.for_page}"))
    return look


def change_preview(preview: Preview, **choices: Any) -> None:
    """`choices` are fields of `Order`. Columns that are not named keep their meaning, if they are still there."""
    old = Order(**preview.order)
    order = replace(old, **choices | {"columns": old.columns | choices.get("columns", {})})
    if (order.no_header, order.load_files) != (old.no_header, old.load_files):
        names = [name for plan in _plans(preview.matter, order) for name in plan.names]
        gone = absent(order.columns, names)
        order = replace(order, columns={name: field for name, field in order.columns.items() if name not in gone})
    preview.order = asdict(order)
    Preview.objects.filter(pk=preview.pk).update(order=preview.order)


def load_preview(preview: Preview, *, actor: User | None) -> Load:
    order = Order(**preview.order)
    order.check(preview.matter)  # Outside the transaction, as it reads files.
    with transaction.atomic():
        _end(preview)
        return start_load(preview.matter, order, actor=actor, checked=True)


def discard_preview(preview: Preview, *, actor: User | None) -> None:
    with writing(preview.matter, actor) as write:
        _end(preview)
        write.audit("preview.discarded", preview=preview.pk)
    if upload := Order(**preview.order).upload:
        remove_upload(preview.matter, upload)


def _end(preview: Preview) -> None:
    if not Preview.objects.filter(pk=preview.pk).delete()[0]:
        raise Conflict("This preview has been loaded or discarded already.")


def _plans(matter: Matter, order: Order) -> list[Plan]:
    """Of the tables that can be read."""
    plans = []
    for given in filter(is_table, order.inputs(matter)):
        with suppress(UnreadableTable), opened(given) as files:
            plans += [Plan(file, order.options(matter)) for file in files]
    return plans
