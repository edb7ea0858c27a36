"""With the real encoder, which is downloaded once."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from unicodedata import normalize

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from apps.documents.builders import build_derived
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.core.encoder import gist
from apps.modeling.encoding import choice
from apps.modeling.encoding.background import encode_for_a_turn, encoder_trouble
from apps.modeling.encoding.models import Vector
from apps.modeling.encoding.vectors import count_erased, last_position, vectors_at
from apps.modeling.ranking import newest_round
from apps.modeling.replay.replaying import replaying
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.reports.pack.reviews import _settings
from benchmarks.site import wait_until

# None shares a word with the request, or with another.
ILLNESS = ["physician prescribed antibiotics", "surgeon scheduled operation", "nurse measured fever"]
OTHERS = [
    "quarterback threw touchdown", "violinist rehearsed symphony", "invoice remains unpaid", "chef roasted lamb",
    "senator lost election", "glacier melts faster", "printer needs toner", "airline cancelled flight",
    "mason laid bricks", "telescope spotted comet", "tenant signed lease", "farmer harvested wheat",
    "novelist published sequel", "mechanic replaced brakes", "bank raised rates", "sailor hoisted anchor",
    "painter sold portrait", "router dropped packets", "jury reached verdict", "miner found copper",
]  # fmt: skip
REQUEST = "medical treatment in hospital"
TEXTS = {f"other{n}": text for n, text in enumerate(OTHERS)} | {f"ill{n}": text for n, text in enumerate(ILLNESS)}
WANTED = {"ill0", "ill1", "ill2"}


@pytest.fixture
def encoder(settings):
    settings.ENCODER = choice.HUB
    try:
        return choice.site_encoder()
    except Refusal as refusal:
        pytest.skip(str(refusal))


@pytest.fixture
def health(matter, add_texts):
    add_texts(**TEXTS)
    return create_review(matter, name="Health", request=REQUEST, certify=False, actor=None)


def best(review, count=3):
    run_round(review)
    numbers = np.frombuffer(newest_round(review).head, "<u4")[:count].tolist()
    return set(Document.objects.numbered(review.matter, numbers).values_list("identifier", flat=True))


def encode_all(review):
    encode_for_a_turn(review, list(range(len(TEXTS))))


def test_meaning_finds_what_words_cannot_and_every_round_still_replays(health, encoder, settings):
    assert best(health) != WANTED
    calls = health.calls
    encode_all(health)
    health.refresh_from_db()
    assert health.calls == calls + 1
    assert best(health) == WANTED
    encode_all(health)
    assert Vector.objects.count() == len(TEXTS) + 1

    settings.ENCODER = choice.OFF
    assert best(health) != WANTED
    for round_ in health.rounds.all():
        with replaying(round_) as replay:
            assert replay.same


def test_a_changed_text_is_encoded_again_and_a_withdrawn_one_is_erased(health, encoder, matter):
    encode_all(health)
    run_round(health)
    changed, gone = (Document.objects.get(identifier=name) for name in ("other0", "ill0"))
    with writing(matter, None) as write:
        revise_document(write, changed, replace(content_of(changed), text="doctor diagnosed cancer"), why="Read again")
        withdraw_documents(write, [gone.number])
    assert not vectors_at(matter, last_position(matter)).of(REQUEST, np.array([gone.number]))[1].any()
    build_derived(matter, silent, "update")
    encode_all(health)
    assert best(health) == {"other0", "ill1", "ill2"}
    assert {bytes(each.values) for each in Vector.objects.filter(number=gone.number)} == {b""}


def test_no_later_round_uses_the_vector_of_an_old_wording_and_an_earlier_one_still_does(health, encoder, matter):
    encode_all(health)
    run_round(health)
    changes = {"ill0": {"text": "plumber fixed tap"}, "ill1": {"subject": "Golf"}, "ill2": {"sender": "Ann"}}
    documents = [Document.objects.get(identifier=name) for name in changes]
    with writing(matter, None) as write:
        for each in documents:
            revise_document(write, each, replace(content_of(each), **changes[each.identifier]), why="Overlaid")
    now, numbers = last_position(matter), np.array([each.number for each in documents])
    assert vectors_at(matter, now).of(REQUEST, numbers)[1:].any(axis=1).tolist() == [False, False, True]
    with replaying(newest_round(health)) as replay:
        assert replay.same
    with writing(matter, None) as write:
        withdraw_documents(write, [documents[2].number])
    assert count_erased(matter, now) == 1
    encode_all(health)
    assert vectors_at(matter, last_position(matter)).of(REQUEST, numbers)[1:3].any(axis=1).all()


def test_a_pack_names_the_encoder_only_if_some_round_of_the_review_used_it(health, encoder, matter, settings):
    music = create_review(matter, name="Music", request="orchestra concert", certify=False, actor=None)
    encode_all(health)
    for settings.ENCODER in (choice.HUB, choice.OFF):
        run_round(health)
        run_round(music)
        said = [dict(_settings(each))["Second look at the best scored"] for each in (health, music)]
        assert ["encoder" in each for each in said] == [True, False]


def test_another_tokenizer_makes_another_encoder(encoder, settings, tmp_path):
    shutil.copy(choice._download(choice.FILES[0]), tmp_path)
    tokenizer = json.loads(choice._download("tokenizer.json").read_bytes())
    tokenizer["normalizer"]["lowercase"] = False
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    settings.ENCODER = str(tmp_path)
    assert choice.site_encoder().name != encoder.name


def test_a_new_request_gets_a_round_though_every_document_is_encoded(health, encoder, matter):
    encode_all(health)
    music = create_review(matter, name="Music", request="orchestra concert", certify=False, actor=None)
    run_round(music)
    for called in (1, 0):
        calls = music.calls
        encode_all(music)
        music.refresh_from_db()
        assert music.calls == calls + called
    assert best(music, 1) == {"other1"}


def test_a_folder_serves_as_the_hub_does_and_a_bad_one_stops_nothing(health, encoder, settings, tmp_path):
    settings.ENCODER = str(tmp_path)
    encode_all(health)
    assert f"could not be read from {tmp_path}" in encoder_trouble()
    assert len(best(health)) == 3
    settings.ENCODER = choice.HUB
    assert not encoder_trouble()

    settings.ENCODER = str(tmp_path)
    for name in choice.FILES:
        shutil.copy(choice._download(name), tmp_path)
    assert choice.site_encoder().encode("fever") == encoder.encode("fever")


def test_a_model_that_loads_but_is_no_encoder_is_refused(encoder, settings, tmp_path):
    from onnxruntime.datasets import get_example

    shutil.copy(get_example("sigmoid.onnx"), tmp_path / "model_quantized.onnx")
    shutil.copy(choice._download("tokenizer.json"), tmp_path)
    settings.ENCODER = str(tmp_path)
    with pytest.raises(Refusal, match="could not be read"):
        choice.site_encoder()


def test_simulate_encodes_as_it_goes(health, encoder, tmp_path, settings, capsys):
    topics, qrels, run = (tmp_path / name for name in ("topics", "qrels", "run"))
    topics.write_text(f'{{"id": "t", "request": "{REQUEST}"}}')
    qrels.write_text("".join(f"t 0 {name} 1\n" for name in WANTED))
    call_command("simulate", health.matter.slug, topics=topics, qrels=qrels, run=run, batch=3)
    assert {line.split()[2] for line in run.read_text().splitlines()} == WANTED

    settings.ENCODER = str(tmp_path)
    call_command("simulate", health.matter.slug, topics=topics, qrels=qrels, run=tmp_path / "without", batch=3)
    assert f"could not be read from {tmp_path}" in capsys.readouterr().err


def test_workers_encode_and_rank_again_with_nobody_coding(encoder, site):
    rows = site.folder / "rows.jsonl"
    rows.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in TEXTS.items()))
    site.environment["REVIEWPLATFORM_ENCODER"] = "hub"
    site.run("load", "clinic", rows)
    site.start().add_user("sam", "clinic", "supervisor")
    api = site.api("sam", "clinic")
    review = api.post("reviews/", json={"name": "Health", "request": REQUEST, "certify": False}).json()["id"]
    wait_until(lambda: api.get(f"reviews/{review}/").json()["rounds"] == 2, "a round with vectors")
    assert {each["id"] for each in api.post(f"reviews/{review}/next/", json={"count": 3}).json()["documents"]} == WANTED


def test_the_runtime_keeps_no_telemetry(encoder, tmp_path):
    """Left to itself it writes a device id and a queue of events to the user's cache, to send them."""
    files = [str(choice._download(name)) for name in choice.FILES]
    script = (
        "import pathlib, sys; from apps.modeling.core.encoder import Encoder as E; E(*map(pathlib.Path, sys.argv[1:]))"
    )
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", script, *files], env=environment, check=True)
    assert not list(tmp_path.iterdir())


