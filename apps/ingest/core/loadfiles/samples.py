"""A load file's first rows as they would be loaded, for a person to check."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from apps.documents.core.content import storable
from apps.ingest.core.items import Item
from apps.ingest.core.loadfiles.columns import PATHS
from apps.ingest.core.loadfiles.finding import JSON_LINES
from apps.ingest.core.loadfiles.imagelists import Listed
from apps.ingest.core.loadfiles.plans import SHOWN_ROWS, Plan, documents_of
from apps.ingest.core.loadfiles.values import fill
from apps.ingest.core.tables import Row, UnreadableTable

ROWS, EXAMPLES, EXAMPLE_LENGTH = 10, 3, 120


@dataclass
class Column:
    name: str
    field: str
    examples: list[str]


@dataclass
class SampleRow:
    line: int
    id: str = ""
    date: datetime | None = None
    custodians: list[str] = field(default_factory=list)
    subject: str = ""
    text: str = ""
    problem: str = ""


@dataclass
class Sample:
    load_file: str
    columns: list[Column] = field(default_factory=list)
    rows: list[SampleRow] = field(default_factory=list)
    image_lists: list[str] = field(default_factory=list)
    may_lack_header: bool = False
    ambiguous_date: str = ""
    files_named: int = 0  # By its first rows.
    files_missing: list[str] = field(default_factory=list)


def sample_of(plan: Plan) -> Sample:
    sample = Sample(plan.file.label, may_lack_header=not (plan.is_image_list or plan.file.format in JSON_LINES))
    sample.ambiguous_date = _short(plan.ambiguous[1]) if plan.ambiguous else ""
    whole = [row for row in plan.shown if not row.problem]
    for name, meaning in plan.columns.meanings(plan.names).items():
        values = [value for row in whole if (value := row.values.get(name, "").strip())]
        sample.columns.append(
            Column(storable(name), meaning, list(islice(dict.fromkeys(map(_short, values)), EXAMPLES)))
        )
        if meaning in PATHS:
            sample.files_named += len(values)
            sample.files_missing += [_short(value) for value in values if not plan.file.has(value)]
    sample.rows = [_row(row, plan) for row in plan.shown[:ROWS]]
    for images in (*plan.images, *plan.shared_images):
        sample.image_lists += [images.label] if images is not plan.file else []
        with suppress(UnreadableTable):
            for entry in islice(documents_of(images), SHOWN_ROWS):
                paths = [line.path for line in entry.images[:1]] if isinstance(entry, Listed) else []
                sample.files_named += len(paths)
                sample.files_missing += [_short(path) for path in paths if not images.has(path)]
                if images is plan.file and len(sample.rows) < ROWS:
                    sample.rows.append(_listed(entry))
    return sample


def _row(row: Row, plan: Plan) -> SampleRow:
    if row.problem:
        return SampleRow(row.line, problem=row.problem)
    fields = fill(item := Item(""), row, plan)
    assert item.family is not None
    content, custodians = item.family.members[0].content, list(filter(None, [item.custodian, *item.further_custodians]))
    text = content.text or next((fields[name] for name in sorted(PATHS, reverse=True) if name in fields), "")
    # While the order of dates is still to be asked, it is not each row's fault.
    problem = "" if plan.ambiguous else storable(item.rejection or item.warning)
    subject = _short(content.subject or content.name)
    return SampleRow(row.line, _short(content.identifier), content.date, custodians, subject, _short(text), problem)


def _listed(entry: Listed | Row) -> SampleRow:
    if isinstance(entry, Row):
        return SampleRow(entry.line, problem=entry.problem)
    return SampleRow(entry.line, _short(entry.key), text=_short(entry.images[0].path if entry.images else entry.native))


def _short(value: str) -> str:
    return storable(value if len(value) <= EXAMPLE_LENGTH else f"{value[:EXAMPLE_LENGTH]}…")
