"""An invented matter with a row in every table that an archive carries."""

from pyroaring import BitMap

from apps.analytics.analyses import analyze
from apps.analytics.people.rulings import merge_people
from apps.analytics.topics.choosing import choose_topics
from apps.coding.fields import create_field
from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.ingest.models import FormerKey
from apps.ingest.withdrawing import withdraw_load
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.core.preparation import Preparation
from apps.modeling.preparation.changes import change_preparation
from apps.modeling.reviews import create_review, revise_request
from apps.modeling.rounds import rank_again, run_round
from apps.modeling.suggestions.switching import set_suggesting
from apps.modeling.suggestions.training import suggest_again
from apps.productions.checks.overriding import record_override
from apps.productions.core.findings import Finding
from apps.productions.privilege.log_editing import describe
from apps.protocols import freezing, training
from apps.protocols.choosing import choose_protocol
from apps.queues.leases import skip
from apps.queues.reviewing import confirm_request
from apps.reports.model.inquiries import inquire
from apps.reports.pack.packs import request_pack
from apps.reports.studies.planning import plan_study
from apps.search.models import LongQuery
from apps.validation.agreement.imports import imported_calls
from apps.validation.audits import auditing
from apps.validation.certificates import changing
from apps.validation.certificates.closing import close_review
from apps.validation.models import Decoy
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import finish_sample
from apps.validation.samples.looks import take_look
from tests.access.world import World
from tests.ingest.samples import jsonl, mail, put
from tests.ingest.volumes import production


class Everything(World):
    def __init__(self, folder):
        super().__init__(folder)
        self.folder, self.admin = folder, self.people["admin"]
        for step in STEPS:
            step(self)
            self.work()

    def work(self):
        for job in self.matter.jobs.filter(state=Job.State.WAITING).order_by("pk"):
            assert run_job(job).state == "done", job.error

    def document(self, identifier):
        return Document.objects.get(matter=self.matter, identifier=identifier)

    def code(self, review, queue="ranked", by="admin", count=99):
        at = f"reviews/{review.pk}/"
        for each in self.call(at + "next/", by=by, count=count, queue=queue)["documents"]:
            call = {"document": each["id"], "relevant": "leak" in each["text"], "key": f"{at}{queue}{each['id']}"}
            self.call(at + "decisions/", by=by, queue=queue, **call)

    def new_review(self, name, **terms):
        field = create_field(self.matter, name=name, kind="yes_no", actor=self.admin)
        review = create_review(self.matter, name=name, request="pipeline leak", field=field, actor=self.admin, **terms)
        run_round(review)
        return review

    def sample(self, review, kind, size):
        sample = start_sample(review, kind=kind, size=size, actor=self.admin)
        self.code(review, sample.queue.key)
        finish_sample(sample, actor=self.admin)
        return sample


def load_more(world):
    matter, folder = world.matter, world.folder
    words = ["pipeline leak at the weld", "tax forms are due", "café party \\ invitation\t\u2028"]
    rows = ({"id": f"e{n}", "text": f"{words[n % 3]} {'y' * n}", "Zone": "east", "A": n} for n in range(45))
    table = put(folder, {"more.jsonl": jsonl(*rows)})
    load_paths(matter, [table])
    load_paths(matter, [table])
    load_paths(matter, [put(folder, {n: c.replace(b"03/04/2024", b"2024-03-04") for n, c in production().items()})])
    put(folder, {"n/b.eml": mail("Reserve", "See the memo.", {"memo.txt": b"The reserve is too low this year."})})
    load_paths(matter, [folder / "n"], custodian="bob")
    withdraw_load(load_paths(matter, [put(folder, {"slip.jsonl": jsonl({"id": "slip", "text": "No"})})]), actor=None)


def sequester(world):
    memo = Document.objects.get(matter=world.matter, name="memo.txt")
    world.call("sequestrations/", documents=[memo.identifier], claimant="Brill LLP")
    world.call("sequestrations/2/confirm/")


def prepare_text(world):
    change_preparation(world.matter, Preparation(weighting="binary"), actor=world.admin)


def read_on(world):
    review, admin = world.review, world.admin
    revise_request(review, request="pipeline", guidance="Welds too.", change="wording", actor=admin)
    review.refresh_from_db()
    confirm_request(review, world.people["trusted"], version=review.request_version)
    world.call(f"reviews/{review.pk}/next/", by="supervisor", count=1)
    skip(review, world.document("e1"), world.people["supervisor"])


