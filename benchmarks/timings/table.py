"""The timings of all sites as Markdown tables, a column for each site."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks.timings.features import FEATURES
from benchmarks.timings.results import API, PAGE, Kind, Timing
from benchmarks.timings.sites import Kept

BEGIN, END = "<!-- timings -->", "<!-- end of timings -->"
Sites = Mapping[Kept, list[Timing]]


def tables(sites: Sites) -> str:
    parts = [
        _table(sites, "Reading", "ms at p95: page / API", [Kind.READ], _by_interface),
        _table(sites, "Changing", "ms at p95: page / API", [Kind.WRITE], _by_interface),
        _table(sites, "Jobs with a progress bar", "seconds", [Kind.JOB], _seconds),
        _table(sites, "Long downloads", "seconds: first byte / last byte", [Kind.DOWNLOAD], _first_and_last),
        _table(sites, "Commands", "seconds", [Kind.START, Kind.COMMAND], _seconds),
    ]
    return "\n\n".join(filter(None, parts))


def write_between_markers(page: Path, text: str) -> None:
    between = re.compile(f"{BEGIN}.*{END}", re.DOTALL)
    page.write_text(between.sub(lambda _: f"{BEGIN}\n\n{text}\n\n{END}", page.read_text()))


def _table(sites: Sites, title: str, unit: str, kinds: list[Kind], cell: Callable[[list[Timing]], str]) -> str:
    chosen = [[each for each in timings if each.kind in kinds and not each.fault] for timings in sites.values()]
    found = dict.fromkeys(each.row for timings in chosen for each in timings)
    rows = [*(name for name in FEATURES if name in found), *(name for name in found if name not in FEATURES)]
    lines = [f"## {title}", "", _line(unit, [f"{kept.size:,}, {kept.back_end}" for kept in sites])]
    lines.append("|---|" + "---:|" * len(sites))
    lines += [_line(row, [cell([each for each in some if each.row == row]) for some in chosen]) for row in rows]
    return "\n".join(lines) if rows else ""


def _line(name: str, cells: list[str]) -> str:
    return f"| {' | '.join([name, *cells])} |"


def _by_interface(timings: list[Timing]) -> str:
    return " / ".join(_slowest([each for each in timings if each.interface == one], 1, 0) for one in (PAGE, API))


def _first_and_last(timings: list[Timing]) -> str:
    if not timings:
        return "–"
    return f"{max(each.first or 0 for each in timings) / 1000:.1f} / {_seconds(timings).replace('inf', 'later')}"


def _seconds(timings: list[Timing]) -> str:
    return _slowest(timings, 1000, 1)


def _slowest(timings: list[Timing], unit: int, digits: int) -> str:
    if not timings:
        return "–"
    slowest = max(timings, key=lambda each: each.figure)
    figure = f"{slowest.figure / unit:,.{digits}f}"
    return f"**{figure}**" if slowest.fails else figure
