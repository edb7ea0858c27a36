"""The changes that people wait for, and the jobs that they start. Each is taken back where it can be."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.timings.case import Case
from benchmarks.timings.furnishing import LOGGED, SECOND_REVIEW, screen
from benchmarks.timings.results import API, PAGE, Kind, Timing
from benchmarks.timings.visitor import API as API_ROOT
from benchmarks.timings.visitor import PAGES, PARTNER, REVIEWER, Failed


class Watch:
    """Makes calls, and notes their times by name."""

    def __init__(self, case: Case) -> None:
        self.case, self.inputs, self.at = case, case.inputs, case.at
        self.timings: dict[tuple[Kind, str, str], Timing] = {}

    def api(self, name: str, path: str, method: str = "POST", /, *, by: str = PARTNER, **body: Any) -> Any:
        answer = self.case.send(method, API_ROOT + path, by=by, json=body).checked()
        self._note(Kind.WRITE, name, API, answer.ended)
        return answer.json()

    def page(self, name: str, path: str, /, **form: Any) -> None:
        self._note(Kind.WRITE, name, PAGE, self.case.send("POST", PAGES + path, data=form).checked().ended)

    def job(self, name: str, path: str, /, **body: Any) -> Any:
        """From the request to the end of the work."""
        last, start = self.case.last_job(), time.perf_counter()
        answer = self.api(f"starting: {name}", path, **body)
        self.case.wait_for_jobs(after=last)
        self._note(Kind.JOB, name, "", (time.perf_counter() - start) * 1000)
        return answer

    def _note(self, kind: Kind, name: str, interface: str, milliseconds: float) -> None:
        row = "starting a job, the slowest" if name.startswith("starting: ") else name
        self.timings.setdefault((kind, name, interface), Timing(kind, row, name, interface)).times.append(milliseconds)


def reviewing(watch: Watch) -> None:
    """As the review screen calls. `next` follows a decision at once, while that decision's round runs."""
    at, by, held = watch.at, "attorney-3", list[str]()
    for turn in range(21):
        held = watch.api("next documents", at + "next/", by=by, count=5, have=held, html=True)["order"]
        key, document = secrets.token_hex(8), held.pop(0)
        watch.api("a decision", at + "decisions/", by=by, document=document, relevant=False, key=key)
        if turn % 4 == 3:
            watch.api("undoing a decision", at + "undo/", by=by, key=key)
            watch.api("skipping a document", at + "skips/", by=by, document=document)
    watch.case.call(at + "release/", by=by)


def coding(watch: Watch) -> None:
    for _ in range(8):
        path = f"documents/{watch.case.document(REVIEWER).identifier}/coding/"
        watch.api("coding in the viewer", path, by=REVIEWER, values={"Notes": watch.inputs.words()})


def privilege_review(watch: Watch) -> None:
    for _ in range(8):
        served = watch.api("next for privilege review", "privilege/next/", count=3, html=True)["documents"][0]
        call = {"document": served["id"], "stamp": served["stamp"], "privilege": "None"}
        watch.api("a privilege decision", "privilege/decisions/", **call)
    watch.case.call("privilege/release/")


def privilege_screen(watch: Watch) -> None:
    for _ in range(2):
        version = watch.api("saving the privilege screen", "privilege/", **screen(watch.case))["version"]
        watch.page("saving the privilege screen", "privilege/screen/edit/", version=version, **screen(watch.case))
    watch.case.wait_for_jobs(after=watch.case.last_job())


def scopes(watch: Watch) -> None:
    case, names = watch.case, [secrets.token_hex(4) for _ in range(6)]
    at = f"reviews/{case.matter.reviews.get(name=SECOND_REVIEW).pk}/"
    for turn, name in enumerate(names):
        query = f"({watch.inputs.query()}) OR " + " OR ".join(watch.inputs.queries.root() for _ in range(5))
        if turn % 2:
            search = watch.api("saving a search", "saved-searches/", name=name, query=query)["id"]
            watch.api("choosing a scope", at + "scope/", "PUT", search=search, inclusive=turn > 3)
        else:
            watch.page("saving a search", "saved-searches/new/", name=name, query=query)
            search = case.matter.saved_searches.get(name=name).pk
            watch.page("choosing a scope", at + "scope/change/", search=search, inclusive=turn > 3)
    queue = watch.api("serving a search as a queue", at + "queues/", search=search)["id"]
    case.call(f"{at}queues/{queue}/close/")
    case.call(at + "scope/", "PUT", search=case.matter.saved_searches.earliest("pk").pk)
    for search in case.matter.saved_searches.filter(name__in=names).values_list("pk", flat=True):
        case.call(f"saved-searches/{search}/", "DELETE")


