"""What the demo shows the other side: a guest's release, a comparison of protocols and a disclosure pack."""

from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.models import Role
from apps.productions.guests.disputes import dispute_decision, disputes_of
from apps.productions.guests.releasing import begin_release, check_again
from apps.productions.guests.showing import Shelf
from apps.productions.models import Release
from apps.reports.pack.packs import request_pack
from apps.reports.studies.planning import plan_study
from apps.workspace.demo.reviewing import FINISHED, TRAINING, review_of
from apps.workspace.demo.simulation import Simulation

KEYWORDS = "Kestrel OR spoil* OR retrofit* OR (warranty w/5 reserve)"


def release(simulation: Simulation) -> None:
    review, actor, guest = review_of(simulation, TRAINING), simulation.supervisor, simulation.guest
    if not (theirs := review.releases.filter(created_by=actor)).exists():
        begin_release(review, name="Training and control sets", guests=[guest.username], actor=actor)
        simulation.finish_jobs()
    for blocked in theirs.filter(state=Release.State.BLOCKED):
        check_again(blocked, hold_back=True, actor=actor)
        simulation.finish_jobs()
    for opened in theirs.filter(state=Release.State.OPEN):
        shelf = Shelf(Access(review.matter, guest, Role.GUEST), opened)
        if (rejected := shelf.coded("not-relevant")) and not disputes_of(opened).exists():
            dispute_decision(shelf, rejected.min(), reason="A simulated dispute: this may concern the valve.")
        for dispute in disputes_of(opened).filter(guest=guest):
            simulation.read_all(review, TRAINING.topics, actor, dispute.queue)


def study(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    if not (review := review_of(simulation, FINISHED)).studies.exists():
        relevant = (each for each in Document.objects.of(matter) if simulation.answer(each).topic in FINISHED.topics)
        qrels = SimpleUploadedFile("answers.txt", "".join(f"7 0 {each.identifier} 1\n" for each in relevant).encode())
        scope = matter.saved_searches.get(name=FINISHED.scope).pk
        design: dict[str, Any] = {"name": "Protocols and keywords", "keywords": KEYWORDS, "search": scope}
        plan_study(review, **design, qrels=qrels, repeats=1, batch=25, start=True, actor=actor)


def pack(simulation: Simulation) -> None:
    matter = simulation.matter
    if not matter.packs.filter(created_by=simulation.supervisor).exists():
        still_open = list(matter.reviews.filter(closed_at=None).values_list("pk", flat=True))
        request_pack(matter, leave_out=still_open, actor=simulation.supervisor)
