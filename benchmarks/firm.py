"""A firm's review under load, on loopback. docs/firm-load.md has the method.

    python -m benchmarks.firm prepare DOCS.jsonl[.gz] --data FOLDER [--embedded --attorneys 25]
    python -m benchmarks.firm run --data FOLDER

`run` exits non-zero if a limit breaks at the ordinary pace, or if a decision or a lease is wrong at any pace.
"""

import argparse
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.firm_lock import LockUse, watch_lock
from benchmarks.firm_people import Attorney, Record, Tab, search, watch_dashboard
from benchmarks.firm_preparing import MATTER, Prepared, attorney_names, join, prepare, supervisor_names
from benchmarks.firm_site import FirmSite, firm_site
from benchmarks.site import wait_until

MOST_MILLISECONDS, MOST_LAG_SECONDS = 100, 10
LIMITED = ("next", "decisions")
PACES = (1.5, 2, 2.5, 3, 4, 5, 6, 8, 12, 16, 24, 32)
ARRIVAL_SECONDS = 30
BUSY = 0.85  # Of the cores. Beyond it, requests mostly wait for one.
CROWDED = 0.4  # Of the time. A lock held for more has a line at it in one call of twenty.

Work = Callable[[Record, float, float], None]


@dataclass(frozen=True)
class Stage:
    title: str
    seconds: float
    record: Record
    lags: list[float]
    rounds: list[dict[str, float]]  # Their timings.
    cores: dict[str, float]  # The mean number that each program kept busy.
    machine: float  # And all programs, the site's or not.
    lock: LockUse | None

    @property
    def broken(self) -> list[str]:
        said = [f"{len(self.record.errors):,} errors"] if self.record.errors else []
        for kind in LIMITED:
            if not self.record.times[kind]:
                said.append(f"no call of {kind}")
            elif (p95 := np.percentile(self.record.times[kind], 95)) >= MOST_MILLISECONDS:
                said.append(f"{kind} took {p95:,.0f} ms at p95")
        if (lag := max(self.lags, default=0)) > MOST_LAG_SECONDS:
            said.append(f"the model was {lag:.1f} s behind")
        return said

    @property
    def cause(self) -> str:
        """As far as the processors' times tell it."""
        ours, cores, busiest = (
            sum(self.cores.values()),
            os.cpu_count() or 1,
            max(self.cores, key=self.cores.__getitem__),
        )
        use = f"the run kept {ours:.2f} of {cores} cores busy, {self.cores[busiest]:.2f} of them for {busiest}"
        if self.machine - ours > 0.1 * cores:
            return f"Other programs took {self.machine - ours:.2f} cores, so this says little; {use}."
        if ours > BUSY * cores:
            return f"The cores were full: {use}."
        if self.lock and self.lock.held > CROWDED:
            return f"Requests waited for the matter's lock, which was {self.lock}; {use}."
        return f"Requests waited for each other or for the disk, with cores to spare: {use}."

    def show(self) -> None:
        decisions = len(self.record.acknowledged)
        print(
            f"\n{self.title}: {decisions:,} decisions in {self.seconds:.0f} s, {decisions / self.seconds:.1f} a second"
        )
        print(f"  {'ms':14}{'calls':>8}{'p50':>8}{'p95':>8}{'p99':>8}{'most':>8}")
        for kind, times in sorted(self.record.times.items()):
            figures = (len(times), *np.percentile(times or [0], [50, 95, 99, 100]))
            print(f"  {kind:14}" + "".join(f"{figure:8,.0f}" for figure in figures))
        if self.lags:
            print(f"  model lag: median {np.median(self.lags):.1f} s, greatest {max(self.lags):.1f} s")
        if self.rounds:
            steps = (f"{step} {np.median([each[step] for each in self.rounds]):,.0f}" for step in self.rounds[0])
            print(f"  {len(self.rounds):,} rounds, median ms: {', '.join(steps)}")
        print(
            f"  cores: {', '.join(f'{name} {used:.2f}' for name, used in self.cores.items())}; all {self.machine:.2f}"
        )
        if self.lock:
            print(f"  the matter's lock: {self.lock}")
        print(f"  errors: {len(self.record.errors):,}", *self.record.errors[:5], sep="\n    ")


