"""What the pages and the API show of checks and volumes. Coding stays hidden from one who has to code it blind."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from apps.coding.blindness import WITHHELD, blind_to
from apps.documents.numbers import documents_numbered
from apps.documents.pages import drawn_page
from apps.documents.sets import stored_set
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter
from apps.matters.readings import record_reading
from apps.productions.checks.checking import query_of_set
from apps.productions.core.findings import RULES
from apps.productions.core.outgoing import Form
from apps.productions.models import Produced, ProductionCheck, Volume
from apps.productions.volumes.asking import findings_of
from apps.productions.volumes.finding import FORMS
from apps.productions.volumes.records import WRITTEN

TEXT_SHOWN = 20_000
REMARKS = {
    "added": "Added to complete their families",
    "before": "Left out, as another volume has them",
    "released": "Going out again, as more of them may now be seen",
    "logged": "Withheld with their whole families: for the privilege log, with no slip sheet",
    "unread": "Going out though nobody has read them",
}


def access_check(access: Access, pk: int) -> ProductionCheck:
    return get_object_or_404(access.matter.production_checks.defer("causes"), pk=pk)


def access_volume(access: Access, pk: int) -> Volume:
    return get_object_or_404(access.matter.volumes, pk=pk)


def counted(labels: dict[Any, str], digests: dict[str, str | None]) -> list[dict[str, Any]]:
    """Each set that there is, with the search that finds it."""
    return [
        {"name": str(name), "label": label, "count": len(stored_set(digest)), "query": query_of_set(digest)}
        for name, label in labels.items()
        if (digest := digests.get(name))
    ]


def forms_of(volume: Volume) -> list[dict[str, Any]]:
    return counted(FORMS, {form: getattr(volume, f"{form}_id") for form in Form})


def findings_shown(access: Access, asked: ProductionCheck) -> list[dict[str, Any]]:
    blind, shown = blind_to(access.matter, access.user), []
    numbers = {n for kept in asked.findings for number, causes in kept["examples"] for n in (number, *causes)}
    known = {each.number: each for each in documents_numbered(access.matter, list(numbers - set(blind)))}
    for finding, kept in zip(findings_of(asked), asked.findings, strict=True):
        examples = [
            {"document": known[number], "causes": [known[cause] for cause in causes if cause in known]}
            for number, causes in kept["examples"]
            if number in known
        ]
        shown.append(
            {name: getattr(finding, name) for name in ("rule", "title", "sentence", "remedy", "overridable")}
            | {"count": len(finding.documents), "query": query_of_set(kept["documents"]), "examples": examples}
            | {"sources_query": query_of_set(kept["sources"]) if finding.sources else None}
        )
    return shown


def overrides_shown(matter: Matter, subject: str) -> list[dict[str, Any]]:
    titles = {name: rule.title for name, rule in RULES.items()}
    return [
        {
            "reason": each.reason,
            "by": each.created_by and each.created_by.username,
            "at": each.created_at,
            "covers": counted(titles, {rule: cover["documents"] for rule, cover in each.covers.items()}),
        }
        for each in matter.overrides.filter(subject=subject).select_related("created_by")
    ]


def rows_in(volume: Volume, only: str = "") -> QuerySet[Produced]:
    """`only` is a form, or "warnings"."""
    rows = volume.documents.order_by("first")
    if only and only not in (*Form, "warnings"):
        raise Refusal(f"Choose one of {', '.join(Form)} or warnings.")
    return rows.exclude(warning="") if only == "warnings" else rows.filter(form=only) if only else rows


def rows_shown(access: Access, volume: Volume, rows: Iterable[Produced], only: str = "") -> list[dict[str, Any]]:
    blind = blind_to(access.matter, access.user)
    listed = [row for row in rows if not (only and row.number in blind)]
    known = {each.number: each for each in documents_numbered(access.matter, [row.number for row in listed])}
    return [
        {"document": known[row.number], "begin": volume.bates(row.first), "end": volume.bates(row.last)}
        | {name: getattr(row, name) for name in ("first", "pages", "warning")}
        | {"form": None if row.number in blind else row.form}
        | {"label": "" if row.number in blind else FORMS[Form(row.form)], "replaced": bool(row.replaced_as)}
        for row in listed
    ]


def row_at(access: Access, volume: Volume, counter: int) -> Produced:
    """The document that has this page, if that may be looked at."""
    if volume.state not in WRITTEN or volume.first is None or not 0 <= counter - volume.first < volume.pages:
        raise Http404
    row = volume.documents.filter(first__lte=counter).latest("first")
    if row.number in blind_to(access.matter, access.user):
        raise Conflict(WITHHELD)
    if volume.blocked_by:
        raise Conflict(f"The pages of {volume} can no longer be shown: {volume.blocked_by}")
    return row


def page_picture(access: Access, volume: Volume, counter: int) -> HttpResponse:
    """Drawn from the very file that will be handed over."""
    row = row_at(access, volume, counter)
    record_reading(access.matter, access.user, "volume.viewed", volume=volume.name, numbers=[row.number])
    own, first = volume.bates(counter), volume.bates(row.first)
    for name, frame in ((f"{first}.pdf", counter - row.first), (f"{own}.tif", 0), (f"{own}.jpg", 0)):
        for folder in (volume.root / "IMAGES").glob("*"):
            if (folder / name).is_file():
                with (folder / name).open("rb") as file:
                    return drawn_page(file, frame, f"Page {own}")
    raise Conflict(f"The image of {own} is missing from the data folder.")


def produced_text(volume: Volume, row: Produced) -> str | None:
    """The start of the text file that will be handed over."""
    for folder in (volume.root / "TEXT").glob("*"):
        if (path := folder / f"{volume.bates(row.first)}.txt").is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(TEXT_SHOWN)
    return None
