import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from random import Random
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from pyroaring import BitMap

from apps.coding import ledger
from apps.coding.models import Decision
from apps.matters.jobs import run_job
from apps.matters.writes import writing
from apps.modeling.reviews import create_review, revise_request
from apps.reports.core.pack.recomputing import recompute
from apps.reports.core.pack.report.certificates import headline
from apps.reports.core.pack.sheets import files_of
from apps.reports.core.pack.tables import Figure
from apps.reports.core.pack.verifying import verify_pack
from apps.reports.pack import gathering
from apps.reports.pack.gathering import gather
from apps.reports.pack.packs import pack_faults
from apps.validation.audits.auditing import draw_audit, frames_of
from apps.validation.certificates import planning
from apps.validation.certificates.changing import change_settings
from apps.validation.certificates.closing import close_review, reopen_review
from apps.validation.core.schedule import Plan
from apps.validation.models import Draw, Seed
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.readings import read_so_far


def code(review, actor, number, value, **more):
    terms = {"level": 1, "how": "read", "purpose": "review", "queue": review.queue} | more
    made = Decision(field=review.field, number=number, value=value, key=uuid4().hex, **terms)
    with writing(review.matter, actor) as write:
        ledger.append(write, [made], "decisions.made")
    return made


def test_a_supervisor_makes_one_by_page_api_or_command(review, supervisor, reviewer, pages_as, api_as, tmp_path):
    matter, pages, api = review.matter, pages_as(supervisor), api_as(supervisor)
    issue = create_review(matter, name="Bad for us", request="golf", certify=False, actor=None)
    create_review(matter, name="Privilege again", request="lawyer", certify=False, actor=None)
    code(review, reviewer, 1, True)
    code(issue, reviewer, 2, True)
    assert "No packs yet" in pages.get("/matters/acme/packs/").text
    assert pages_as(reviewer).get("/matters/acme/packs/").status_code == 404
    assert api_as(reviewer).get("/api/v1/matters/acme/packs/").status_code == 404
    assert api.post("/api/v1/matters/acme/packs/", {"include": ["notes"]}).status_code == 400
    pages.post("/matters/acme/packs/", {"include": ["names"], "leave_out": [issue.pk]})
    assert api.get("/api/v1/matters/acme/packs/1/pack.zip").status_code == 409

    assert run_job(matter.packs.get().job).error == ""
    pack = matter.packs.get()
    assert pack.fingerprint in pages.get("/matters/acme/packs/").text
    assert api.get("/api/v1/matters/acme/packs/1/").json()["interim"]
    archive = zipfile.ZipFile(io.BytesIO(pages.get("/matters/acme/packs/1/pack.zip").getvalue()))
    assert api.get("/api/v1/matters/acme/packs/1/report.pdf").getvalue() == archive.read("report.pdf")
    assert [archive.read(f"data/{name}.csv").count(b"\n") for name in ("decisions", "work_product")] == [2, 2]
    assert b"other reviews,reviews,2," in archive.read("data/counts.csv")
    events = [entry.event for entry in matter.audit_entries.filter(event__startswith="pack.").order_by("position")]
    assert events == ["pack.requested", "pack.made", "pack.downloaded", "pack.downloaded"]

    draw_audit(review, auditors=[supervisor], actor=supervisor)
    assert "code blind" in pages.get("/matters/acme/packs/1/pack.zip", follow=True).text
    call_command("pack", "acme", "--out", tmp_path / "pack.zip", stdout=(said := io.StringIO()))
    verdict = verify_pack(tmp_path / "pack.zip", said.getvalue().split()[-1])
    assert (verdict.faults, "review 1/audit 1" in verdict.unchecked[0]) == ([], True)

    assert list(pack_faults(matter)) == []
    pack.path.write_bytes(b"other")
    assert list(pack_faults(matter)) == ["The file of pack 1 is missing or was altered."]
    review.field.codings.update(value=False)
    with pytest.raises(CommandError, match=r"no pack was made.*decision 1\."):
        call_command("pack", "acme", "--out", tmp_path / "another.zip")