def vouch(world):
    imported = Job.objects.get(pk=world.values["imports:job"])
    changing.vouch(world.review, job=imported.pk, statement="Read by outside counsel.", actor=world.admin)
    imported_calls(world.review, imported)


def finish_audit(world):
    audit = world.review.blind_audits.get()
    world.code(world.review, audit.queue.key, by="spare")
    auditing.finish_audit(audit, actor=world.admin)


def freeze(world):
    review, admin = world.new_review("Frozen", certify=False), world.admin
    choose_protocol(review, kind="spl", by_hand=True, rounds=1, round_size=8, actor=admin)
    review.refresh_from_db()
    control = world.sample(review, "control", 20)
    training.start_round(review, source="search", query="weld OR golf", actor=admin)
    world.code(review)
    training.finish_round(review, actor=admin)
    take_look(control, actor=admin)
    freezing.freeze_model(review, actor=admin)
    freezing.cut_off(review, depth=30, accept=True, actor=admin)


def analyse(world):
    choose_topics(world.matter, 3, actor=world.admin)
    world.work()
    analyze(world.matter, silent)


def close(world):
    changing.mark_unopenable(world.review, world.document("e2"), reason="It will not open.", actor=world.admin)
    review = world.new_review("Closed", complete=True)
    for _ in range(12):
        world.code(review, count=10)
    world.code(review, "no-text")
    run_round(review)
    close_review(review, actor=world.admin)
    inquire(review, "fit", review.rounds.latest("number").number, actor=world.admin)


def study(world):
    review = world.matter.reviews.get(name="Closed")
    plan_study(review, field=review.field, protocols=["cal"], repeats=1, start=True, actor=world.admin)


def suggest(world):
    field = create_field(world.matter, name="Area", kind="choice", choices=["Pipes", "Tax"], actor=world.admin)
    for n in (n for n in range(45) if n % 3 < 2):
        world.call(f"documents/e{n}/coding/", values={"Area": ("Pipes", "Tax")[n % 3]}, key=f"area{n}")
    set_suggesting(field, active=True, actor=world.admin)
    suggest_again(world.matter, silent)


def search(world):
    world.call("search/columns/", "put", chosen=["date"])
    world.call("saved-searches/", name="In scope", query=f"scope:{world.review.pk} AND weld")
    culled = world.call("saved-searches/", name="No lunch", query="NOT lunch")
    world.new_review("Scoped", scope=culled["id"], certify=False)


def claim(world):
    values = {"Responsive": True, "Privilege": "Withhold", "Basis": ["Attorney-client"]}
    world.call("documents/e4/coding/", values=values, key="claim")
    describe(world.matter, BitMap([world.document("e4").number]), "Advice on tax.", actor=world.admin)
    world.call("privilege/next/", queue="all:id:e5", count=1)


def dispute(world):
    if world.matter.releases.get().state == "blocked":
        world.call("releases/1/check/", hold_back=True)
    shown = world.call("guest/releases/1/documents/", "get", by="guest")["results"]
    world.call("guest/releases/1/disputes/", by="guest", place=shown[0]["place"], reason="It is responsive.")


def correct(world):
    world.call("clawbacks/1/replace/")


def add_rare_rows(world):
    """Only chance, or a long story, would lead to these."""
    FormerKey.objects.create(key=bytes(range(16)), job=world.matter.loads.last().job, position=0)
    LongQuery.objects.create(matter=world.matter, digest="0" * 32, text="leak OR " * 400 + "weld")
    with writing(world.matter, world.admin) as write:
        record_override(write, [Finding("screen", BitMap([6]))], "Not a lawyer.", subject="A test")
    if not Decoy.objects.exists():
        Decoy.objects.create(certificate=world.review.certificates.last(), number=world.document("d0").number)


def merge(world):
    merge_people(world.matter, ["ann@acme.example", "bob@acme.example"], actor=world.admin)


def pack(world):
    request_pack(world.matter, actor=world.admin)


def settle(world):
    analyze(world.matter, silent)
    rank_again(world.matter, silent)


STEPS = [dispute, correct, finish_audit, load_more, sequester, prepare_text, read_on, vouch, freeze, analyse, close]
STEPS += [study, suggest, search, claim, add_rare_rows, merge, pack, settle]
