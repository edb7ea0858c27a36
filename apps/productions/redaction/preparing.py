"""The two jobs that someone at the screen waits for: a document's pages and words, and the preview of its copy."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

from apps.documents.models import Document
from apps.documents.natives import stored_bytes_or_path
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.core.imaging.pages import page_count
from apps.productions.core.imaging.pool import Pool
from apps.productions.core.imaging.source import Unimageable
from apps.productions.core.redaction import surveying
from apps.productions.core.redaction.copies import Order, kept_copy, render
from apps.productions.core.redaction.marks import Item, Layout
from apps.productions.imaging.images import image_of, image_path
from apps.productions.models import Markup
from apps.productions.redaction.rendering import order_for
from apps.productions.redaction.workings import (
    PREPARE,
    PREVIEW,
    document_folder,
    is_prepared,
    markup_of,
    source_folder,
    write_layout,
)

T = TypeVar("T")

VALUES_ONLY = (
    "The copy has these values only: no formulas, formatting, comments, charts or pictures. "
    "A total or other result keeps its value, and can give away a redacted cell that it was computed from: "
    "redact it too."
)
NOT_BY_CELL = "This spreadsheet's cells cannot be read as a workbook's, so it is redacted and produced as pages."


def call_for(kind: str, document: Document, *, actor: User | None) -> Job | None:
    """The job to wait for, which is begun if need be. None if its work is done already."""
    if is_ready(kind, document):
        return None
    with writing(document.matter, actor) as write:
        markup = _markup(document)
        if not (markup.job and markup.job.is_active):
            title = f"{'Prepare' if kind == PREPARE else 'Preview'} the redaction of {document.identifier}"
            markup.job = create_job(write, kind, title=title, arguments={"document": document.number})
            markup.save(update_fields=["job"])
    return markup.job


def is_ready(kind: str, document: Document) -> bool:
    if kind == PREVIEW:
        return preview_folder(order := order_for(document)).exists() and order.path.exists()
    markup = markup_of(document)
    return markup is not None and is_prepared(document, markup)


def run_job(job: Job, progress: Progress) -> None:
    document = Document.objects.numbered(job.matter, [job.arguments["document"]]).get()
    if document.state not in (Document.State.LIVE, Document.State.SET_ASIDE):
        raise Refusal("That document is no longer open to review.")
    (prepare if job.kind == PREPARE else make_preview)(document, progress)


def prepare(document: Document, progress: Progress = silent) -> None:
    """Freezes its image, or reads its cells. Redactions made on an earlier revision stay stale."""
    matter, markup, revision = document.matter, markup_of(document), document.revised or 0
    if markup and is_prepared(document, markup):
        return
    # Only what is derived was lost, if the redactions are of this revision. They must get the same pages again.
    same = markup if markup and markup.count and markup.prepared_for == revision else None
    with _pool(document, "redacted") as pool, _building(document) as scratch:
        layout, source = None, document.sha256
        if document.kind == "spreadsheet" and document.size is not None and not (same and not same.by_cell):
            progress("Reading the cells", 0)
            layout = pool.run(surveying.survey_workbook, stored_bytes_or_path(matter, source))
        if layout:
            layout.notes.insert(0, VALUES_ONLY)
        else:
            source, layout = _survey_pages(document, same.source if same else "", pool, scratch, progress)
        write_layout(scratch, layout)
        _publish(scratch, source_folder(matter, document.number, source))
    with writing(matter, None) as write:
        markup = _markup(document)
        if markup.prepared_for <= revision and (markup.source, markup.prepared_for) != (source, revision):
            write.audit("redaction.prepared", document=document.identifier, source=source)
            markup.source, markup.by_cell, markup.prepared_for = source, layout.by_cell, revision
            markup.save(update_fields=["source", "by_cell", "prepared_for"])


def make_preview(document: Document, progress: Progress = silent) -> None:
    order = order_for(document)
    progress("Writing the copy" if order.by_cell else "Burning the redactions in, and reading the pages by OCR", 0)
    with _pool(document, "previewed") as pool, _building(document) as scratch:
        copy = kept_copy(order) or pool.run(render, order)
        (pdf := scratch / "copy.pdf").write_bytes(copy.pdf)
        pages = 0 if copy.workbook else copy.page_count
        list(_each_page(pool, partial(surveying.draw_page, pdf, scratch), pages, "Drawing the pages", progress))
        pdf.unlink()
        for earlier in order.folder.glob("preview-*"):
            shutil.rmtree(earlier, ignore_errors=True)
        _publish(scratch, preview_folder(order))


def preview_folder(order: Order) -> Path:
    return order.folder / f"preview-{order.key}"


def _survey_pages(document: Document, frozen: str, pool: Pool, folder: Path, progress: Progress) -> tuple[str, Layout]:
    progress("Making the pages", 0)
    layout = Layout(False, [], [], notes=[NOT_BY_CELL] * (document.kind == "spreadsheet"))
    if frozen:
        if not (pdf := image_path(document.matter, frozen)).exists():
            raise Refusal("The pages on which it was redacted are missing from the data folder. Restore them.")
        pages = pool.run(page_count, pdf.read_bytes())
    else:
        image = image_of(document, zone=ZoneInfo(document.matter.time_zone))
        frozen, pdf, pages = image.sha256, image.path, image.page_count
        layout.notes += image.warnings
    in_header = not document.is_file or document.size is None
    surveys = _each_page(pool, partial(surveying.survey_page, pdf, folder), pages, "Finding the words", progress)
    for part, survey in enumerate(surveys, 1):
        in_header = in_header and survey.is_typeset
        if in_header and survey.rule is not None:  # A long list of recipients can run over several pages.
            layout.header, in_header = len(layout.items) + sum(word.top < survey.rule for word in survey.words), False
        layout.sizes.append(survey.size)
        layout.items += [Item(part, word.text, tuple(round(edge, 5) for edge in word[1:5])) for word in survey.words]
    return frozen, layout


def _each_page(pool: Pool, work: Callable[[int], T], pages: int, stage: str, progress: Progress) -> Iterator[T]:
    for done, result in enumerate(pool.map(work, range(1, pages + 1)), 1):
        if isinstance(result, Unimageable):
            raise result
        progress(stage, done, pages)
        yield result


def _markup(document: Document) -> Markup:
    return Markup.objects.get_or_create(document=document, matter=document.matter, number=document.number)[0]


@contextmanager
def _pool(document: Document, deed: str) -> Iterator[Pool]:
    try:
        with Pool(1) as pool:
            yield pool
    except Unimageable as error:
        raise Refusal(f"{document.identifier} cannot be {deed}. {error}") from error


@contextmanager
def _building(document: Document) -> Iterator[Path]:
    (folder := document_folder(document.matter, document.number)).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="partial", dir=folder) as scratch:
        yield Path(scratch)


def _publish(scratch: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    scratch.rename(folder)
