"""Importing decisions made elsewhere, from a CSV file with an id column and a column a field."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from more_itertools import chunked

from apps.coding import ledger
from apps.coding.decisions import Origin
from apps.coding.fields import RESPONSIVE, checked_value
from apps.coding.models import UNTAUGHT, Coding, Decision, Field
from apps.documents.core.disk import durable_file
from apps.documents.core.names import plain
from apps.documents.models import Document
from apps.ingest.core.tables import Row, Table, UnreadableTable, read_csv
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing

KIND = "import-decisions"
IMPORTED = Origin("import", how=Decision.How.IMPORTED)
ID_COLUMNS = ("id", "docid", "documentid", "document", "controlnumber", "begbates", "begdoc")
YES = {"yes", "y", "true", "t", "1", "x", "relevant", "responsive"}
NO = {"no", "n", "false", "f", "0", "irrelevant", "nr"}
MAX_BYTES = 1 << 30
PROBLEMS_LISTED = 1000
CHUNK = 200


@dataclass
class Report:
    rows: int = 0
    values: Counter[str] = field(default_factory=Counter)
    bad_rows: int = 0
    problems: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)

    def problem(self, row: Row, reason: str) -> None:
        self.bad_rows += 1
        if len(self.problems) < PROBLEMS_LISTED:
            self.problems.append(f"Line {row.line}: {reason}")


def start_import(matter: Matter, upload: UploadedFile, *, replace: bool, actor: User) -> Job:
    """With `replace`, imported values also override those made here, and confirm equal ones that are in doubt."""
    if (upload.size or 0) > MAX_BYTES:
        raise Refusal("A file of decisions may be up to 1 GB. Split it.")
    path = _stored(matter, uuid.uuid4().hex)
    with durable_file(path) as file:
        file.writelines(upload.chunks())
    try:
        with path.open("rb") as file:
            _columns(matter, _read(file))
    except Refusal:
        path.unlink()
        raise
    with writing(matter, actor) as write:
        return create_job(
            write, KIND, title=upload.name or "CSV file", arguments={"file": path.stem, "replace": replace}
        )


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    report = Report()
    with _stored(job.matter, job.arguments["file"]).open("rb") as file:
        table = _read(file)
        id_column, fields = _columns(job.matter, table)
        report.ignored_columns = [column for column in table.columns if column and column not in (id_column, *fields)]
        rows = _decided_rows(job.matter, iter(table.rows), id_column, fields, report)
        for chunk in chunked(rows, CHUNK):
            with writing(job.matter, job.created_by) as write:
                _record(write, job, chunk, report)
            progress("Importing rows", report.rows, failed=report.bad_rows)
    return {
        "rows": report.rows,
        "bad_rows": report.bad_rows,
        "problems": report.problems,
        "ignored_columns": report.ignored_columns,
    } | {outcome: report.values[outcome] for outcome in ("imported", "unchanged", "kept")}


def decisions_in(job: Job) -> Iterator[list[Decision]]:
    """What each row of an import's file says, whether or not it changed anything."""
    with _stored(job.matter, job.arguments["file"]).open("rb") as file:
        table = _read(file)
        yield from _decided_rows(job.matter, iter(table.rows), *_columns(job.matter, table), Report())


def parse_value(field: Field, cell: str) -> Any:
    if field.kind == Field.Kind.YES_NO:
        # Other marks stay, so that "-1" and "Hot?" are not read as a yes.
        word = re.sub(r"(?<=[^\W\d])[\s_-]+|(?<=^[01])[.,]00?$", "", cell).casefold()
        if word in YES or word == plain(field.name):
            return True
        if word in NO or re.sub("^(not|non|un)", "", word) in ("relevant", "responsive", plain(field.name)):
            return False
        raise Refusal(f"{cell!r} is not a yes or a no, which {field} takes.")
    if field.kind == Field.Kind.TEXT:
        return checked_value(field, cell)
    if field.kind == Field.Kind.CHOICE:
        return checked_value(field, _choice_meant(field, cell))
    separators = r"[;\n]" if any(mark in choice for choice in field.choices for mark in ",|") else r"[;\n,|]"
    items = filter(None, map(str.strip, re.split(separators, cell)))
    return checked_value(field, [_choice_meant(field, item) for item in items])


def _choice_meant(field: Field, typed: str) -> str:
    """Spaces, hyphens and apostrophes inside a choice may differ, if that leaves only one choice."""

    def loosely(name: str) -> str:
        return re.sub(r"(?<=[^\W\d])[\s_'’-]+(?=\w)", "", name).casefold()

    alike = [choice for choice in field.choices if loosely(choice) == loosely(typed)]
    return alike[0] if len(alike) == 1 else typed


