"""Analyses and produces a matter beside a real worker, and then alone. Prints what came out.

Its own work is held up until the worker has done a share, so that nothing depends on which of them is quicker.
"""

import hashlib
import json
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewplatform.settings"
django.setup()

from apps.analytics import analyses  # noqa: E402
from apps.analytics.core.editions import CURRENT  # noqa: E402
from apps.ingest.core import desks  # noqa: E402
from apps.ingest.loads import load_paths  # noqa: E402
from apps.matters import helping  # noqa: E402
from apps.matters.jobs import run_job  # noqa: E402
from apps.matters.matters import create_matter  # noqa: E402
from apps.matters.progress import silent  # noqa: E402
from apps.productions.core.imaging import pool  # noqa: E402
from apps.productions.core.loadfiles import MANIFEST  # noqa: E402
from apps.productions.core.specification import Specification  # noqa: E402
from apps.productions.volumes.staging import discard_volume, stage_volume  # noqa: E402
from benchmarks.site import wait_until  # noqa: E402

SHARED = ("duplicates", "personal", "people")


def analyse_with_help(matter):
    make, made_here = analyses._bring_up_to_date, []

    def held(matter, analysis, before, progress):
        made_here.extend([] if before else [analysis.name])
        wait_until(lambda: progress("Held", 0) or all(analyses.edition_of(matter, name) for name in SHARED))
        return make(matter, analysis, before, progress)

    analyses._bring_up_to_date = held
    analyses.analyze(matter, silent)
    analyses._bring_up_to_date = make
    return made_here


def analysed(matter):
    folder = analyses.analytics_folder(matter)
    homes = {name: folder / name / json.loads((folder / name / CURRENT).read_bytes())["name"] for name in SHARED}
    return {
        f"{name}/{path.name}": hashlib.sha256(path.read_bytes()).hexdigest()
        for name, home in homes.items()
        for path in home.glob("*.npy")
    }


def produce_with_help(matter, worker):
    """The worker is killed with its second share of the stamping in hand."""
    call, hand_over, shares = pool._call, desks.hand_over, Counter()

    def held(isolator, function, *arguments):
        wait_until(lambda: shares["pages_of" if function.__name__ == "pages_of" else "left"])
        return call(isolator, function, *arguments)

    def watched(desk, share, tick):
        step = share[1][1][0][0].__name__
        if step == "write_images" and shares[step] and not shares["killed"]:
            shares["killed"] = 1
            os.kill(worker, signal.SIGSTOP)  # So that it cannot answer first.
            tick = lambda: os.kill(worker, signal.SIGKILL)  # noqa: E731
        try:
            results = hand_over(desk, share, tick)
        except desks.Left:
            shares["left"] += shares["killed"]
            raise
        shares[step] += sum(map(bool, results or ()))
        return results

    pool._call, desks.hand_over = held, watched
    manifest = produce(matter)
    pool._call, desks.hand_over = call, hand_over
    return manifest, shares


def produce(matter):
    choices = {"query": "pipeline", "prefix": "ACME", "override": "A test"}
    tiff = Specification(image_format="tiff")  # No two PDFs have the same bytes, as each is given an id.
    volume = stage_volume(matter, specification=tiff, actor=None, send=False, **choices)
    assert run_job(volume.job).error == ""
    volume.refresh_from_db()
    manifest = (volume.root / MANIFEST).read_text()
    discard_volume(volume, actor=None)
    return manifest


if __name__ == "__main__":
    matter = create_matter(name="Acme", slug="acme")
    helping.INVITE_SECONDS = 3600
    load_paths(matter, [Path(sys.argv[1])])
    helping.INVITE_SECONDS = 0.1
    del analyses.ANALYSES[4:]  # The rest take seconds to import.
    report = {"made here": analyse_with_help(matter), "analyses": [analysed(matter)]}
    analyses.analyze(matter, silent, SHARED, afresh=True)
    report["analyses"].append(analysed(matter))
    helped, report["shares"] = produce_with_help(matter, int(sys.argv[2]))
    report["manifests"] = [helped, produce(matter)]
    print(json.dumps(report))
