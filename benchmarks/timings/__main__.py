"""Time every feature through page, API and command: python -m benchmarks.timings DOCS.jsonl[.gz] --data FOLDER

The sites are made in FOLDER the first time, and used again after that. It exits non-zero if a page or a call takes over
300 ms at p95, a command takes over a second to start, or anything could not be timed. See docs/timings.md.
"""

import argparse
import os
import re
import sys
import time
from pathlib import Path

from benchmarks.timings.measuring import measure
from benchmarks.timings.results import LIMITS, kept_timings
from benchmarks.timings.sites import BACK_ENDS, Kept, apart, prepare
from benchmarks.timings.table import BEGIN, tables, write_between_markers

LEAST_SIZE, WORST = 10_000, 10


def parsed() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("source", type=Path, help="a collection of mail to splice")
    add("--data", type=Path, required=True, metavar="FOLDER")
    add("--sizes", type=int, nargs="+", default=[10_000, 1_000_000], metavar="N")
    add("--back-ends", nargs="+", choices=BACK_ENDS, default=BACK_ENDS)
    add("--only", type=re.compile, default=re.compile(""), metavar="REGEX", help="of the lines that --verbose prints")
    add("--seed", type=int, default=0, help="of the queries and documents")
    add("--whole-matter", type=int, default=10_000, metavar="N", help="up to this size, also time `load` and the like")
    add("--verbose", action="store_true", help="print each timing as it is made")
    add("--write", type=Path, metavar="PAGE", help=f"put the tables in this page, after {BEGIN}")
    options = parser.parse_args()
    if min(options.sizes) < LEAST_SIZE:
        parser.error(f"A site needs {LEAST_SIZE:,} documents or more.")
    if options.write and (
        options.only.pattern or not options.write.is_file() or BEGIN not in options.write.read_text()
    ):
        parser.error(f"--write needs a page that has {BEGIN}, and a run without --only.")
    return options


def main() -> None:
    options = parsed()
    sites = [Kept(options.data.resolve(), size, back_end) for size in options.sizes for back_end in options.back_ends]
    for kept in sites:
        prepare(options.source, kept)
    os.sync()
    for kept in sites:
        began = time.monotonic()
        apart(measure, kept, options)
        print(f"{kept}: timed in {time.monotonic() - began:.0f} s", flush=True)
    measured = {kept: kept_timings(kept) for kept in sites}
    print(f"\n{tables(measured)}\n")
    if options.write:
        write_between_markers(options.write, tables(measured))
    every = [(kept, timing) for kept, timings in measured.items() for timing in timings]
    limited = [(kept, timing) for kept, timing in every if timing.kind in LIMITS and not timing.fault]
    print("Nearest to their limits, or furthest over:")
    for kept, timing in sorted(limited, key=lambda pair: -pair[1].figure / LIMITS[pair[1].kind])[:WORST]:
        print(f"{timing}, {kept}")
    if failed := [f"{timing}, {kept}" for kept, timing in every if timing.fails]:
        sys.exit("\n".join([f"\n{len(failed)} of {len(every)} fail:", *failed]))
    print(f"\nAll {len(every)} are within their limits.")


if __name__ == "__main__":
    main()