def requests(watch: Watch) -> None:
    at = f"reviews/{watch.case.matter.reviews.get(name=SECOND_REVIEW).pk}/"
    watch.api("revising a request", at + "requests/", request=watch.inputs.passage(), change="widening")
    watch.api("closing a review", watch.at + "close/")
    watch.api("reopening a review", watch.at + "reopen/")


def samples(watch: Watch) -> None:
    for kind in ("richness", "elusion"):
        sample = watch.api("drawing a sample of 2,401", watch.at + "samples/", kind=kind, size=2401)["id"]
        watch.case.call(f"{watch.at}samples/{sample}/abandon/", reason="Only for timing")
    audit = watch.api("drawing a blind audit of 3,000", watch.at + "audits/", auditors=["supervisor-4"])["number"]
    watch.case.call(f"{watch.at}audits/{audit}/abandon/", reason="Only for timing")
    again = watch.api("sending 400 to second review", watch.at + "agreement/samples/", size=400)["id"]
    watch.case.call(f"{watch.at}agreement/queues/{again}/close/")


def redacting(watch: Watch) -> None:
    at = f"documents/{watch.case.document().identifier}/redactions/"
    watch.job("imaging a message to redact it", at + "prepare/")
    for place in range(5):
        box = {"kind": "box", "part": 1, "area": [0.1, 0.1 * place, 0.5, 0.1 * place + 0.05]}
        made = watch.api("redacting", at, marks=[box], reason="Personal data")
    watch.case.call(at + "remove/", ids=[each["id"] for each in made["redactions"]])


def previews(watch: Watch) -> None:
    rules = f"rule-bases/{watch.case.matter.rule_bases.earliest('pk').pk}/"
    for _ in range(3):
        watch.api("previewing text preparation", "preparation/preview/", document=watch.case.document().identifier)
    watch.job("counting a base of 20 rules", rules + "count/")


def term_report(watch: Watch) -> None:
    watch.job("a report on 50 search terms", "term-reports/", terms=watch.inputs.terms(50))


def export(watch: Watch) -> None:
    watch.job("exporting 5,000 results", "search/exports/", q=watch.case.stretch(5000), format="csv")
    watch.job("exporting some 500 entries of the privilege log", "privilege-log/export/", query=LOGGED)


def bulk_coding(watch: Watch) -> None:
    case, last = watch.case, watch.case.last_job()
    action = watch.api("previewing bulk coding", "bulk-actions/", q=case.stretch(2000), values={"Hot": True})["id"]
    case.wait_for_jobs(after=last)
    watch.job("bulk coding 2,000 documents", f"bulk-actions/{action}/start/")
    watch.job("undoing that", f"bulk-actions/{action}/undo/")


def production_check(watch: Watch) -> None:
    query = f"{watch.case.stretch(500)} AND NOT Privilege:*"
    asked = watch.job("checking a production of 500", "productions/checks/", query=query, prefix="ACME")
    watch.case.call(f"productions/checks/{asked['id']}/", "DELETE")


def model_jobs(watch: Watch) -> None:
    watch.job("scoring every decision out of fold", watch.at + "agreement/scores/")
    watch.job("replaying a round", f"{watch.at}rounds/{watch.case.review.rounds.latest('number').number}/replay/")


def clustering(watch: Watch) -> None:
    made = watch.job("a further clustering", "clusterings/", name=secrets.token_hex(4), k=10)
    watch.case.call(f"clusterings/{made['id']}/", "DELETE")


def pack(watch: Watch) -> None:
    watch.job("a disclosure pack", "packs/")


SCENES: list[Callable[[Watch], None]] = [reviewing, coding, privilege_review, privilege_screen, scopes, requests]
SCENES += [samples, redacting, previews, term_report, export, bulk_coding, production_check, model_jobs]
SCENES += [clustering, pack]


def time_writes(case: Case, only: re.Pattern[str], seed: int) -> Iterator[Timing]:
    for scene in SCENES:
        whole, watch = Timing(Kind.WRITE, scene.__name__, scene.__name__), Watch(case)
        if not only.search(whole.label):
            continue
        case.draw_afresh(f"{seed} {whole.label}")
        try:
            scene(watch)
        except Failed as failure:
            whole.fault = str(failure)
            yield whole
        yield from watch.timings.values()
