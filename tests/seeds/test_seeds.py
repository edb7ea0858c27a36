from django.core.files.uploadedfile import SimpleUploadedFile
from pyroaring import BitMap

from apps.coding.holding_out import hold_out
from apps.matters.matters import create_matter
from apps.matters.writes import writing
from apps.modeling.replay.replaying import replaying
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import seed_faults
from apps.modeling.tasks import train
from apps.queues.seeds.forms import WAYS
from apps.queues.seeds.queueing import seed_documents

PAGE = "/matters/acme/reviews/{}/model/seeds/"


def score_of(sam, document):
    """Less that of a document which no seed is like."""
    its, other = (sam.client.get(f"{sam.matter_url}documents/{name}/scores/").json() for name in (document, "party0"))
    return its[0]["score"] - other[0]["score"]


def upload(sam, name, content, **body):
    body = {"kind": "uploaded", "relevant": True, "file": SimpleUploadedFile(name, content)} | body
    return sam.client.post(sam.url + "seeds/", body, format="multipart")


def test_a_written_seed_teaches_until_it_is_retired_is_never_found_and_its_rounds_replay(review, sam):
    train(review.pk)
    before = score_of(sam, "golf0"), score_of(sam, "tax0")
    [seed] = sam.post("seeds/", 201, kind="synthetic", text="Golf outing on Friday", relevant=True)
    [against] = sam.post("seeds/", 201, kind="pasted", text="tax forms", relevant=False)
    train(review.pk)
    assert score_of(sam, "golf0") > before[0]
    assert score_of(sam, "tax0") < before[1]
    assert sam.get().items() >= {"coded": 0, "relevant": 0, "trained_on": 0, "documents": 60}.items()
    sam.decide("pipe0")
    sam.post("undo/", key=review.matter.decisions.get().key)
    for each in (seed, against):
        assert sam.client.delete(f"{sam.url}seeds/{each['id']}/").status_code == 204
    train(review.pk)
    assert (score_of(sam, "golf0"), score_of(sam, "tax0")) == before
    assert [(each["ledger_position"], each["retired_position"]) for each in sam.get("seeds/")] == [(0, 2), (0, 2)]
    assert len({round_.head_digest for round_ in review.rounds.all()}) == 2
    for round_ in review.rounds.all():
        with replaying(round_) as replay:
            assert replay.same


def test_verify_finds_a_seed_that_was_altered(review, sam):
    sam.post("seeds/", 201, kind="synthetic", text="weld", relevant=True)
    assert not list(seed_faults(review.matter))
    Seed.objects.update(text="golf")
    assert "altered" in next(seed_faults(review.matter))


def test_an_upload_is_read_as_a_load_would_read_it(review, sam):
    mail = (
        b"From: a@b.example\r\nTo: c@b.example\r\nSubject: Seams\r\nContent-Type: text/html\r\n\r\n<p>a <b>weld</b></p>"
    )
    [seed] = upload(sam, "exhibit.eml", mail).json()
    assert sam.get(f"seeds/{seed['id']}/")["text"] == "Seams\na weld"
    refused = upload(sam, "noise.bin", bytes(range(256)) * 9)
    assert (refused.status_code, Seed.objects.count()) == (400, 1)
    assert "noise.bin cannot be read" in refused.text


def test_documents_come_only_from_a_matter_that_the_user_may_open(review, sam, other, desk, admin):
    create_matter(name="Hidden")
    asked = {"kind": "matter", "documents": ["zweld0"], "relevant": True}
    hidden, absent = (sam.post("seeds/", 400, **asked, matter=slug)["detail"] for slug in ("hidden", "absent"))
    assert hidden.replace("hidden", "absent") == absent
    assert "own documents" in sam.post("seeds/", 400, **asked, matter="acme")["detail"]
    [seed] = sam.post("seeds/", 201, **asked, matter="zenith")
    assert (seed["matter"], desk(admin).get("seeds/")[0]["matter"]) == ("Zenith", "")
    assert "seam cracked" in seed["opening"]
    assert other.audit_entries.get(event="documents.copied_as_seeds").details == {"documents": ["zweld0"]}


def test_hits_and_random_documents_are_queued_and_teach_only_by_decisions(review, sam):
    sam.decide("weld0")
    [hits] = sam.post("seeds/", 201, kind="search", query="cracked", count=4)
    [drawn] = sam.post("seeds/", 201, kind="random", count=500)
    assert (hits["queue"]["size"], drawn["queue"]["size"]) == (4, 55)
    served = sam.next(queue=hits["queue"]["key"])
    assert [name[:4] for name in served] == ["weld"] * 4
    assert "weld0" not in served
    sam.decide(served[0], queue=hits["queue"]["key"])
    sam.client.delete(f"{sam.url}seeds/{hits['id']}/")
    assert sam.next(queue=hits["queue"]["key"]) == []
    train(review.pk)
    assert sam.get()["trained_on"] == 2


def test_no_control_document_becomes_a_seed(review, sam):
    with writing(review.matter, None) as write:
        hold_out(write, review.field, BitMap([0, 1]))
        seed = seed_documents(write, review, [5, 0, 3, 5, 999, 1])
    assert review.side_queues.get(pk=seed.queue).drawn == [5, 3]
    assert "No document is left" in sam.post("seeds/", 400, kind="chosen", documents=["pipe0"])["detail"]
    copy = "Pipeline leak,\nnear the weld seam: pipex"
    assert "control document" in sam.post("seeds/", 400, kind="pasted", text=copy, relevant=True)["detail"]


def test_bad_seeds_are_refused_with_the_reason(review, sam):
    sam.post("seeds/", 201, kind="pasted", text="weld", relevant=True)
    for body, status, reason in [
        ({"kind": "wish"}, 400, "The kind is one of"),
        ({"kind": "synthetic", "text": "seam"}, 400, "needs `relevant`"),
        ({"kind": "synthetic", "text": "?!", "relevant": True}, 400, "no words"),
        ({"kind": "synthetic", "text": "weld", "relevant": False}, 409, "a seed already"),
        ({"kind": "search", "query": "(weld", "count": 5}, 400, "At character"),
        ({"kind": "search", "query": "zebra", "count": 5}, 400, "finds nothing"),
        ({"kind": "chosen", "documents": ["nope"]}, 400, "'nope'"),
    ]:
        assert reason in sam.post("seeds/", status, **body)["detail"]
    assert Seed.objects.count() == 1


def test_the_pages_are_for_supervisors_and_keep_text_as_text(review, sam, pages_as, supervisor, reviewer):
    hostile = "=<script>alert(1)</script>"
    page, client = PAGE.format(review.pk), pages_as(supervisor)
    assert client.post(page + "new/synthetic/", {"text": hostile, "relevant": "no"}).url == page
    seed = Seed.objects.get(relevant=False)
    for path in (page, f"{page}{seed.pk}/"):
        assert "&lt;script&gt;" in client.get(path).text
        assert pages_as(reviewer).get(path).status_code == 404
    assert {client.get(f"{page}new/{kind}/").status_code for kind in WAYS} == {200}
    assert f"'{hostile}" in sam.client.get(sam.url + "seeds.csv").getvalue().decode()
