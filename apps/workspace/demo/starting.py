"""The demo matter: invented mail, a review ready to code, and a job that fills in the rest."""

import json
from contextlib import chdir
from pathlib import Path

from apps.ingest.loads import load_paths
from apps.matters.errors import Refusal
from apps.matters.jobs import ACTIVE, create_job
from apps.matters.matters import create_matter
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.workspace.core import invented_mail as story

SLUG = JOB = "demo"
TABLE = Path("synthetic-mail.jsonl")


def demo_is_made() -> bool:
    return Matter.objects.filter(slug=SLUG, synthetic=True, reviews__isnull=False).exists()


def is_being_filled(matter: Matter) -> bool:
    return matter.synthetic and matter.jobs.filter(kind=JOB, state__in=ACTIVE).exists()


def make_demo(progress: Progress = silent) -> Matter:
    """Does only what is still to do, so it goes on after an interruption. The review comes last, and marks it done."""
    matter = Matter.objects.filter(slug=SLUG).first() or create_matter(
        name=story.MATTER, slug=SLUG, time_zone="America/Chicago", synthetic=True
    )
    if not matter.synthetic:
        raise Refusal(f"A matter of your own has the short name {SLUG!r}. Run `serve` without --demo.")
    if not demo_is_made():
        from apps.modeling.rounds import run_round  # Slow to import, and every later start has no use for it.

        matter.folder.mkdir(parents=True, exist_ok=True)
        with chdir(matter.folder):  # A document's source is the path as given, and this one should be short.
            TABLE.write_text("".join(json.dumps(message.row()) + "\n" for message in story.invented_mail()))
            load_paths(matter, [TABLE], progress=progress)
        run_round(create_review(matter, name=story.REVIEW, request=story.REQUEST, guidance=story.GUIDANCE, actor=None))
    return matter


def call_for_the_rest(matter: Matter) -> Job:
    """Once, however often it is asked. A worker does it, so the open review does not wait."""
    with writing(matter, None) as write:
        title = "Simulated reviewers are working through the rest of the demo"
        return matter.jobs.filter(kind=JOB).first() or create_job(write, JOB, title=title, arguments={})
