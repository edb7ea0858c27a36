"""The demo's two reviews by simulated people: one that ends with a certificate, and one with a cut-off."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

from apps.coding.fields import create_field
from apps.coding.models import Field
from apps.modeling.models import Review
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.modeling.seeds.seeding import SeedText, add_texts
from apps.protocols.choosing import choose_protocol
from apps.protocols.freezing import cut_off, freeze_model
from apps.protocols.models import Cut
from apps.protocols.training import finish_round, start_round
from apps.queues.models import Queue
from apps.queues.questions import answer, ask
from apps.validation.certificates.closing import close_review
from apps.validation.certificates.standing import certificate_status
from apps.validation.models import Sample
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import finish_sample
from apps.workspace.demo.simulation import AT_ONCE, Simulation


@dataclass(frozen=True)
class Brief:
    field: str
    title: str
    request: str
    scope: str  # The name of a saved search.
    topics: tuple[str, ...]  # Those of the story that are responsive.


FINISHED = Brief(
    "Request 7",
    "Spoiled loads",
    "All documents concerning cargo that spoiled in Bellwether's trailers, and Ostrander's response to its "
    "complaints, including any retrofit, credit or warranty reserve.",
    "Since the Kestrel went on sale",
    ("spoiled-loads", "project-lantern", "warranty-reserve", "advice-on-the-claim"),
)
TRAINING = Brief(
    "Request 9",
    "The valve",
    "All documents concerning the choice, inspection or testing of the Drossel DX-40 expansion valve.",
    "Parts and tests in 2023",
    ("cheaper-valve", "lab-tests"),
)
SEED = "Dealers will quietly swap the valve on each trailer, and the cost will be charged to the warranty reserve."
ROUNDS = 3


def review_of(simulation: Simulation, brief: Brief) -> Review:
    return simulation.matter.reviews.filter(field__name=brief.field).earliest("pk")


def review_to_the_target(simulation: Simulation) -> None:
    review = _begin(simulation, FINISHED, complete=True, batch=AT_ONCE)
    if not review.seeds.exists():
        add_texts(review, [SeedText("synthetic", SEED)], relevant=True, actor=simulation.supervisor)
    _ask_and_answer(simulation, review)
    simulation.read(review, FINISHED.topics, simulation.reviewers[0], Queue.NO_TEXT)
    idle, turns = 0, cycle(simulation.reviewers)
    while idle < len(simulation.reviewers) and not certificate_status(review).may_stop:
        run_round(review, only_if_called=True)
        idle = 0 if simulation.read(review, FINISHED.topics, next(turns)) else idle + 1


def close(simulation: Simulation) -> None:
    review_to_the_target(simulation)  # Overturned decisions may have brought the bound under it.
    _close(simulation, review_of(simulation, FINISHED))


def review_by_protocol(simulation: Simulation) -> None:
    review, actor = _begin(simulation, TRAINING, protocol="sal"), simulation.supervisor
    if not review.protocol_options:
        choose_protocol(review, rounds=ROUNDS, round_size=15, actor=actor)
        review.refresh_from_db()
    take_sample(simulation, TRAINING, Sample.Kind.CONTROL, 50, seed="ostrander")
    if not review.training_rounds.exists():
        start_round(review, source="protocol", actor=actor)
    while review.training_rounds.filter(ended_at=None).exists():
        simulation.read(review, TRAINING.topics, simulation.reviewers[0])
        finish_round(review, actor=actor)
    if not review.freezes.exists():
        freeze_model(review, actor=actor)
    if not Cut.objects.filter(freeze__review=review).exists():
        cut_off(review, depth=20, accept=False, actor=actor)
    while simulation.read(review, TRAINING.topics, simulation.reviewers[0]):
        pass
    take_sample(simulation, TRAINING, Sample.Kind.ELUSION, 30)
    _close(simulation, review)


def take_sample(simulation: Simulation, brief: Brief, kind: str, size: int, seed: str = "") -> None:
    review, actor = review_of(simulation, brief), simulation.supervisor
    sample = review.samples.filter(kind=kind, created_by=actor).first()
    sample = sample or start_sample(review, kind=kind, size=size, seed=seed, actor=actor)
    simulation.read_all(review, brief.topics, simulation.reviewers[1], sample.queue)
    finish_sample(sample, actor=actor)


def _begin(simulation: Simulation, brief: Brief, **settings: Any) -> Review:
    matter, actor = simulation.matter, simulation.supervisor
    field = matter.fields.filter(name=brief.field).first()
    field = field or create_field(matter, name=brief.field, kind=Field.Kind.YES_NO, actor=actor)
    return field.reviews.first() or create_review(
        matter,
        name=f"{brief.field}: {brief.title} (simulated reviewers)",
        request=brief.request,
        field=field,
        scope=matter.saved_searches.get(name=brief.scope).pk,
        actor=actor,
        **settings,
    )


def _close(simulation: Simulation, review: Review) -> None:
    if not review.closings.exists():
        run_round(review, only_if_called=True)
        close_review(review, actor=simulation.supervisor)


def _ask_and_answer(simulation: Simulation, review: Review) -> None:
    if not review.questions.exists():
        document, _ = simulation.message("personal")
        ask(review, document, simulation.reviewers[0], text="Does a driver's motel bill count as a response?")
    for question in review.questions.filter(answered_at=None):
        answer(question, text="Yes: it is a cost of a spoiled load.", actor=simulation.supervisor)
