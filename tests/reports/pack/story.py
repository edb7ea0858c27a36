"""A matter that has some of everything a pack reports. Each thing that must stay out of a pack says HUSH."""

from dataclasses import asdict
from datetime import date
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from pyroaring import BitMap
from rest_framework.test import APIClient

from apps.coding import ledger
from apps.coding.decisions import Origin
from apps.coding.importing import start_import
from apps.coding.models import Decision
from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.sets import store_set
from apps.ingest.models import Load
from apps.matters.access import Access
from apps.matters.accounts import create_user, issue_token
from apps.matters.jobs import run_job
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Job, Role
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review, revise_request
from apps.modeling.rounds import run_round
from apps.modeling.seeds.seeding import SeedText, add_texts
from apps.productions.checks.overriding import record_override
from apps.productions.core.findings import Finding
from apps.productions.core.screen_entries import Entry
from apps.productions.privilege import samples as privilege_samples
from apps.productions.privilege.lists import save_screen
from apps.protocols.models import Cut
from apps.search.saved.saving import save_search
from apps.validation.agreement.second_reviews import send_sample
from apps.validation.audits import answers, auditing
from apps.validation.certificates import changing
from apps.validation.certificates.closing import close_review
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import abandon_sample, finish_sample
from apps.validation.samples.looks import take_look
from tests.desk import Desk

NAME = '=Acme v. #panic("Brill") *et al.*'


