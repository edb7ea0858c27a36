"""A matter with one of everything that has an address, and a person in each role."""

from unittest import mock

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from apps.analytics.analyses import analyze
from apps.documents.models import Copy, Document
from apps.documents.reach import give
from apps.ingest.loads import load_paths
from apps.ingest.models import Replacement
from apps.matters.accounts import create_user, issue_token
from apps.matters.invitations import invite
from apps.matters.jobs import run_job
from apps.matters.matters import create_matter
from apps.matters.members import allow_reviewer, set_role
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.productions.privilege import log_export
from apps.productions.privilege.readers import set_readers
from apps.productions.volumes.staging import finalise_volume, stage_volume
from apps.search.listing import exports
from apps.workspace.keeping import shelf
from apps.workspace.models import Operation
from tests.ingest.pictures import pdf
from tests.ingest.samples import jsonl, mail, put

API = "/api/v1/matters/acme/"
ADMINS = ("admin", "site-admin")
ROLES = {
    "guest": Role.GUEST,
    "stranded": Role.REVIEWER,
    "reviewer": Role.REVIEWER,
    "trusted": Role.REVIEWER,
    "supervisor": Role.SUPERVISOR,
    "admin": Role.ADMIN,
}


class World:
    """`values` has what to put in addresses, where the newest row of a kind will not do: see routes.values_for.

    A dict has a value for each person who owns one.
    """

    def __init__(self, folder):
        self.matter = matter = create_matter(name="Acme v. Brill", slug="acme")
        self.people = {name: create_user(name) for name in [*ROLES, "outsider", "spare"]}
        self.people["site-admin"] = create_user("root", site_admin=True)
        members = {name: set_role(matter, self.people[name], role, actor=None) for name, role in ROLES.items()}
        spare = set_role(matter, self.people["spare"], Role.REVIEWER, actor=None)
        allow_reviewer(members["trusted"], sees_all=True, downloads=True, actor=None)
        set_readers(matter, ["trusted"], actor=None)
        self.other = create_matter(name="Other", slug="other")
        set_role(self.other, self.people["outsider"], Role.ADMIN, actor=None)
        self.other_review = create_review(self.other, name="Theirs", request="anything", actor=None)
        self.tokens = {name: issue_token(user) for name, user in self.people.items()}
        self.values = {"matter": "acme", "people:pk": spare.pk, "members:pk": spare.pk, "reviewers:pk": spare.pk}
        self.values["tokens:pk"] = {name: user.tokens.get().pk for name, user in self.people.items()}
        self.values["users:pk"] = spare.user_id
        self.values["welcome:token"] = invite(matter, role=Role.GUEST, note="", actor=None).split("/")[-2]
        self.archive = shelf.folder() / "world.tar"
        self.values |= {"file": self.archive.name, "operations:pk": Operation.objects.create(kind="archive").pk}
        self._load(folder)
        self._review()
        self._produce()

    def call(self, path, method="post", by="admin", work=True, encoding="json", **body):
        client = APIClient(headers={"Authorization": f"Token {self.tokens[by]}"})
        answer = getattr(client, method)(API + path, body, format=encoding)
        assert answer.status_code < 300, (path, answer.content)
        for job in self.matter.jobs.filter(state="waiting").order_by("pk"):
            if work:
                assert run_job(job).state == "done", job.error
            else:
                self.matter.jobs.filter(pk=job.pk).update(state="failed", error="It was not run.")
        return answer.json() if answer.content else None

    def _load(self, folder):
        topics = ["pipeline leak near the weld", "lunch menu with soup", "golf outing on friday"]
        rows = ({"id": f"d{n}", "text": f"{topics[n % 3]} word{'z' * n}"} for n in range(18))
        letter = mail("Leak", "The pipeline leaks.", {"seam.pdf": pdf("The weld seam of the pipeline cracked")})
        files = {
            "rows.jsonl": jsonl(*rows, {"id": "twin", "text": f"{topics[0]} word"}),
            "m/a.eml": letter,
            "m/b.eml": b"From: ann@acme.example\nSubject: Bold\nContent-Type: text/html\n\n<b>Good news</b>",
            "m/locked.pdf": pdf("Shut", password="no"),
        }
        load_paths(self.matter, [put(folder, files), folder / "m"], custodian="ann")
        documents = Document.objects.of(self.matter)
        self.paper, self.letter = documents.get(name="seam.pdf"), documents.get(subject="Leak")
        self.locked = documents.get(name="locked.pdf")
        self.values["number>/formatted/"] = documents.get(subject="Bold").number
        files = [{"path": "a.txt", "size": 3}]
        self.values["uploads:name"] = {by: self.call("uploads/", by=by, files=files)["id"] for by in ADMINS}
        table = SimpleUploadedFile("more.csv", b"id,text\nx,words\n")
        self.call("previews/", encoding="multipart", work=False, files=[table])
        better = SimpleUploadedFile("locked.txt", b"Open at last")
        self.call("replacements/", encoding="multipart", document=self.locked.identifier, file=better)
        self.values["replacements:pk"] = Replacement.objects.get().pk
        self.values["retries:pk"] = self.values["brought-back:pk"] = Replacement.objects.get().job_id
        analyze(self.matter, silent)
        self.values |= {"identifier": self.paper.identifier, "threads:identifier": self.letter.identifier}
        self.values |= {"exceptions:number": self.locked.number}

    def _review(self):
        review = create_review(self.matter, name="Leaks", request="pipeline", complete=True, actor=None)
        self.review, at, call = review, f"reviews/{review.pk}/", self.call
        call(at + "assignees/", "put", members=["reviewer", "trusted", "spare"])
        give(self.matter, self.people["reviewer"], [self.paper.number, self.values["number>/formatted/"]])
        run_round(review)
        self.values["seeds:seed"] = call(at + "seeds/", kind="synthetic", text="A leak", relevant=True)[0]["id"]
        call(at + "next/", count=1)
        for identifier in [*(f"d{n}" for n in range(9)), self.paper.identifier]:
            call(at + "decisions/", document=identifier, relevant=identifier[-1] not in "1245", key=identifier)
        run_round(review)
        self.values["comparison:other"] = review.rounds.earliest("number").number
        call(at + "questions/", by="reviewer", document=self.paper.identifier, text="Is this ours?")
        search = call("saved-searches/", by="trusted", name="Lunch", query="lunch")["id"]
        call(at + "queues/", search=search)
        self.values["queues:queue"] = review.side_queues.exclude(documents=None).get().pk
        call(at + "samples/", kind="control", size=2)
        call(at + "audits/", auditors=["spare"], relevant=1, not_relevant=1, unread=1)
        call(at + "agreement/samples/", size=2, to=f"reviewer:{self.people['spare'].pk}")
        qrels = SimpleUploadedFile("qrels.txt", b"".join(b"t 0 d%d %d\n" % (n, n % 3 == 0) for n in range(18)))
        call(at + "studies/", encoding="multipart", qrels=qrels, repeats=1, protocols=["cal"], learners=["svm"])
        call("teams/", name="Night shift", members=["spare"])
        call("highlight-lists/", name="Leaks", colour="red", terms="leak")
        call("term-reports/", name="Terms", text="leak")
        call("rule-bases/", name="Rules")
        call("clusterings/", name="Two", k=2)
        call("propagations/", document="d0", fields=["Responsive"], to="duplicates")
        with mock.patch.object(exports, "AT_ONCE", 1):
            job = call("search/exports/", by="trusted", q="lunch", format="csv")["id"]
        self.values |= {"jobs:pk": job, "exports:pk": job, "suggestions:pk": review.field_id}
        rows = SimpleUploadedFile("coded.csv", b"id,Responsive\nd9,yes\n")
        self.values["imports:job"] = call("imports/", encoding="multipart", file=rows)["id"]

    def _produce(self):
        call, paper = self.call, f"documents/{self.paper.identifier}/"
        call("privilege/", terms="solicitor")
        call("privilege/samples/", size=1)
        call(paper + "redactions/prepare/")
        call(paper + "redactions/", find="search", q="seam", reason="Personal data")
        call(paper + "redactions/preview/")
        call("productions/specifications/", name="Agreed")
        call("productions/checks/", query="id:d0", prefix="ACME")
        volume = stage_volume(
            self.matter, query="id:(d0 OR d3)", prefix="ACME", override="A test", actor=None, send=False
        )
        assert run_job(volume.job).error == ""
        volume.refresh_from_db()
        finalise_volume(volume, recipient="Brill LLP", actor=None)
        call("releases/", review=self.review.pk, name="Seed set", guests=["guest"])
        call("clawbacks/", documents=["d3"], reason="Privileged")
        call("clawbacks/1/confirm/", others="withhold", basis=["Attorney-client"])
        Copy.objects.create(document=Document.objects.get(matter=self.matter, identifier="d0"), custodian="bob")
        call("productions/overlays/")

        call("sequestrations/", documents=["d17"], claimant="Brill LLP")
        call("packs/", work=False)

    def fill_every_address(self):
        """What only the test of routes needs: answers about a round, and a released document that has pages."""
        last, first = self.review.rounds.latest("number").number, self.values["comparison:other"]
        for asked in ("fit", "replay", f"comparison/{first}"):
            self.call(f"reviews/{self.review.pk}/rounds/{last}/{asked}/")
        self.call(f"documents/{self.paper.identifier}/redactions/finish/")
        made = self.call("releases/", review=self.review.pk, name="Redacted", guests=["guest"], query="seam")
        release = self.matter.releases.get(number=made["number"])
        assert release.state == "open", release.findings
        self.values["documents:place"] = release.documents.get(number=self.paper.number).place
        with mock.patch.object(log_export, "AT_ONCE", 0):
            self.values["export:pk"] = self.call("privilege-log/export/")["id"]
        self.values["clusters:pk"] = self.matter.clusterings.get().pk
