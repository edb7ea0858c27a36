"""Searches beside SQLite FTS5: python -m benchmarks.search DOCS.jsonl[.gz] [--size N]

Each gives the count, the first page by BM25, facets and a timeline: ours through the API, and FTS5 in this process.
"""

import argparse
import re
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from itertools import islice
from pathlib import Path

import httpx

from benchmarks.judged import documents_of
from benchmarks.latency import print_times
from benchmarks.queries import Queries
from benchmarks.site import Site, wait_until
from benchmarks.splice import read_rows, splice

QUERIES = 100
TERMS = 200
SEARCHED = ("subject", "from", "to", "cc", "text")


def search_times(api: httpx.Client, documents: Path, scratch: Path) -> dict[str, list[float]]:
    """In milliseconds. Each query is asked once."""
    queries = Queries([row["text"] for row in islice(read_rows(documents), 3000)])
    times: dict[str, list[float]] = defaultdict(list)
    with closing(sqlite3.connect(scratch / "fts5.sqlite3")) as fts5:
        _fill(fts5, documents)
        for _ in range(10):  # Until each web process has opened the index.
            api.get("search/", params={"q": queries.boolean().ours}, headers={"Connection": "close"})
        for kind, make in (("Boolean and phrases", queries.boolean), ("proximity and wildcards", queries.proximity)):
            for query in (make() for _ in range(QUERIES)):
                start = time.perf_counter()
                api.get("search/", params={"q": query.ours}).raise_for_status()
                times[kind].append(ours := _since(start))
                if query.fts5:
                    start = time.perf_counter()
                    _listing(fts5, query.fts5)
                    times[f"{kind}, FTS5"].append(_since(start))
                    times[f"{kind}, ours on those"].append(ours)

        terms = [(queries.proximity if place % 2 else queries.boolean)() for place in range(4 * TERMS)]
        both = [term for term in terms if term.fts5][:TERMS]
        times[f"report on {TERMS} terms"].append(_report(api, [term.ours for term in terms[:TERMS]]))
        times[f"report on {TERMS} terms that FTS5 has"].append(_report(api, [term.ours for term in both]))
        start = time.perf_counter()
        _unique_hits(fts5, [term.fts5 or "" for term in both])
        times["the same, FTS5, without families"].append(_since(start))
    return times


def _report(api: httpx.Client, terms: list[str]) -> float:
    start = time.perf_counter()
    made = api.post("term-reports/", json={"terms": terms}).raise_for_status().json()
    wait_until(lambda: api.get(f"jobs/{made['job']['id']}/").json()["state"] == "done", "the report", every=0.2)
    return _since(start)


def _fill(fts5: sqlite3.Connection, documents: Path) -> None:
    fts5.executescript(
        "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA mmap_size=2000000000; PRAGMA temp_store=MEMORY;"
        "CREATE VIRTUAL TABLE words USING fts5(subject, sender, recipients, cc, text, content='');"
        "CREATE TABLE facets (number INTEGER PRIMARY KEY, custodian, domain, month);"
    )
    for number, row in enumerate(read_rows(documents)):
        texts = [row.get(name, "") for name in SEARCHED]
        fts5.execute(
            "INSERT INTO words (rowid, subject, sender, recipients, cc, text) VALUES (?,?,?,?,?,?)", [number, *texts]
        )
        facets = (row.get("custodian"), re.sub(".*@", "", row.get("from", "")), row.get("date", "")[:7])
        fts5.execute("INSERT INTO facets VALUES (?,?,?,?)", [number, *facets])
    fts5.commit()


def _listing(fts5: sqlite3.Connection, query: str) -> None:
    """Less than ours does: no snippets, no columns, and one domain a document. The groups add up to the count."""
    fts5.execute("SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT 50", [query]).fetchall()
    hits = "words JOIN facets ON number = words.rowid WHERE words MATCH ?"
    fts5.execute(f"SELECT custodian, domain, month, count(*) FROM {hits} GROUP BY 1, 2, 3", [query]).fetchall()


def _unique_hits(fts5: sqlite3.Connection, terms: list[str]) -> None:
    fts5.execute("CREATE TEMP TABLE hits (number INTEGER PRIMARY KEY, term)")
    for place, term in enumerate(terms):
        found = "SELECT rowid, ? FROM words WHERE words MATCH ?"
        fts5.execute(f"INSERT INTO hits {found} ON CONFLICT DO UPDATE SET term = NULL", [place, term])
    fts5.execute("SELECT term, count(*) FROM hits GROUP BY term").fetchall()


def _since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    options = parser.parse_args()
    with Site() as site:
        splice(options.source, site.folder / "spliced", options.size)
        site.run("load", "benchmark", documents := documents_of(site.folder / "spliced"))
        site.add_user("sam", "benchmark", "supervisor")
        print_times(search_times(site.start().api("sam", "benchmark"), documents, site.folder))


if __name__ == "__main__":
    main()
