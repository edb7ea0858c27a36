"""The Model tab's tables, as spreadsheets. Scores are in points."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase

from apps.documents.spreadsheets import Rows, check_format, table_response
from apps.matters.access import Access
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.reports.model.models import Inquiry
from apps.reports.model.terms import Data

Sheets = dict[str, Rows]

TERM = {"word": "Term", "kind": "Kind", "term": "Stored as"}
DOCUMENT = {"document": "Document", "title": "Title"}
MEASURES = {"auc": "Pairs in the right order (AUC)", "recall": "Recall", "precision": "Precision", "f1": "F1"}


def download(access: Access, review: Review, name: str, sheets: Sheets, format: str) -> HttpResponseBase:
    check_format(format)
    with writing(review.matter, access.user) as write:
        write.audit("model.downloaded", review=review.pk, table=name, format=format)
    return table_response(f"{review.file_name}-{name}", sheets, format)


def round_sheets(review: Review) -> Sheets:
    columns = {"number": "Round", "finished_at": "Finished", "settings__learner": "Learner", "trained_on": "Decisions"}
    columns |= {"ledger_position": "Ledger position", "documents": "Documents", "request_version": "Request version"}
    columns |= {
        "scope_version": "Scope version",
        "features_version": "Features version",
        "head_digest": "Head's digest",
    }

    def rows() -> Iterator[Any]:
        yield list(columns.values())
        yield from review.rounds.order_by("number").values_list(*columns).iterator()

    return {"Rounds": rows()}


def term_sheets(terms: Data | None) -> Sheets:
    rows = terms["raising"] + terms["lowering"] if terms else []
    return {"Strongest terms": _table(rows, **TERM, points="Points for one occurrence")}


def explanation_sheets(explanation: Data) -> Sheets:
    total = {"word": f"Score in round {explanation['round']}", "kind": "", "term": "", "points": explanation["score"]}
    examples = [each | {"words": ", ".join(each["words"])} for each in explanation["examples"]]
    return {
        "Contributions": _table([*(explanation["contributions"] or []), total], **TERM, points="Points"),
        "Nearest examples": _table(
            examples, **DOCUMENT, relevant="Coded relevant", similarity="Similarity", words="Words in common"
        ),
    }


def answer_sheets(kind: str, answer: Data) -> Sheets:
    verdicts = [each | {"reasons": " ".join(each["reasons"])} for each in answer["replays"]]
    digests = {"recorded_digest": "Recorded digest", "digest": "Digest of the replay"}
    replays = _table(verdicts, round="Round", same="Same head", **digests, features="Features", reasons="Why not")
    if kind == Inquiry.Kind.REPLAY:
        sheets = {
            "Head": _table(answer["head"], rank="Rank", **DOCUMENT, score="Score"),
            **term_sheets(answer["terms"]),
        }
    elif kind == Inquiry.Kind.FIT:
        rows = [[label, answer["training"][name], answer["cross_validated"][name]] for name, label in MEASURES.items()]
        sheets = {"Fit": [["Measure", "Training", "Cross-validated"], *rows]}
    else:
        sheets = _comparison_sheets(answer)
    return sheets | {"Replays": replays}


def _comparison_sheets(answer: Data) -> Sheets:
    ranking, terms = answer["ranking"], answer["terms"] or {"risers": [], "fallers": []}
    first, second = (f"in round {each['round']}" for each in answer["replays"])
    figures = {"documents": "Documents compared", "correlation": "Rank correlation"}
    figures |= {"rose": "Rose past 50", "fell": "Fell past 50"}
    return {
        "Ranking": [
            ["Figure", "Value"],
            *([label, ranking[name]] for name, label in figures.items()),
            *([f"In the top {each['top']} of both", each["shared"]] for each in ranking["shared"]),
        ],
        "Documents": _table(
            ranking["risers"] + ranking["fallers"], **DOCUMENT, first=f"Rank {first}", second=f"Rank {second}"
        ),
        "Terms": _table(terms["risers"] + terms["fallers"], **TERM, first=f"Points {first}", second=f"Points {second}"),
    }


def _table(rows: list[Data], **headings: str) -> Rows:
    return [list(headings.values()), *([row[name] for name in headings] for row in rows)]
