"""What was measured on a site, kept beside it, and the limits that it is held to."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum

import numpy as np

from benchmarks.timings.sites import Kept

CALL_LIMIT, START_LIMIT = 300, 1000
MOST_CALLS, MOST_MILLISECONDS = 20, 6000
PAGE, API = "page", "API"


class Kind(StrEnum):
    READ = "read"
    WRITE = "write"
    DOWNLOAD = "download"
    JOB = "job"
    START = "start"
    COMMAND = "command"


LIMITS = {Kind.READ: CALL_LIMIT, Kind.WRITE: CALL_LIMIT, Kind.START: START_LIMIT}


@dataclass
class Timing:
    """In milliseconds."""

    kind: Kind
    row: str  # Of the table. Many routes share one.
    name: str
    interface: str = ""
    times: list[float] = field(default_factory=list)
    first: float | None = None  # The call before those, which fills caches. Of a download, its first byte.
    fault: str = ""

    def __str__(self) -> str:
        if self.fault:
            return f"not timed: {self.label}: {self.fault}"
        first = "" if self.first is None else f", first {self.first:,.0f}"
        return f"{self.figure:7,.0f} ms  {self.label} (median {np.median(self.times):,.0f} of {len(self.times)}{first})"

    @property
    def label(self) -> str:
        """What --only is matched against."""
        return " ".join(filter(None, [self.kind, self.interface, self.name, f"[{self.row}]" * (self.row != self.name)]))

    @property
    def figure(self) -> float:
        """The 95th percentile of a call, and the median of anything else."""
        return float(np.percentile(self.times, 95) if self.kind in (Kind.READ, Kind.WRITE) else np.median(self.times))

    @property
    def fails(self) -> bool:
        return bool(self.fault) or self.figure > LIMITS.get(self.kind, np.inf)


def wants_more(times: list[float], least: int) -> bool:
    """Time is spent on the calls that come near the limit."""
    if len(times) >= 3 and sum(times) > MOST_MILLISECONDS:
        return False
    return len(times) < least or (len(times) < MOST_CALLS and max(times) > CALL_LIMIT * 2 / 3)


def keep(kept: Kept, timings: list[Timing]) -> None:
    (kept.folder / "timings.json").write_text(json.dumps(list(map(asdict, timings)), indent=1))


def kept_timings(kept: Kept) -> list[Timing]:
    return [Timing(**each) for each in json.loads((kept.folder / "timings.json").read_text())]