class Run:
    def __init__(self, firm: FirmSite, prepared: Prepared, attorneys: int) -> None:
        from apps.matters.models import Counters
        from apps.modeling.models import Review
        from benchmarks.firm_checks import Rankings

        self.firm, self.review = firm, Review.objects.get(pk=prepared.review)
        self.before, self.rankings = Counters.objects.get(pk=self.review.matter_id), Rankings(self.review)
        self.stages: list[Stage] = []
        relevant = set(prepared.relevant)
        self.attorneys = [Attorney(self._tab(name), prepared.review, relevant) for name in attorney_names(attorneys)]
        self.supervising: list[Work] = []
        for name in supervisor_names():
            self.supervising.append(partial(watch_dashboard, self._tab(name), prepared.review))
            self.supervising.append(partial(search, self._tab(name), prepared.searches))
        self.rankings.start()

    def stage(self, title: str, seconds: float, work: Sequence[Work]) -> Stage:
        record, work, logged = Record(), [*work, *self.supervising], len(self.firm.site.log)
        last_round = self.review.rounds.latest("number").number
        cpu, start = self.firm.cpu_seconds(), time.monotonic() + 0.5  # For the threads to start in.
        psutil.cpu_percent()
        with ThreadPoolExecutor(len(work) + 1) as pool:
            lock = pool.submit(watch_lock, ended := threading.Event())
            try:
                for person in [pool.submit(each, record, start, start + seconds) for each in work]:
                    person.result()
            finally:
                ended.set()
        taken, machine = time.monotonic() - start + 0.5, psutil.cpu_percent() / 100 * (os.cpu_count() or 1)
        cores = {name: (used - cpu[name]) / taken for name, used in self.firm.cpu_seconds().items()}
        newest = max((each.position for each in record.acknowledged), default=0)
        with suppress(TimeoutError):  # The lag then says so.
            wait_until(lambda: self.rankings.seen[-1][0] >= newest)
        record.errors += re.findall(
            r"(?m)^.*(?:\bERROR\b|\bCRITICAL\b|starting it again).*", self.firm.site.log[logged:]
        )
        rounds = list(self.review.rounds.filter(number__gt=last_round).values_list("timings", flat=True))
        lags = self.rankings.lags(record.acknowledged)
        stage = Stage(title, seconds, record, lags, rounds, cores, machine, lock.result())
        self.stages.append(stage)
        stage.show()
        return stage

    def code(self, seconds: float, every: float) -> Stage:
        title = f"{len(self.attorneys)} attorneys, each coding every {every:.3g} s"
        return self.stage(title, seconds, [partial(each.code, every=every) for each in self.attorneys])

    def faults(self) -> list[str]:
        from benchmarks.firm_checks import faults

        self.rankings.stopping.set()
        acknowledged = [each for stage in self.stages for each in stage.record.acknowledged]
        served = set().union(*(stage.record.served for stage in self.stages))
        print(f"\nChecking {len(acknowledged):,} decisions and {len(served):,} leases, and running `verify`.")
        found = faults(self.review, self.before, acknowledged, served)
        if (verified := self.firm.site.attempt("verify", MATTER)).returncode:
            found.append(f"`verify` failed: {verified.stdout}{verified.stderr}")
        return found

    def _tab(self, name: str) -> Tab:
        from django.conf import settings
        from django.test import Client

        from apps.matters.models import User

        (browser := Client()).force_login(user := User.objects.get(username=name))
        cookie = f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"
        return Tab(self.firm.site.port, name, user.pk, cookie)


def run(options: argparse.Namespace) -> bool:
    if not (prepared := Prepared.kept_in(options.data)):
        raise SystemExit(f"{options.data} holds no prepared site. Run `prepare` first.")
    if (attorneys := options.attorneys or prepared.attorneys) > prepared.attorneys:
        raise SystemExit(f"That site was prepared with {prepared.attorneys} attorneys.")
    with firm_site(options.data, embedded=prepared.embedded) as firm:
        firm.start()
        join(firm)
        from apps.validation.certificates.standing import certificate_status

        people = Run(firm, prepared, attorneys)
        status = certificate_status(people.review)
        print(
            f"{'Embedded' if prepared.embedded else 'PostgreSQL and Redis'}: {prepared.documents:,} documents, "
            f"{'' if prepared.analysed else 'not '}analysed; {people.before.ledger:,} decisions, "
            f"{status.found:,} relevant; {status.drawn:,} draws; certificate: {status.stage}."
        )
        arrival = people.stage("Arriving at a cold site", ARRIVAL_SECONDS, [each.arrive for each in people.attorneys])
        main = stage = people.code(options.minutes * 60, options.every)
        for pace in PACES[: options.steps]:
            if stage.broken:
                break
            stage = people.code(options.step_seconds, options.every / pace)
        faults = people.faults()
    print(
        *faults[:20] or ["No decision was lost or doubled, no document was leased twice, and `verify` passed."],
        sep="\n",
    )
    if held := [each for each in people.stages[1:] if not each.broken]:
        print(f"Every limit held up to {held[-1].title}.")
    if stage.broken:
        print(f"It broke with {stage.title}: {'; '.join(stage.broken)}. {stage.cause}")
    return not (faults or main.broken or arrival.record.errors)


def _above_zero(kind: Callable[[str], float], most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) <= most:
            raise argparse.ArgumentTypeError(f"give a number above 0, and at most {most:,}")
        return kind(text)

    return number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    first, second = steps.add_parser("prepare"), steps.add_parser("run")
    for step in (first, second):
        step.add_argument("--data", type=Path, metavar="FOLDER", required=True, help="where the site is kept")
    first.add_argument("source", type=Path, help="a collection to splice, or a folder made by benchmarks.splice")
    first.add_argument("--size", type=_above_zero(int, 10**8), default=2_300_000, help="to splice up to")
    first.add_argument("--decisions", type=_above_zero(int, 10**7), default=100_000)
    first.add_argument("--attorneys", type=_above_zero(int, 900), default=225)
    first.add_argument("--embedded", action="store_true", help="SQLite and `serve`, not PostgreSQL and Redis")
    first.add_argument("--analysed", action="store_true", help="also run `analyze`, so that documents have threads")
    second.add_argument("--attorneys", type=_above_zero(int, 900), help="(default: all)")
    second.add_argument("--minutes", type=_above_zero(float, 60), default=10)
    second.add_argument(
        "--every", type=_above_zero(float, 600), default=20, help="seconds between a person's decisions"
    )
    second.add_argument("--steps", type=int, choices=range(len(PACES) + 1), default=len(PACES), help="faster ones")
    second.add_argument("--step-seconds", type=_above_zero(float, 300), default=40)
    options = parser.parse_args()
    options.data = options.data.resolve()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its servers are stopped too.
    if options.step == "run":
        sys.exit(not run(options))
    if not options.source.exists():
        parser.error(f"{options.source} does not exist.")
    options.data.mkdir(parents=True, exist_ok=True)
    if any(options.data.iterdir()):
        parser.error(f"{options.data} is not empty.")
    names = ("size", "decisions", "attorneys", "embedded", "analysed")
    prepare(options.source.resolve(), options.data, **{name: getattr(options, name) for name in names})


if __name__ == "__main__":
    main()
