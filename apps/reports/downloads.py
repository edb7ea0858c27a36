"""The numbers of each chart, as a spreadsheet. Shares are fractions, and nothing is rounded."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase

from apps.analytics.topics.reading import NOT_ANALYSED
from apps.analytics.topics.report import topic_check
from apps.analytics.topics.tables import sheets_of
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.reports.dashboard import dashboard_of
from apps.reports.missed import Calculation

Data = dict[str, Any]
Table = list[list[Any]]

ENDS = ("low", "estimate", "high")
MEASURES = ("documents", "hours", "cost")
EFFORT = [f"{measure.capitalize()}, {end}" for measure in MEASURES for end in ENDS]
PLAIN = ("sentence", "closed_at", "documents", "read", "found", "draws", "hits", "target", "confidence")
PRICES = ("per_hour", "hourly_rate", "currency")


def download_dashboard(review: Review, table: str, format: str, actor: User) -> HttpResponseBase:
    """One of TABLES, or "all"."""
    check_format(format)
    if table not in (*TABLES, "all"):
        raise Refusal(f"There is no table named {table!r}. There are: {', '.join(TABLES)}, all.")
    data = dashboard_of(review)
    sheets = {name.capitalize(): rows(data) for name, rows in TABLES.items() if table in (name, "all")}
    with writing(review.matter, actor) as write:
        write.audit("dashboard.downloaded", review=review.pk, table=table, format=format)
    return table_response(f"{review.file_name}-{table}", sheets, format)


def download_missed(review: Review, calculation: Calculation, format: str, reader: User) -> HttpResponseBase:
    heading = ["Found", "Confidence", "Recall", "Greatest prevalence of an unseen topic", "Missed documents"]
    heading += ["Chance that it is among the missed", "Chance that it is unseen and among the missed", "Caveat"]
    rows = [
        [calculation.found, calculation.confidence, *vars(row).values(), calculation.caveat]
        for row in calculation.by_recall
    ]
    sheets: dict[str, Table] = {"By recall": [heading, *rows]}
    if format == "xlsx" and (check := topic_check(review, reader)):
        sheets |= sheets_of(check)
    return table_response(f"{review.file_name}-missed", sheets, format)


def download_topic_check(review: Review, format: str, reader: User) -> HttpResponseBase:
    check_format(format)
    if not (check := topic_check(review, reader)):
        raise Conflict(NOT_ANALYSED)
    return table_response(f"{review.file_name}-topics", sheets_of(check), format)


def _ends(figure: Data | None) -> list[float | None]:
    return [figure[end] if figure else None for end in ENDS]


def _effort(effort: Data) -> list[float | None]:
    return [end for measure in MEASURES for end in _ends(effort[measure])]


def _columns(rows: list[Data], **headings: str) -> Table:
    return [list(headings.values()), *([row[name] for name in headings] for row in rows)]


def _summary(data: Data) -> Table:
    return [
        ["Figure", "Value", "Low", "High"],
        *([name, data[name]] for name in (*PLAIN, *PRICES)),
        ["recall", data["estimate"], data["bound"]],
        *(
            [name, data[name]["estimate"], data[name]["low"], data[name]["high"]]
            for name in ("relevant", "left", "richness")
            if data[name]
        ),
    ]


def _recall(data: Data) -> Table:
    rows = [row | {name: data[name] for name in ("target", "confidence")} for row in data["recall"]]
    ends = {"low": "Recall at least", "estimate": "Best estimate", "high": "Recall at most"}
    return _columns(rows, read="Read", **ends, target="Target", confidence="Confidence of each end")


def _forecast(data: Data) -> Table:
    goals = {"to_target": "Recall is at the target", "to_certify": "The target is certified"}
    efforts = ((goal, (data["forecast"] or {}).get(name)) for name, goal in goals.items())
    return [["Until", *EFFORT], *([goal, *_effort(effort)] for goal, effort in efforts if effort)]


def _points(data: Data) -> Table:
    points = data["forecast"]["points"] if data["forecast"] else []
    return [["Recall, from one point less", *EFFORT], *([point["recall"], *_effort(point)] for point in points)]


TABLES: dict[str, Callable[[Data], Table]] = {
    "summary": _summary,
    "recall": _recall,
    "forecast": _forecast,
    "points": _points,
    "precision": lambda data: _columns(
        data["batches"], first="First", last="Last", relevant="Relevant", precision="Precision"
    ),
    "scores": lambda data: _columns(
        data["scores"],
        low="Score from",
        high="Up to",
        unread="Unread",
        relevant="Relevant",
        not_relevant="Not relevant",
    ),
    "gain": lambda data: [["Read", "Found"], *data["gain"]],
    "pace": lambda data: _columns(
        data["reviewers"], reviewer="Reviewer", decisions="Decisions", per_hour="An hour", last_decision="Last decision"
    ),
}
