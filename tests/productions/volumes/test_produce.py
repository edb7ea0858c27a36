import signal
import subprocess
import sys

from benchmarks.site import CHECKOUT
from tests.ingest.samples import jsonl

# The real command, which is sent SIGKILL when it has stamped five documents.
DOOMED = """
import os, sys
from apps.matters import progress
progress.silent = lambda stage, done, *_: (stage, done) == ("Stamping", 5) and os.kill(os.getpid(), 9)
from reviewplatform.cli import main
main()
"""


def test_two_at_once_and_a_kill_leave_no_gap_and_no_overlap(site, rows_of):
    texts = [f"{'red ' * (n < 30)}{'blue ' * (n >= 10)}memo" + "\nline" * (n % 4 * 25) for n in range(40)]
    rows = [{"id": f"d{n}", "subject": f"Memo {n}", "text": text} for n, text in enumerate(texts)]
    (site.folder / "documents.jsonl").write_bytes(jsonl(*rows))
    site.run("load", "acme", "documents.jsonl")
    out = site.folder / "out"

    def order(query, prefix):
        return ["produce", "acme", "--query", query, "--prefix", prefix, "--out", str(out), "--override", "A test"]

    other = site.spawn(*order("blue", "acme"))
    doomed = subprocess.run([sys.executable, "-c", DOOMED, *order("red", "ACME")], env=site.environment, cwd=CHECKOUT)
    assert (doomed.returncode, other.wait()) == (-signal.SIGKILL, 0), site.log
    [finished] = out.iterdir()
    [begun] = [path for path in site.data.glob("matters/*/productions/volumes/*/VOL*") if path.name != finished.name]
    stamped = {path.name for path in begun.glob("IMAGES/001/*")}

    assert f"{begun.name} (final)" in site.run(*order("red", "ACME"))
    assert len(stamped) >= 5 and stamped <= {path.name for path in out.glob(f"{begun.name}/IMAGES/001/*")}
    produced = sorted(
        (row for path in out.glob("*/DATA/*.dat") for row in rows_of(path)), key=lambda row: row["BEGBATES"]
    )
    assert sorted(row["SUBJECT"] for row in produced) == sorted(row["subject"] for row in rows)
    numbers = [n for row in produced for n in range(int(row["BEGBATES"][4:]), int(row["ENDBATES"][4:]) + 1)]
    assert numbers == list(range(1, 51))
    assert len({row["BEGBATES"][:4] for row in produced}) == 1