def test_a_hub_that_fails_is_asked_once_and_for_nothing_but_the_model(tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

        do_GET = do_HEAD

    script = "from apps.modeling.encoding.choice import _loaded; _loaded('hub')"
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        environment = {"HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
        hub.shutdown()
    assert "could not be fetched" in ended.stderr
    assert asked == [f"/{choice.REPOSITORY}/resolve/{choice.REVISION}/{choice.FILES[0]}"]


def test_the_gist_is_what_a_message_is_about():
    text = "Please see the leak report.\n> From: Ann Lee\n> Sent: Monday\nann@example.com 713-555-0100 C:\\x\\y.doc"
    assert gist(text, "RE: Überdruck") == "Überdruck Please see leak report"


@pytest.mark.parametrize("words", ["किताब में पानी", "தமிழ் மொழி", "น้ำมันรั่ว", "كَتَبَ"])
def test_the_gist_keeps_words_that_have_vowel_signs(words):
    assert gist(f"{words}, 12") == words


def test_the_gist_is_the_same_however_accents_are_stored():
    assert gist(normalize("NFD", "Überdruck résumé")) == "Überdruck résumé"


@given(st.text(), st.text())
def test_a_gist_is_only_words_of_the_text(text, subject):
    whole = normalize("NFC", f"{subject} {text}")
    assert all(word in whole and len(word) > 1 for word in gist(text, subject).split())