def _decided_rows(
    matter: Matter, rows: Iterator[Row], id_column: str, fields: dict[str, Field], report: Report
) -> Iterator[list[Decision]]:
    """Each good row's decisions. A row goes in whole or not at all."""
    seen: dict[tuple[int, int], tuple[int, Any]] = {}
    for chunk in chunked(rows, CHUNK):
        ids = [row.values.get(id_column, "").replace("\0", "").strip() for row in chunk]
        named = Document.objects.filter(matter=matter, identifier__in={form for id_ in ids for form in _cases(id_)})
        numbers = dict(named.exclude(state=Document.State.WITHDRAWN).values_list("identifier", "number"))
        for row, typed in zip(chunk, ids, strict=True):
            identifier = next((form for form in _cases(typed) if form in numbers), typed)
            report.rows += 1
            try:
                if row.problem or identifier not in numbers:
                    raise Refusal(row.problem or f"No document has the id {identifier!r}.")
                number, cells = numbers[identifier], {f: row.values.get(c, "").strip() for c, f in fields.items()}
                values = {f.pk: parse_value(f, cell) for f, cell in cells.items() if cell}
                for pk, value in values.items():
                    line, earlier = seen.get((pk, number), (row.line, value))
                    if earlier != value:
                        raise Refusal(f"Line {line} gave {identifier} a different value, which stands.")
            except Refusal as refusal:
                report.problem(row, str(refusal))
                continue
            fresh = {pk: value for pk, value in values.items() if value is not None and (pk, number) not in seen}
            seen.update({(pk, number): (row.line, value) for pk, value in fresh.items()})
            report.values["unchanged"] += len(values) - len(fresh)
            yield [
                Decision(field_id=pk, number=number, value=value, key=str(row.line), **asdict(IMPORTED))
                for pk, value in fresh.items()
            ]


def _record(write: Write, job: Job, rows: Sequence[list[Decision]], report: Report) -> None:
    wanted = [decision for row in rows for decision in row]
    for decision in wanted:
        decision.key = f"{job.pk}:{decision.key}"
    earlier = write.matter.decisions.filter(author=write.actor, queue=IMPORTED.queue, undoes=None)
    done_before = set(earlier.filter(key__in={d.key for d in wanted}).values_list("field", "key"))
    codings = Coding.objects.filter(field__in={d.field_id for d in wanted}, number__in={d.number for d in wanted})
    # A bulk value is no reason to leave out an equal one from a person: only theirs trains.
    rows_in_force = codings.values_list("field", "number", "value", "first_read", "decision__how")
    in_force = {(f, n): (None if how in UNTAUGHT else v, read) for f, n, v, read, how in rows_in_force}
    new = []
    for decision in wanted:
        value, read_here = in_force.get((decision.field_id, decision.number), (None, None))
        if (decision.field_id, decision.key) in done_before:
            report.values["imported"] += 1
        elif value == decision.value and not job.arguments["replace"]:
            report.values["unchanged"] += 1
        elif read_here and not job.arguments["replace"]:
            report.values["kept"] += 1
        else:
            report.values["imported"] += 1
            new.append(decision)
    if new:
        ledger.append(write, new, "decisions.imported", job=job.pk)


def _read(file: Any) -> Table:
    try:
        return read_csv(file, is_header=lambda cells: len(cells) > 1 and any(plain(c) in ID_COLUMNS for c in cells))
    except UnreadableTable as error:
        raise Refusal(
            f"{error} A file of decisions needs a header with an id column and a column for each field."
        ) from error


def _columns(matter: Matter, table: Table) -> tuple[str, dict[str, Field]]:
    offered = list(matter.fields.filter(retired=False))
    by_name = {plain(f.name): f for f in offered}
    if plain(RESPONSIVE) in by_name and plain(RESPONSIVE) not in map(plain, table.columns):
        by_name.setdefault("relevant", by_name[plain(RESPONSIVE)])
    id_column = min((c for c in table.columns if plain(c) in ID_COLUMNS), key=lambda c: ID_COLUMNS.index(plain(c)))
    fields = {c: by_name[plain(c)] for c in table.columns if plain(c) in by_name and c != id_column}
    if not fields:
        raise Refusal(f"No column is named after a field. The fields are {', '.join(f.name for f in offered)}.")
    if len(set(fields.values())) < len(fields):
        raise Refusal("Two columns are named after the same field.")
    return id_column, fields


def _cases(identifier: str) -> tuple[str, ...]:
    return identifier, identifier.upper(), identifier.lower()


def _stored(matter: Matter, name: str) -> Path:
    return matter.folder / "imports" / f"{name}.csv"
