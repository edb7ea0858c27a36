"""What a disclosure pack costs in a large review: python -m benchmarks.pack [--size N] [--draws N]

The matter is that of benchmarks.certificate, with an elusion test of 2,400 and a blind audit of 3,000. Each command
runs in a process of its own, and its CPU time includes SQLite's.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.certificate import CHUNK, large_review, read

MANAGE = Path(__file__).parents[1] / "manage.py"


def closed_review(size: int, draws: int) -> None:
    from apps.matters.accounts import create_user
    from apps.matters.commands import prepare_database
    from apps.validation.audits.auditing import abandon_audit, draw_audit
    from apps.validation.certificates.closing import close_review
    from apps.validation.samples.drawing import start_sample
    from apps.validation.samples.ending import finish_sample

    prepare_database()
    review, actor = large_review(size, draws), create_user("supervisor")
    sample = start_sample(review, kind="elusion", size=2400, actor=actor)
    for start in range(0, sample.size, CHUNK):
        read(review, sample.queue.drawn[start : start + CHUNK], lambda number: number % 1000 == 0)
    finish_sample(sample, actor=actor)
    abandon_audit(draw_audit(review, auditors=[actor], actor=actor), reason="Only its draws are timed.", actor=actor)
    close_review(review, actor=actor)


def timed(*arguments: str | Path) -> None:
    _, status, used = os.wait4(subprocess.Popen([sys.executable, MANAGE, *arguments]).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    print(f"{arguments[0]}: {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss >> 10} MiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--draws", type=int, default=3000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"REVIEWPLATFORM_DATA": folder, "DJANGO_SETTINGS_MODULE": "reviewplatform.settings"}
        django.setup()
        closed_review(options.size, options.draws)
        timed("pack", "large", "--out", out := Path(folder, "pack.zip"))
        timed("verify", "--pack", out)
        print(f"The zip has {out.stat().st_size / 2**20:.1f} MiB.")


if __name__ == "__main__":
    main()
