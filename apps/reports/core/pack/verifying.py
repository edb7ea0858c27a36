"""Checking a pack from its files alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from apps.matters.core.rounding import counted
from apps.reports.core.pack.container import VERSION, Opened, fingerprint_of, open_pack, sha256
from apps.reports.core.pack.material import REPORT
from apps.reports.core.pack.recomputing import false_figures, recompute
from apps.reports.core.pack.report.contents import contents_of
from apps.reports.core.pack.report.typesetting import typeset, typesetting_of
from apps.reports.core.pack.sheets import pack_in
from apps.reports.core.pack.tables import Pack
from apps.reports.core.pack.working import Working


@dataclass(frozen=True)
class Verdict:
    fingerprint: str  # Of the files as they are.
    faults: list[str]
    checked: list[str]
    unchecked: list[str]


def verify_pack(path: Path, fingerprint: str = "") -> Verdict:
    """Raises BadPack if it cannot be read. `fingerprint` is one that came by another way, such as in a declaration."""
    opened = open_pack(path)
    working, faults = check_data(opened.files)
    found = fingerprint_of(opened.files)
    faults += _file_faults(opened, found, fingerprint.strip().lower())
    if faults:
        return Verdict(found, faults, [], [])
    checked, unchecked = list(_checked(working, opened)), list(_unchecked(working, opened))
    if (again := _report_again(working.pack, found)) is None:
        unchecked.append(f"{REPORT} was typeset with other software or fonts, so compare it with data/figures.csv.")
    elif again == opened.files[REPORT]:
        checked.append(f"{REPORT} was typeset again from the data, and is the same byte for byte.")
    else:
        faults.append(f"{REPORT} is not the report that these data give.")
    if fingerprint:
        checked.append("The fingerprint is the one that you gave.")
    else:
        unchecked.append("That this is the pack that was served. Compare its fingerprint with the declaration's.")
    return Verdict(found, faults, checked, unchecked)


def check_data(files: Mapping[str, bytes]) -> tuple[Working, list[str]]:
    """The chains first, since they name the very row; then whatever does not follow from the rest."""
    pack, faults = pack_in(files)
    working = recompute(pack)
    return working, [*faults, *working.faults, *false_figures(working)]


def _file_faults(opened: Opened, found: str, given: str) -> Iterator[str]:
    for name, content in opened.files.items():
        if sha256(content) != opened.hashes[name]:
            yield f"{name} does not have the hash that the manifest lists."
    if found != opened.fingerprint:
        yield "The data do not have the fingerprint that the manifest states."
    if found.encode() not in opened.files[REPORT]:
        yield f"The data do not have the fingerprint that {REPORT} carries."
    if given and given != found:
        yield "The data do not have the fingerprint that you gave."


def _report_again(pack: Pack, fingerprint: str) -> bytes | None:
    if not (typesetting := pack.matter[0].typesetting):
        return None
    try:
        contents = contents_of(pack)
    except (ValueError, LookupError, ArithmeticError):  # Such values as no matter could give.
        return b""
    return typeset(contents, fingerprint) if typesetting_of(contents) == typesetting else None


def _checked(working: Working, opened: Opened) -> Iterator[str]:
    pack, done = working.pack, working.done
    rows = sum(len(table) for table in vars(pack).values())
    yield f"The pack of {pack.matter[0].name}, made on {pack.matter[0].made_on}, is of format {VERSION}."
    yield f"{counted(len(opened.files), 'file')} match the manifest, and {rows:,} rows match their links."
    yield f"What was read and found was worked out again from {counted(len(pack.decisions), 'decision')}."
    yield f"Random draws made again from their seeds and frames: {done['redrawn']:,}."
    kinds = ", ".join(counted(count, name) for name, count in done.items() if name != "redrawn")
    yield f"{len(pack.figures):,} figures were worked out again: the funnel{', ' * bool(kinds)}{kinds}."


def _unchecked(working: Working, opened: Opened) -> Iterator[str]:
    if working.sealed:
        yield f"The draws of {', '.join(working.sealed)}: the work goes on, so the seeds are still secret."
    if working.pack.rounds:
        yield "How the training documents were chosen. No statistic rests on that."
    if opened.strays:
        yield f"{counted(len(opened.strays), 'file')} that the manifest does not list, such as {opened.strays[0]}."
