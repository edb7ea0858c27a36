from datetime import UTC, datetime
from itertools import count

import pytest

from apps.coding.decisions import Origin, code_document
from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.indexing import update_index

API = "/api/v1/matters/acme/"
SENT = datetime(2021, 3, 4, 15, 30, tzinfo=UTC)
MAIL = {
    "header": {"sender": "Doe, Jane Q. <jd@acme.com>", "to": "Al Fry <al@acme.com>", "subject": "=SECRETSUBJECT"},
    "file": {"kind": "spreadsheet", "name": "SECRETNAME.xlsx", "parent": 0},
    "quoted": {"text": "fyi\n-----Original Message-----\nFrom: Doe, Jane\nSent: Monday\n\nSECRETBODY"},
    "firm": {"sender": "al@acme.com", "to": "pat@mail.halemarsh.com", "cc": "Kim Wu <kw@acme.com>"},
    "converted": {"sender": "x1@acme.com", "metadata": {"X-From": "Jane Doe"}},
    "term": {"text": "This is privileged."},
    "claimed": {"text": "the merger plan"},
    "plain": {"text": "Jane had lunch with Bob Doe"},
    "stray": {"text": "privileged, but not responsive"},
}


class Case:
    """Nine documents, of which all but "file" and "stray" are coded responsive."""

    def __init__(self, matter, supervisor, api_as):
        self.matter, self.supervisor, self.api_as, self.keys = matter, supervisor, api_as, count()
        self.sam = api_as(supervisor)

    def add(self, documents, index=True):
        new = []
        for name, given in documents.items():
            said = {"kind": "email", "date": SENT, **given}
            parent = said.pop("parent", None)
            new.append(NewDocument(Content(identifier=name, **said), parent))
        with writing(self.matter, None) as write:
            add_documents(write, new)
        if index:
            update_index(self.matter, silent)

    def __getitem__(self, name):
        return Document.objects.select_related("matter").get(matter=self.matter, identifier=name)

    def names(self, numbers):
        return set(Document.objects.numbered(self.matter, list(numbers)).values_list("identifier", flat=True))

    def code(self, name, values, user=None, **origin):
        key, origin = str(next(self.keys)), Origin("viewer", **origin)
        code_document(self.matter, self[name], values, key=key, origin=origin, actor=user or self.supervisor)

    def post(self, path, status, client=None, **body):
        answer = (client or self.sam).post(API + path, body, format="json")
        assert answer.status_code == status, answer.content
        return answer.json() if answer.get("Content-Type") == "application/json" else answer

    def get(self, path):
        answer = self.sam.get(API + path)
        assert answer.status_code == 200, answer.content
        return answer.json()

    def next(self, client=None, **body):
        return {each["id"]: each for each in self.post("privilege/next/", 200, client, **body)["documents"]}

    def decide(self, served, privilege, status=201, client=None, **body):
        if privilege != "None":
            body.setdefault("values", {"Basis": ["Attorney-client"]})
        said = {"document": served["id"], "stamp": served["stamp"], "privilege": privilege}
        return self.post("privilege/decisions/", status, client, **said, **body)


@pytest.fixture
def case(matter, supervisor, api_as):
    case = Case(matter, supervisor, api_as)
    case.add(MAIL)
    for name in MAIL.keys() - {"file", "stray"}:
        case.code(name, {"Responsive": True})
    case.post("privilege/", 200, attorneys="Jane Doe", firms="Hale & Marsh LLP, halemarsh.com", terms="privileg*")
    case.code("claimed", {"Privilege": "Withhold", "Basis": ["Work product"]})
    return case
