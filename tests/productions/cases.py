"""A small matter to check and produce from."""

from datetime import UTC, datetime
from hashlib import sha256
from uuid import uuid4

from pyroaring import BitMap

from apps.analytics.analyses import analyze
from apps.coding.decisions import Origin, code_document
from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.productions.privilege.lists import read_lists, save_screen
from apps.search.indexing import update_index


class Case:
    def __init__(self, matter, supervisor):
        self.matter, self.supervisor, self.numbers = matter, supervisor, {}

    def add(self, name, text="", *, under=None, kind="email", native="", read=True, **said):
        """Each is an hour later than the one before. `native` stands for its bytes, which are not stored."""
        date = datetime.fromtimestamp(989_800_000 + 3600 * len(self.numbers), UTC)
        content = Content(kind=kind, identifier=name, text=text, date=date, **{"subject": name, **said})
        file = {"sha256": sha256(native.encode()).hexdigest(), "size": 9} if native else {}
        with writing(self.matter, None) as write:
            self.numbers[name] = write.counters.documents
            add_documents(write, [NewDocument(content, under=under and self[under], **file)])
        if read:
            self.code(name, Responsive=True)

    def code(self, name, level=1, how="read", **values):
        if values.get("Privilege") in ("Withhold", "Redact"):
            values["Basis"] = ["Attorney-client"]
        origin = Origin("viewer", level=level, how=how)
        code_document(self.matter, self[name], values, key=uuid4().hex, origin=origin, actor=self.supervisor)

    def settle(self, *, analysed=True):
        update_index(self.matter, silent)
        if analysed:
            analyze(self.matter, silent, ["threads", "duplicates"])

    def screen(self, terms="solicitor"):
        save_screen(self.matter, read_lists({"terms": terms}, {}).entries, actor=self.supervisor)

    def __getitem__(self, name):
        return Document.objects.get(matter=self.matter, identifier=name)

    def of(self, names=None):
        return BitMap(self.numbers[name] for name in (self.numbers if names is None else names.split()))

    def named(self, numbers):
        return " ".join(name for name, number in self.numbers.items() if number in numbers)
