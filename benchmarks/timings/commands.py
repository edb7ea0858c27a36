"""Commands: how soon each starts, and how long each takes on the matter."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from subprocess import DEVNULL, PIPE, run

from django.core.management import get_commands

from benchmarks.firm_preparing import MATTER
from benchmarks.judged import documents_of, topics_of
from benchmarks.site import Site
from benchmarks.timings.case import Case
from benchmarks.timings.furnishing import OVERRIDE
from benchmarks.timings.results import START_LIMIT, Kind, Timing
from benchmarks.timings.visitor import REVIEWER

# With these a command gets as far as its first look at the database or its file, and is refused. Others get --help.
REFUSED = {
    **{name: ["absent"] for name in ("analyze", "export", "rebuild", "restore", "token", "verify")},
    **{name: ["absent", "absent"] for name in ("archive", "replay", "search")},
    "account": ["absent", "--unlock"],
    "adduser": ["absent", "--matter", "absent"],
    "delete": ["absent", "--confirm", "absent"],
    "load": [MATTER, "absent"],
    "pack": ["absent", "--out", "absent"],
    "produce": ["absent", "--query", "absent", "--prefix", "absent", "--out", "absent"],
    "simulate": ["absent", "--topics", "absent", "--qrels", "absent", "--run", "absent"],
}

Order = tuple[str, Site, list[object]]


def time_commands(case: Case, site: Site, only: re.Pattern[str], seed: int, *, whole_matter: bool) -> Iterator[Timing]:
    for name in sorted(name for name, app in get_commands().items() if app.startswith("apps.")):
        if only.search((timing := Timing(Kind.START, "starting a command, the slowest", name)).label):
            while not timing.times or (timing.times[0] > START_LIMIT * 0.8 and len(timing.times) < 3):
                _time(timing, site, [name, *REFUSED.get(name, ["--help"])], status=int(name in REFUSED))
            yield timing
    case.inputs.start(f"{seed} commands")
    with ExitStack() as cleanup:
        orders = _short(case, site)
        if whole_matter:
            orders += _long(case, site, cleanup.enter_context(Site(environment=site.environment)))
        for name, where, arguments in orders:
            if only.search((timing := Timing(Kind.COMMAND, name, name)).label):
                _time(timing, where, arguments)
                yield timing


def _short(case: Case, site: Site) -> list[Order]:
    produce = ["produce", MATTER, "--prefix", "TRIAL", "--out", "volumes", "--override", OVERRIDE]
    produce += ["--query", f"{case.stretch(100)} AND NOT Privilege:*"]
    return [
        ("`token`", site, ["token", REVIEWER]),
        ("`search --count`", site, ["search", MATTER, case.inputs.proximity(), "--count"]),
        ("`search`, a common word", site, ["search", MATTER, "the"]),
        ("`export`, 5,000 documents", site, ["export", MATTER, "--query", case.stretch(5000)]),
        ("`analyze`, with nothing new", site, ["analyze", MATTER]),
        ("`replay`, the newest round", site, ["replay", MATTER, case.review.pk]),
        ("`produce --stage`, 100 documents", site, [*produce, "--stage"]),
        ("`produce --discard`", site, [*produce, "--discard"]),
    ]


def _long(case: Case, site: Site, spare: Site) -> list[Order]:
    """Those that read or write the whole matter. Whatever would change it runs on a spare site."""
    archive, spliced = site.folder / "archive.tar", case.spliced
    judged = ["--topics", spliced / "topics.jsonl", "--qrels", spliced / "qrels.txt", "--run", "run"]
    judged += ["--topic", topics_of(spliced)[0].id, "--batch", case.size // 200, "--until", "0.8"]
    return [
        ("`pack`", site, ["pack", MATTER, "--out", "pack.zip"]),
        ("`verify --pack`", site, ["verify", "--pack", "pack.zip"]),
        ("`simulate`, one topic to 80% recall", site, ["simulate", MATTER, *judged]),
        ("`export`, every document", site, ["export", MATTER]),
        ("`verify`", site, ["verify", MATTER]),
        ("`backup`", site, ["backup", "backup.tar"]),
        ("`archive`", site, ["archive", MATTER, archive]),
        ("`restore`", spare, ["restore", archive]),
        ("`rebuild`", spare, ["rebuild", MATTER]),
        ("`delete`", spare, ["delete", MATTER, "--confirm", MATTER]),
        ("`load`", spare, ["load", MATTER, documents_of(spliced)]),
    ]


def _time(timing: Timing, site: Site, arguments: list[object], status: int = 0) -> None:
    command, start = [*site.program, *map(str, arguments)], time.perf_counter()
    done = run(command, env=site.environment, cwd=site.folder, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, text=True)
    timing.times.append((time.perf_counter() - start) * 1000)
    if done.returncode != status or "Traceback" in done.stderr:
        timing.fault = f"It exited with {done.returncode}. {done.stderr[-300:]}"
