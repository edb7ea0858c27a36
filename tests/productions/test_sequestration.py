from apps.analytics.analyses import analyze
from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.matters.progress import silent
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.productions.clawback.records import sequestered
from apps.productions.models import Sealed
from apps.search.listing.export_files import export_folder
from apps.validation.certificates import planning
from apps.validation.core.schedule import Plan
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import finish_sample
from tests.crawling import crawl, holding
from tests.desk import Desk
from tests.ingest.clerk import files_holding
from tests.ingest.samples import exported, mail, put
from tests.productions.counsel import ADVICE, API, Counsel

PLANTED = ("zanzibar", "wombat", "echidna", "quokka", "numbat")
THEIRS = f"BEGBATES,ENDBATES,TEXT\nDEF0000010,DEF0000012,{ADVICE}\nDEF0000013,DEF0000013,The pipeline leaked\n"


def test_a_sequestered_document_is_nowhere_until_it_is_restored(matter, admin, api_as, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "plan_for", lambda *_, **__: Plan(1.0, False, None))  # Draws from the start.
    cover = mail("Cover", "Please file this.", {"wombat.txt": ADVICE.encode(), "chart.txt": b"Pressure chart"})
    files = {"theirs.csv": THEIRS.encode(), "m/a.eml": cover, "m/b.eml": mail("Forward", f"Look at this.\n\n{ADVICE}")}
    load_paths(matter, [put(tmp_path, files), tmp_path / "m"], custodian="brill")
    named, _, parent, attached, _, forward = Document.objects.of(matter)
    review = create_review(matter, name="Leaks", request="corrosion pipeline", complete=True, actor=None)
    counsel, desk = Counsel(matter, api_as(admin)), Desk(api_as(admin), review)
    desk.next()
    sample = start_sample(review, kind="search", query="pipeline OR corrosion", size=9, actor=admin)
    for number in sample.queue.drawn:
        identifier = Document.objects.of(matter)[number].identifier
        desk.decide(identifier, queue=sample.queue.key, values={"Notes": "echidna"} if number == named.number else {})
    question = desk.post("questions/", 201, document=named.identifier, text="Is the quokka ours?")
    counsel.client.put(f"{API}questions/{question['id']}/answer/", {"text": "Ask the numbat."})
    run_round(review)
    put(export_folder(matter), {"earlier.csv": b"zanzibar"})
    before = exported(matter)

    counsel.post("sequestrations/", documents=["def-11"], claimant="Brill LLP")
    offered = {each["document"]: each["relation"] for each in counsel.get("sequestrations/1/")["offered"]}
    assert offered == {"DEF0000010": "named", attached.identifier: "duplicate", forward.identifier: "passage"}
    assert review.certificates.get().draws.exists() and len(files_holding(matter.folder, b"zanzibar")) > 3
    counsel.post("sequestrations/1/confirm/")

    # Loaded again as it was, under another path, and under its Bates number with other words.
    again = {"again.csv": b"BEGBATES,TEXT\nDEF0000010,zanzibar rescanned\n", "n/c.eml": cover}
    load_paths(matter, [put(tmp_path, again), tmp_path / "m", tmp_path / "n"], custodian="brill")
    assert [each["reloaded"] for each in counsel.get("sequestrations/1/")["documents"]] == [False] * 3 + [True] * 2
    analyze(matter, silent, ["threads", "duplicates", "people"])
    desk.next()
    finish_sample(sample, actor=admin)
    assert (sample.counts["frame"], sample.counts["sample"], sample.counts["withdrawn"]) == (1, 1, 3)
    assert review.certificates.count() == 2 and counsel.faults() == []

    kept = [path for word in PLANTED for path in files_holding(matter.folder, word.encode())]
    assert {path.relative_to(matter.folder).parts[0] for path in kept} == {"natives"}
    assert not any(word in str(exported(matter)) for word in PLANTED)
    visits = crawl(admin, matter, documents=[named], only=lambda route: "<slug:matter>" in route)
    visits += crawl(admin, matter, documents=[parent], only=lambda route: "documents/<" in route)
    assert holding(visits, *PLANTED) == []
    assert holding(visits, "Please file this") and holding(visits, "The pipeline leaked")
    natives = {visit.status for visit in visits if visit.route.endswith("/native/")}
    assert natives == {404} and counsel.get("search/", q="zanzibar OR Notes:echidna")["count"] == 0
    assert "sequestered" in counsel.refusal(f"loads/{matter.loads.first().pk}/withdrawal/")

    counsel.post("sequestrations/1/restore/", ruling="Order of 3 May", numbers=[attached.number])
    counsel.post("sequestrations/1/restore/", ruling="Order of 9 May")
    assert len(sequestered(matter)) == 2
    changing = {"thread": None, "inclusive": None}
    assert [each | changing for each in exported(matter)[:6]] == [each | changing for each in before]
    assert counsel.get(f"documents/{parent.identifier}/native/") == cover
    assert counsel.get("search/", q="zanzibar")["count"] == 3
    assert desk.coding(named.identifier)["values"]["Notes"] == "echidna"
    assert counsel.get("questions/")["results"][0]["answer"] == "Ask the numbat."
    assert counsel.faults() == []
    Sealed.objects.filter(identifier="DEF0000010", restored_at=None).update(content=b"")
    assert counsel.faults() == ["The sealed record of DEF0000010 was altered."]
