"""One pass over one site, which is served for as long as that takes."""

import argparse
from itertools import chain

from benchmarks.firm_preparing import join
from benchmarks.timings.results import keep
from benchmarks.timings.sites import Kept


def measure(kept: Kept, options: argparse.Namespace) -> None:
    with kept.opened() as firm:
        firm.site.environment["REVIEWPLATFORM_LOAD_ROOT"] = str(kept.spliced.resolve())
        firm.start()
        join(firm)
        from benchmarks.timings.case import Case
        from benchmarks.timings.commands import time_commands
        from benchmarks.timings.reads import time_reads
        from benchmarks.timings.writes import time_writes

        case, asked = Case(kept, firm.site.url), (options.only, options.seed)
        commands = time_commands(case, firm.site, *asked, whole_matter=kept.size <= options.whole_matter)
        timings = []
        for timing in chain(time_reads(case, *asked), time_writes(case, *asked), commands):
            timings.append(timing)
            if options.verbose:
                print(timing, flush=True)
    keep(kept, timings)
