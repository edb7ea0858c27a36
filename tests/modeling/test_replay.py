import shutil
from dataclasses import replace
from uuid import uuid4

import pytest
from pyroaring import BitMap

from apps.coding.decisions import VIEWER, code_document, undo
from apps.coding.holding_out import hold_out
from apps.coding.models import Decision
from apps.documents.builders import build_derived
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.core.preparation import Preparation
from apps.modeling.features import features_folder, rebuild_features
from apps.modeling.learning.choosing import choose_learner
from apps.modeling.preparation.changes import change_preparation
from apps.modeling.ranking import all_scores, newest_round
from apps.modeling.replay.replaying import numbered_round, replaying
from apps.modeling.reviews import revise_request
from apps.modeling.rounds import run_round
from apps.modeling.scopes import change_scope
from apps.modeling.seeds import seeding


class Past:
    """Runs rounds and remembers every score, to hold replays to more than the digest."""

    def __init__(self, review, actor):
        self.review, self.actor, self.scores = review, actor, {}

    def code(self, identifier, relevant, **origin):
        document, key = Document.objects.get(identifier=identifier), uuid4().hex
        values = {self.review.field.name: relevant}
        code_document(self.review.matter, document, values, key=key, origin=replace(VIEWER, **origin), actor=self.actor)
        return key

    def round(self):
        run_round(self.review)
        self.scores[newest_round(self.review).number] = all_scores(self.review).tobytes()

    def revise(self, identifier, text):
        document = Document.objects.get(identifier=identifier)
        with writing(self.review.matter, None) as write:
            revise_document(write, document, replace(content_of(document), text=text), why="Read again")
        build_derived(self.review.matter, silent, "update")

    def prepare(self, **options):
        job = run_job(change_preparation(self.review.matter, Preparation(**options), actor=None).job)
        assert not job.error

    def replay_all(self):
        """Where each round's features came from."""
        sources = []
        for number, scores in self.scores.items():
            with replaying(numbered_round(self.review, number)) as replay:
                assert (number, replay.same, replay.reasons) == (number, True, [])
                assert replay.scores.tobytes() == scores
                sources.append(replay.source)
        return sources

    def reasons(self, number):
        with replaying(numbered_round(self.review, number)) as replay:
            assert not replay.same
            return " ".join(replay.reasons)


@pytest.fixture
def past(review, supervisor):
    review.seed = 1
    review.save(update_fields=["seed"])
    past = Past(review, supervisor)
    for name, relevant in {"pipe0": True, "weld0": True, "golf0": False, "tax0": False}.items():
        past.code(name, relevant)
    past.round()
    return past


def load(add_texts, name, count):
    add_texts(**{f"{name}{n}": f"{name} pipeline soup {name}{n % 3} {'leak ' * (n % 4)}" for n in range(count)})


def test_every_round_replays_whatever_became_of_the_decisions(past, review, supervisor, api_as):
    def take_back():
        with writing(review.matter, supervisor) as write:
            undo(write, queue=VIEWER.queue, key=key)

    def keep_for_control():
        with writing(review.matter, supervisor) as write:
            hold_out(write, review.field, BitMap([20, 21, 22]))

    def narrow_scope():
        search = api_as(supervisor).post("/api/v1/matters/acme/saved-searches/", {"name": "W", "query": "weld OR soup"})
        change_scope(review, search=search.json()["id"], actor=supervisor)

    key = past.code("lunch0", True)
    for change in (
        lambda: None,
        take_back,
        lambda: past.code("weld0", False, level=2),
        lambda: past.code("pipe0", False, how=Decision.How.BULK) and past.code("pipe1", True, how=Decision.How.BULK),
        lambda: past.code("tax0", None),
        lambda: past.code("party0", True, purpose=Decision.Purpose.CONTROL),
        keep_for_control,
        lambda: past.code("tax1", False),
        lambda: revise_request(review, request="pipeline or golf", change="widening", actor=supervisor),
        lambda: past.code("tax1", False, queue=review.queue, request_version=1) and past.code("tax2", False),
        narrow_scope,
        lambda: choose_learner(review, learner="knn", actor=supervisor),
        lambda: choose_learner(review, learner="logistic", actor=supervisor),
    ):
        change()
        past.round()
    assert len(set(review.rounds.values_list("head_digest", flat=True))) >= 10
    assert set(past.replay_all()) == {"kept"}


@pytest.mark.parametrize("options", [{}, {"weighting": "bm25", "word_ngrams": 2}])
def test_rolling_loads_replay_after_reweighing_and_after_a_rebuild(past, matter, add_texts, options):
    if options:
        past.scores = {}
        past.prepare(**options)
        past.round()
    for name, count in {"valve": 3, "flange": 2, "gasket": 30, "pump": 4}.items():
        load(add_texts, name, count)
        past.code(f"{name}1", True)
        past.round()
    assert past.replay_all() == ["reweighed"] * 3 + ["kept"] * 2
    rebuild_features(matter, silent)
    assert past.replay_all() == ["remade"] * 5
    assert not list(past.review.folder.glob("replay-*/"))


def test_a_round_replays_under_its_own_preparation_even_with_no_features_left(past, matter):
    past.prepare(stemming="none", character_ngrams=4)
    past.round()
    assert past.replay_all() == ["remade", "kept"]
    shutil.rmtree(features_folder(matter))
    assert past.replay_all() == ["remade", "remade"]


def test_latent_themes_replay_after_a_load(past, add_texts):
    past.prepare(latent="lsa", latent_dimensions=3)
    past.round()
    load(add_texts, "valve", 20)
    assert past.replay_all() == ["remade", "reweighed"]


def test_a_seed_replays_after_it_is_retired(past, review):
    [seed] = seeding.add_texts(review, [seeding.SeedText("synthetic", "holiday party")], relevant=True, actor=None)
    past.round()
    with writing(review.matter, None) as write:
        seeding.retire(write, seed)
    past.round()
    assert past.scores[0] == past.scores[2] != past.scores[1]
    assert past.replay_all() == ["kept"] * 3


def test_a_revised_text_replays_until_its_counts_are_gone_and_is_then_named(past, matter, add_texts):
    past.revise("lunch3", "pipeline leak")
    past.round()
    with writing(matter, None) as write:
        withdraw_documents(write, [5])
    load(add_texts, "valve", 20)
    assert past.replay_all() == ["reweighed"] * 2
    rebuild_features(matter, silent)
    assert "revised since the round: 1 (lunch3)" in past.reasons(0)
    assert "withdrawn since the round: 1" in past.reasons(1) and "lunch3" not in past.reasons(1)


def test_an_altered_ledger_or_record_does_not_replay(past, review):
    Decision.objects.filter(number=20).update(value=True)
    assert "The ledger no longer gives" in past.reasons(0)
    Decision.objects.filter(number=20).update(value=False)
    review.rounds.update(head_digest="0" * 64)
    assert "altered" in past.reasons(0)
    review.rounds.update(manifest=None)
    with pytest.raises(Refusal, match="missing from the database"):
        past.replay_all()