class Story:
    """The first tenth of its documents is relevant, and the last tenth is culled."""

    def __init__(self, size=200):
        self.size, self.matter = size, create_matter(name=NAME, slug="story")
        self.sam, self.rae, self.aud = (create_user(f"hush{name}") for name in ("sam", "rae", "aud"))
        for user, role in ((self.sam, Role.SUPERVISOR), (self.rae, Role.REVIEWER), (self.aud, Role.REVIEWER)):
            set_role(self.matter, user, role, actor=None)
        words = ["pipeline leak", *["lunch menu"] * 8, "spam offer"]
        contents = [
            Content(
                kind="text", identifier=f"HUSH{n}", subject="HUSH", text=f"{words[n * 10 // size]} z{'z' * (n % 9)}"
            )
            for n in range(size - 1)
        ]
        contents.append(Content(kind="pdf", identifier="HUSH.pdf", exception="encrypted: HUSH.pdf has a password"))
        with writing(self.matter, None) as write:
            add_documents(write, [NewDocument(content) for content in contents])
        build_derived(self.matter, silent, "update")
        job = self.matter.jobs.create(kind="load", title="HUSH.pst", state=Job.State.DONE)
        counts = {"documents": size - 11, "exceptions": 1, "duplicates": 7, "attachments": 10}
        Load.objects.create(matter=self.matter, job=job, files=size - 3, **counts)
        search = save_search(
            Access(self.matter, self.sam, Role.SUPERVISOR), name="HUSH", query="NOT (spam OR hushquery)"
        )
        words = {"name": "HUSHname", "request": "pipeline leak HUSHrequest", "guidance": "HUSHguidance #panic()"}
        self.review = create_review(self.matter, **words, scope=search.pk, complete=True, actor=self.sam)
        self.review.seed = 1
        self.review.save(update_fields=["seed"])
        self.desk = Desk(APIClient(headers={"Authorization": f"Token {issue_token(self.rae)}"}), self.review)

    def code(self, numbers, queue=None, *, wrong=(), actor=None, field=None, value=None, **origin):
        origin = asdict(Origin(queue or self.review.queue, **origin)) | {"field": field or self.review.field}
        calls = {number: value or (number < self.size // 10) != (number in wrong) for number in numbers}
        made = [Decision(number=number, value=call, key=uuid4().hex, **origin) for number, call in calls.items()]
        with writing(self.matter, actor or self.rae) as write:
            ledger.append(write, made, "decisions.made")

    def code_queue(self, queue, count=None, **more):
        self.code(queue.drawn[:count], queue.ledger_name, purpose=queue.purpose, **more)

    def read(self, count):
        self.code([int(name[4:]) for name in self.desk.next(count) if name[4:].isdigit()])

    def sample(self, kind, size, **more):
        sample = start_sample(self.review, kind=kind, size=size, actor=self.sam, **more)
        self.code_queue(sample.queue)
        finish_sample(sample, actor=self.sam)
        return sample

    def audit(self):
        sizes = {"relevant": self.size // 20, "not_relevant": self.size // 40, "unread": self.size // 20}
        return auditing.draw_audit(self.review, auditors=[self.aud], sizes=sizes, actor=self.sam)

    def review_to_the_end(self):
        review, sam, size = self.review, self.sam, self.size
        add_texts(
            review, [SeedText("synthetic", "HUSHseed leak"), SeedText("pasted", "HUSH")], relevant=True, actor=sam
        )
        control = self.sample("control", size // 8)
        run_round(review)
        take_look(control, actor=sam)
        self.read(12)
        revise_request(review, request="pipeline leak or spill HUSHrequest", change="widening", actor=sam)
        rows = SimpleUploadedFile("HUSH.csv", b"id,Responsive\nHUSH1,yes\nHUSH30,no\nHUSH31,no\n")
        job = run_job(start_import(self.matter, rows, replace=True, actor=sam))
        changing.vouch(review, job=job.pk, statement="HUSHreason", actor=sam)
        changing.mark_unopenable(review, Document.objects.get(identifier="HUSH.pdf"), reason="HUSH", actor=sam)
        self.code(range(2, size // 10), wrong=[5])
        self.code([40], how=Decision.How.BULK, wrong=[40])
        for _ in range(4):
            self.read(size // 10)

        given_up = start_sample(review, kind="elusion", size=9, actor=sam)
        self.code_queue(given_up.queue, 3)
        abandon_sample(given_up, reason="HUSHreason", actor=sam)
        self.elusion = self.sample("elusion", size // 10, seed="=agreed")
        self.sample("search", 5, query="spam OR hushquery")
        freeze = review.freezes.create(round=0, request_version=2, trained_on=0, scores=b"", ended_at=timezone.now())
        sets = [store_set(self.matter, BitMap(each)) for each in ([], range(40, 60), range(60, size // 2))]
        sets = dict(zip(("to_review_id", "accepted_id", "rejected_id"), sets, strict=True))
        Cut.objects.create(freeze=freeze, depth=10, levels=[0], accept=True, last_sample=0, **sets)

        auditing.abandon_audit(self.audit(), reason="HUSHreason", actor=sam)
        self.audited = audit = self.audit()
        self.code_queue(audit.queue, wrong=audit.queue.drawn[:2], actor=self.aud)
        auditing.finish_audit(audit, actor=sam)
        self.code(answers.disagreements(audit), "viewer", level=3, actor=sam)
        auditing.finish_adjudication(audit, actor=sam)
        self.second = send_sample(review, size=size // 10, to=f"reviewer:{self.aud.pk}", actor=sam)
        self.code_queue(self.second.queue, wrong=self.second.queue.drawn[:1], actor=self.aud)
        close_review(review, actor=sam)
        review.unopenable.all().delete()  # Closed figures must not depend on now.

    def produce(self):
        matter, sam = self.matter, self.sam
        save_screen(matter, [Entry("terms", "HUSHterm", ("hushterm",))], actor=sam)
        privilege = matter.fields.get(name="Privilege")
        self.code([2, 3], "viewer", field=privilege, value="Withhold")
        self.code([4], "viewer", field=privilege, value="Redact")
        sample = privilege_samples.begin_sample(matter, size=6, actor=sam)
        self.code(sample.drawn, f"privilege:{sample.queue}", field=privilege, value="None", level=2, actor=sam)
        privilege_samples.close_sample(sample, actor=sam)
        self.privilege_sample = sample
        forms = {"images": [*range(6, self.size // 10 - 2), 50], "redacted": [4], "withheld": [2]}
        sets = {f"{form}_id": store_set(matter, BitMap(numbers)) for form, numbers in forms.items()}
        numbering = {"prefix": "ACME", "padding": 7, "first": 1, "pages": self.size // 4, "query": "HUSH"}
        matter.volumes.create(name="VOL001", state="final", produced_on=date(2026, 3, 2), **numbering, **sets)
        with writing(matter, sam) as write:
            record_override(write, [Finding("screen", BitMap([6, 7]))], "HUSH", subject="HUSH")
        clawback = matter.clawbacks.create(number=1, reason="HUSH", created_by=sam, confirmed_at=timezone.now())
        clawback.documents.create(number=3, relation="named", treatment="withhold")
        terms = {"training": True, "samples": True, "ledger_position": 1}
        release = matter.releases.create(review=self.review, number=1, name="HUSH", state="open", **terms)
        marks = dict.fromkeys(("relevant", "trains", "sampled", "redacted"), False)
        release.documents.create(place=1, number=60, text="HUSH", digest="0", **marks)
