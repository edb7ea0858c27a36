"""The part of a load that only a production's rows need: text from their files, pages, parents and overlays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import F

from apps.documents.adding import NewDocument
from apps.documents.bulk import insert_rows, rows_having
from apps.documents.core.content import Content, storable
from apps.documents.models import Document, Page
from apps.ingest import overlays
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.crew import Crew
from apps.ingest.core.families import Family
from apps.ingest.core.isolation import Isolator
from apps.ingest.core.items import Item
from apps.ingest.core.loadfiles import completing
from apps.ingest.core.loadfiles.produced import Produced
from apps.ingest.core.pieces import pieces_of
from apps.ingest.models import Load, Problem
from apps.matters.writes import Write

TAKEN = "The id {!r} belongs to a different document already. To change that document, load the table as an overlay."


@dataclass(slots=True)
class Entry:
    item: Item
    produced: Produced
    content: Content
    document: Document | None = None  # The one that it overlays.
    parent: Document | None = None  # If the matter has it already.


@dataclass
class Extras:
    """What a batch's commit does besides adding its documents."""

    load: Load
    entries: list[Entry]
    pages: list[tuple[int, int, str, str, int]] = field(default_factory=list)

    def join(self, first: int, documents: list[NewDocument], natives: list[Blob], problems: list[Problem]) -> None:
        """Once it is known which rows become `documents`, whose primary keys start at `first`."""
        places = {id(new.content): index for index, new in enumerate(documents)}
        named: dict[str, int] = {}
        for entry in self.entries:
            if (index := places.get(id(entry.content))) is not None:
                key, parent, new = first + index, entry.produced.parent, documents[index]
                new.parent, new.under = named.get(parent), entry.parent
                named[entry.content.identifier] = index
                warnings = []
                if parent and new.parent is None and new.under is None:
                    warnings.append(f"Its parent {parent[:255]} is not in the table or the matter, so it has none.")
            elif entry.document:
                key, warnings = entry.document.pk, [entry.item.warning]
                natives += entry.produced.blobs()
            else:
                continue
            for reason in map(storable, filter(None, warnings)):
                kind, source = Problem.Kind.WARNING, entry.item.source
                problems.append(Problem(load=self.load, kind=kind, source=source, reason=reason, document_id=key))
            for position, page in enumerate(entry.produced.pages):
                self.pages.append((key, position, page.key, page.blob.sha256, page.frame))
                natives.append(page.blob)

    def write(self, write: Write) -> None:
        for entry in self.entries:
            if entry.document:
                overlays.apply(write, entry.document, entry.content, entry.item, entry.produced, entry.parent)
        # Of two rows that overlay one document, the later gives its pages.
        starts = {key: at for at, (key, position, *_) in enumerate(self.pages) if position == 0}
        pages = [page for at, page in enumerate(self.pages) if at >= starts[page[0]]]
        insert_rows(Page, ("document_id", "position", "key", "sha256", "frame"), pages)