def test_work_that_goes_on_is_not_given_away(review, supervisor, reviewer, desk, monkeypatch):
    monkeypatch.setattr(planning, "plan_for", lambda *_, **__: Plan(1, False, None))
    change_settings(review, certify=True, complete=True, actor=supervisor)
    desk(reviewer).next(6)
    drawn = list(Draw.objects.order_by("turn").values_list("number", flat=True))
    for number in drawn[:2] + drawn[3:4]:
        code(review, reviewer, number, True)
    close_review(review, actor=supervisor)
    reopen_review(review, actor=supervisor)  # Its first seed is known to the site now, and draws 3, 5 and 6 still wait.
    sample = start_sample(review, kind="elusion", size=9, actor=supervisor)
    code(review, reviewer, sample.queue.drawn[0], False, queue=sample.queue.ledger_name)
    audit = draw_audit(review, auditors=[reviewer], actor=supervisor)
    code(review, reviewer, audit.queue.drawn[0], False, queue=audit.queue.ledger_name, purpose="blind")

    pack = gather(review.matter, included=[], left_out=[])
    everything = b"".join(files_of(pack).values()).decode()
    assert [
        seed for seed in [sample.seed, audit.seed, *Seed.objects.values_list("secret", flat=True)] if seed in everything
    ] == []
    assert [draw.document for draw in pack.draws] == drawn[:2]
    assert (pack.sampled, [each.queue for each in pack.decisions]) == ([], ["review 1"] * 4)
    working = recompute(pack)
    assert (working.faults, len(working.sealed), working.done["redrawn"]) == ([], 3, 0)


def test_report_and_pages_say_when_a_draw_was_found_relevant_after_the_close(
    review, supervisor, reviewer, desk, pages_as, monkeypatch
):
    def shown(words):
        home, dashboard = review.matter.get_absolute_url(), review.get_absolute_url()
        return [words in pages.get(page).text for page in (home, dashboard, f"{dashboard}certificate/")]

    def said():
        pack = gather(review.matter, included=[], left_out=[])
        pack.figures = [Figure(*key, value) for key, value in recompute(pack).figures.items()]
        return headline(pack, pack.certificates[-1])

    pages = pages_as(supervisor)
    monkeypatch.setattr(planning, "plan_for", lambda *_, **__: Plan(1, False, None))
    change_settings(review, certify=True, complete=True, actor=supervisor)
    desk(reviewer).next(3)
    drawn = list(Draw.objects.order_by("turn").values_list("number", flat=True))
    for number in drawn:
        code(review, reviewer, number, number == drawn[0])
    close_review(review, actor=supervisor)
    frozen = said()
    code(review, supervisor, drawn[0], True, level=3)
    code(review, supervisor, drawn[2], False, level=3)
    assert "Since" not in said()
    assert shown("Since the review was closed") == [False] * 3

    code(review, supervisor, drawn[1], True, level=3)
    assert said().startswith(f"{frozen} Since the review was closed, 1 draw that the bound counts as not relevant has")
    assert shown("Since the review was closed, 1 draw that") == [True] * 3


def test_the_ledger_alone_gives_what_the_site_keeps_as_decisions_come(review, supervisor, reviewer):
    random, made = Random(1), []
    for step in range(120):
        if step in (40, 80):
            revise_request(
                review, request=f"leak {step}", change="widening" if step == 40 else "narrowing", actor=supervisor
            )
        if made and random.random() < 0.15:
            old = made.pop(random.randrange(len(made)))
            code(review, reviewer, old.number, None, undoes=old.position, how=old.how, level=old.level)
        else:
            terms = {"how": random.choice(["read", "read", "bulk", "imported"]), "level": random.choice([1, 1, 2])}
            value, version = random.choice([True, True, False, False, None]), random.randint(1, review.request_version)
            made.append(code(review, reviewer, random.randrange(25), value, request_version=version, **terms))
        if step % 30 == 29:
            working = recompute(gather(review.matter, included=[], left_out=[]))
            judged = working.ledger("review 1").judged(step + 1, review.request_version, 0)
            assert (working.faults, (judged.read, judged.relevant)) == ([], read_so_far(review))
            assert [judged.yes, judged.opened - judged.yes] == [BitMap(each) for each in frames_of(review)[:2]]


@pytest.fixture
def as_served(transactional_db):
    """A site's SQLite has a WAL, and the tests' has not."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=WAL").fetchall()
    yield
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=DELETE").fetchall()


def test_it_is_of_one_moment_and_holds_nobody_up(as_served, review, reviewer, monkeypatch):
    def colleague():
        code(review, reviewer, 2, True)
        connection.close()

    def after_a_colleague_has_coded(*arguments, add=gathering.add_decisions):
        with ThreadPoolExecutor(1) as other:
            other.submit(colleague).result()
        add(*arguments)

    code(review, reviewer, 1, True)
    monkeypatch.setattr(gathering, "add_decisions", after_a_colleague_has_coded)
    pack = gather(review.matter, included=[], left_out=[])
    assert review.matter.decisions.count() == 2
    assert (len(pack.decisions), list(pack.reviews[0].yes), recompute(pack).faults) == (1, [1], [])
