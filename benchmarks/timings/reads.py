"""Every route that answers a GET, as an admin, and again as a confined reviewer or a guest where they may use it."""

import re
from collections.abc import Iterator
from typing import Any

from benchmarks.routes import plain, routes
from benchmarks.timings.addresses import Addresses
from benchmarks.timings.case import Case
from benchmarks.timings.features import feature_of
from benchmarks.timings.results import API, CALL_LIMIT, PAGE, Kind, Timing, wants_more
from benchmarks.timings.visitor import GUEST, PARTNER, REVIEWER, Failed

CALLS, VARIED_CALLS = 3, 9
FILES = re.compile(r"download|export|table|\.")
SURELY_LONG = 1500  # Milliseconds, even for a web process that has yet to fill its caches.
LEFT_OUT = {
    "/sign-out/": "it would end the session",
    "/sign-in/callback/": "it needs an OpenID Connect provider",
    "/sign-in/forgotten/": "it needs a mail server",
}


def time_reads(case: Case, only: re.Pattern[str], seed: int) -> Iterator[Timing]:
    addresses = Addresses(case)
    for route, view, by in planned():
        name = re.sub(r"^(/api/v1)?/matters/<matter>", "", route) + f" as {by}" * (by != PARTNER)
        timing = Timing(Kind.READ, feature_of(view), name, API if route.startswith("/api/") else PAGE)
        if not only.search(timing.label):
            continue
        case.inputs.start(f"{seed} {timing.label}")
        try:
            _time(case, addresses, timing, route, by)
        except (Failed, LookupError) as failure:
            timing.fault = str(failure)
        if timing.times or timing.fault:
            yield timing


def planned() -> Iterator[tuple[str, Any, str]]:
    for pattern, view in routes():
        if (route := plain(pattern)) not in LEFT_OUT and (not hasattr(view, "cls") or hasattr(view.cls, "get")):
            people = [GUEST] if "/guest/" in route else [PARTNER, REVIEWER] if "<matter>" in route else [PARTNER]
            yield from ((route, view, by) for by in people)


def _time(case: Case, addresses: Addresses, timing: Timing, route: str, by: str) -> None:
    first = case.try_download(addresses.of(route, by), by=by) if FILES.search(route) else None
    if not (first and first.is_download and first.ended > SURELY_LONG):
        first = case.send("GET", addresses.of(route, by), by=by)
        if first.response.status_code == 405 or (by == REVIEWER and first.response.status_code in (403, 404)):
            return
        first.checked()
    if first.is_download and first.ended > CALL_LIMIT:
        timing.kind, timing.row = Kind.DOWNLOAD, f"`{timing.name}`"
        timing.first, timing.times = first.began, [first.ended]
        return
    timing.first, least = first.ended, VARIED_CALLS if addresses.varies(route) else CALLS
    while wants_more(timing.times, least):
        if not timing.times or len(timing.times) >= least:
            case.move_on()
        timing.times.append(case.send("GET", addresses.of(route, by), by=by).checked().ended)
