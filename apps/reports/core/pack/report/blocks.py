"""The parts of a report, as plain data. The template draws them, and never reads their text as markup."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from apps.matters.core.rounding import between, precisely
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import Pack
from apps.reports.core.pack.working import ENDS
from apps.validation.core.intervals import Interval

Block = dict[str, Any]
Cell = str | int
TOTAL, PART = "total", "part"  # How a row is set off.


class Figures:
    """Those that the pack states of one subject."""

    def __init__(self, pack: Pack, subject: str) -> None:
        self.values = {row.name: row.value or 0.0 for row in pack.figures if row.subject == subject}

    def __getitem__(self, name: str) -> int:
        return round(self.values[name])

    def interval(self, name: str) -> Interval | None:
        ends = [f"{name} {end}" for end in ENDS]
        return Interval(*(self.values[end] for end in ends)) if all(end in self.values for end in ends) else None

    def share(self, name: str) -> str:
        share = self.interval(name)
        return f"{precisely(share.estimate)} ({between(share)})" if share else "unknown"

    def amount(self, name: str) -> str:
        low, likely, high = (self[f"{name} {end}"] for end in ENDS)
        return f"{likely:,} ({low:,} to {high:,})"


def heading(text: str, level: int = 1) -> Block:
    return {"kind": "heading", "text": text, "level": level}


def paragraph(*sentences: str) -> Block:
    return {"kind": "paragraph", "text": " ".join(filter(None, sentences))}


def items(lines: Iterable[str]) -> Block:
    return {"kind": "items", "items": list(filter(None, lines))}


def limits(*lines: str) -> Block:
    return {"kind": "limits", "items": list(filter(None, lines))}


def quotation(label: str, text: str) -> Block:
    return {"kind": "quotation", "label": label, "text": text}


def table(head: Sequence[str], rows: Iterable[Sequence[Cell]], styles: Sequence[str] = (), *, wide: int = 0) -> Block:
    """A column with a count in it is set to the right. The `wide` one takes the room that is left."""
    rows = list(rows)
    return {
        "kind": "table",
        "head": list(head),
        "wide": wide,
        "right": [any(isinstance(row[column], int) for row in rows) for column in range(len(head))],
        "rows": [[f"{c:,}".replace("-", "−") if isinstance(c, int) else c for c in row] for row in rows],
        "styles": list(styles) or [""] * len(rows),
    }


def account(head: Sequence[str], *lines: tuple[str, int] | tuple[str, int, str]) -> Block:
    """A sum, in which each total is that of the lines above it. Other lines that are zero are left out."""
    kept = [(label, count, "".join(style)) for label, count, *style in lines if count or style == [TOTAL]]
    return table(head, [line[:2] for line in kept], [line[2] for line in kept])


def texts(pack: Pack, kind: WorkProduct, subject: str) -> list[Block]:
    return [quotation(row.name, row.text) for row in pack.work_product if (row.kind, row.subject) == (kind, subject)]


def seed_of(pack: Pack, subject: str) -> str:
    seeds = [row for row in pack.seeds if row.subject == subject]
    told = [f"“{row.seed}”" if row.seed else f"secret for now, with the SHA-256 {row.sha256}" for row in seeds]
    return f"The random seed{' is' if len(told) == 1 else 's are'} {'; '.join(told)}." if told else ""


def title_of(subject: str) -> str:
    return subject.rpartition("/")[2].capitalize()


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def was(count: int) -> str:
    return f"{count:,} was" if count == 1 else f"{count:,} were" if count else "none was"


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
