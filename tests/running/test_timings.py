"""The parts of benchmarks.timings that need no site."""

import re
from pathlib import Path

from benchmarks.routes import plain, routes
from benchmarks.timings import reads
from benchmarks.timings.features import FEATURES, feature_of
from benchmarks.timings.results import API, PAGE, Kind, Timing
from benchmarks.timings.sites import Kept
from benchmarks.timings.table import BEGIN, END, tables, write_between_markers


def test_the_features_and_the_routes_left_out_exist():
    assert set(FEATURES) <= {feature_of(view) for _, view in routes()}
    assert set(reads.LEFT_OUT) <= {plain(route) for route, _ in routes()}


def test_the_table_shows_a_features_slowest_route_and_marks_what_is_over_its_limit(tmp_path):
    timings = [
        Timing(Kind.READ, "search", "/search/", PAGE, [10] * 18 + [400] * 2),
        Timing(Kind.READ, "search", "/search/help/", PAGE, [5]),
        Timing(Kind.READ, "search", "/search/", API, [300]),
        Timing(Kind.READ, "topics", "/topics/", API, fault="It answered 500."),
        Timing(Kind.JOB, "a pack", "a pack", times=[9000]),
        Timing(Kind.START, "starting", "load", times=[1100]),
    ]
    assert [each.fails for each in timings] == [True, False, False, True, False, True]
    (page := tmp_path / "page.md").write_text(f"Before\n{BEGIN}\n| old |\n{END}\nAfter\n")
    write_between_markers(page, tables({Kept(Path(), 10_000, "SQLite"): timings}))
    written = page.read_text()
    assert re.findall(r"^\| (?!ms|seconds).*", written, re.MULTILINE) == [
        "| search | **400** / 300 |",
        "| a pack | 9.0 |",
        "| starting | **1.1** |",
    ]
    assert written.startswith("Before\n")
    assert written.endswith(f"{END}\nAfter\n")
