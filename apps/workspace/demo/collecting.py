"""The demo's second load, and the analyses of the whole collection."""

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analytics.analyses import analyze
from apps.analytics.clusters.clusterings import create_clustering
from apps.analytics.topics.choosing import choose_topics, chosen_topics
from apps.ingest.loads import ordering, start_load
from apps.matters.progress import silent
from apps.productions.clawback.sequestering import begin_sequestration, confirm_sequestration
from apps.workspace.core.invented_files import invented_mailboxes
from apps.workspace.demo.simulation import Simulation


def load_mailboxes(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    if not matter.loads.filter(job__created_by=actor).exists():
        with ordering(matter, files=[SimpleUploadedFile("synthetic-mailboxes.zip", invented_mailboxes())]) as order:
            start_load(matter, order, actor=actor)
    if not chosen_topics(matter):
        choose_topics(matter, 25, actor=actor)  # About as many as the story has.


def sequester(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    if not (theirs := matter.sequestrations.filter(created_by=actor)).exists():
        document, _ = simulation.message("theirs")
        notice = "Their lawyers' advice, sent to the wrong Trish."
        begin_sequestration(
            matter, documents=document.identifier, claimant="Bellwether Foods", notice=notice, actor=actor
        )
        simulation.finish_jobs()
    if (sequestration := theirs.get()).is_draft:
        confirm_sequestration(sequestration, actor=actor)


def analyse(simulation: Simulation) -> None:
    analyze(matter := simulation.matter, silent)
    if not matter.clusterings.filter(name=(name := "Eight broad subjects")).exists():
        create_clustering(matter, name=name, k=8, actor=simulation.supervisor)