class Productions:
    def __init__(self, load: Load, crew: Crew, waiting: Callable[[], None]) -> None:
        self.load, self.crew, self.waiting = load, crew, waiting
        self.overlay = load.job.arguments.get("overlay", False)
        self._documents = Document.objects.filter(matter=load.matter)
        self._isolator = Isolator()
        self._spent: list[Blob] = []
        if self.overlay:
            load.problems.filter(kind=Problem.Kind.WARNING).delete()  # If it is resuming, they will be found again.

    def close(self) -> None:
        self._isolator.close()

    def complete(self, batch: list[Item], unknown: Callable[[list[Item]], list[Item]]) -> tuple[list[Item], Extras]:
        """The items to commit. Call it for a batch only when the last is committed."""
        for blob in self._spent:
            blob.discard()
        self._spent, entries, items = [], [], []
        for item in batch:
            if item.produced and item.family and not item.rejection:
                entries.append(Entry(item, item.produced, item.family.members[0].content))
                self._spent += item.produced.blobs()
            if item.produced and not item.family:
                reason, kind = storable(" ".join(item.produced.warnings)), Problem.Kind.WARNING
                self.load.problems.get_or_create(kind=kind, source=storable(item.source), reason=reason)
            else:
                items.append(item)
        if entries:
            entries = self._overlaying(entries) if self.overlay else self._new(entries, unknown)
            parents = self._named(entry.produced.parent for entry in entries)
            for entry in entries:
                entry.parent = parents.get(entry.produced.parent)
            self._read(entries)
        return items, Extras(self.load, entries)

    def _new(self, entries: list[Entry], unknown: Callable[[list[Item]], list[Item]]) -> list[Entry]:
        """Those that the matter lacks. The files of the others are not read again."""
        for entry in entries:
            # A document has its native's hash, so such a row is known again as a file is: by its copy's key.
            if (native := entry.produced.native) and native.blob:
                item = entry.item
                item.file, item.place, item.sha256 = native, f"{item.place}:{item.sha256}", native.blob.sha256
        unloaded = set(map(id, unknown([entry.item for entry in entries])))
        identifiers = {entry.content.identifier for entry in entries} - {""}
        taken = {identifier for (identifier,) in rows_having(self._documents, "identifier", identifiers)}
        new = []
        for entry in entries:
            identifier = entry.content.identifier
            if id(entry.item) in unloaded and identifier not in taken:
                new.append(entry)
                taken.update(filter(None, [identifier]))
            elif id(entry.item) in unloaded and entry.item.file:
                entry.item.rejection = TAKEN.format(identifier)
        return new

    def _overlaying(self, entries: list[Entry]) -> list[Entry]:
        documents = self._named(entry.content.identifier for entry in entries)
        contents: dict[int, Content] = {}
        for entry in entries:
            identifier = entry.content.identifier
            if document := documents.get(identifier):
                assert entry.item.family is not None
                content = overlays.merged(document, contents.get(document.pk), entry.content, entry.produced)
                entry.content = entry.item.family.members[0].content = contents[document.pk] = content
                entry.document, entry.produced.overlays = document, True
            else:
                entry.item.rejection = f"No document has the id {identifier!r}." if identifier else "It has no id."
        return [entry for entry in entries if entry.document]

    def _named(self, names: Iterable[str]) -> dict[str, Document]:
        """By id, or else by first Bates number."""
        wanted = set(names) - {""}
        keys = dict(rows_having(self._documents, "identifier", wanted, "pk"))
        keys |= {name: self._by_bates[name] for name in wanted - keys.keys() if name in self._by_bates}
        documents = (Document.objects.select_related("text") if self.overlay else Document.objects).in_bulk(
            keys.values()
        )
        return {name: documents[key] for name, key in keys.items()}

    @cached_property
    def _by_bates(self) -> dict[str, int]:
        """Bates numbers have no index, so they are read once, and only if some name is no id."""
        documents = Document.objects.of(self.load.matter).exclude(bates_begin="").exclude(bates_begin=F("identifier"))
        return dict(documents.values_list("bates_begin", "pk").iterator())

    def _read(self, entries: list[Entry]) -> None:
        blobs = {blob.sha256: blob for entry in entries for blob in completing.to_count(entry.produced)}
        counts = self._isolator.run(completing.count_pages, list(blobs.values())) if blobs else ()
        counted = dict(zip(blobs, counts, strict=True))
        for entry in entries:
            completing.set_pages(entry.content, entry.produced, counted)
            if not entry.document or entry.produced.blobs():
                completing.describe(entry.content, entry.produced)

        wanting = [entry for entry in entries if completing.wants_native(entry.content)]
        natives = [(entry, entry.produced.native) for entry in wanting if entry.produced.native]
        for (entry, _), family in zip(natives, self._families([file for _, file in natives]), strict=True):
            completing.take_native(entry.item, entry.produced, family)

        scanned = [entry for entry in _textless(entries) if entry.produced.pages]
        files = {file.blob.sha256: file for entry in scanned for _, file, _ in entry.produced.images if file.blob}
        read = {
            sha: family.members[0].content
            for sha, family in zip(files, self._families(list(files.values())), strict=True)
        }
        for entry in scanned:
            completing.take_images(entry.content, entry.produced, read)

        for entry in entries:
            if entry.document:
                overlays.foresee(entry.document, entry.produced, entry.parent)
            completing.conclude(entry.item, entry.content, entry.produced, new=not entry.document)

    def _families(self, files: list[File]) -> list[Family]:
        pieces = pieces_of(files)
        self.crew.add(pieces)

        def done() -> bool:
            return all(piece.done for piece in pieces)

        while not done():
            self.crew.wait(done)
            self.waiting()
        return [family for piece in pieces for family in piece.families]


def _textless(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.content.text.strip()]
