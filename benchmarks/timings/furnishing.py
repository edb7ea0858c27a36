"""Giving a matter whose review is well under way all else that a real one has by then. Amounts follow its size."""

from functools import cache, partial
from typing import Any

from django.db import transaction

from apps.documents.models import Copy, Document, Given
from apps.documents.reach import give
from apps.matters.accounts import create_user
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Role, User
from apps.matters.writes import writing
from apps.queues.models import SideQueue
from apps.queues.reviewing import decide
from apps.workspace.keeping import shelf
from benchmarks.firm_preparing import MATTER, attorney_names, verdict
from benchmarks.firm_site import FirmSite
from benchmarks.judged import topics_of
from benchmarks.site import wait_until
from benchmarks.timings.case import Case
from benchmarks.timings.sites import Kept
from benchmarks.timings.visitor import API, GUEST, PARTNER, REVIEWER

SECOND_REVIEW, OVERRIDE = "Second request", "Only for timing"
LOGGED = "id:spliced-00000000..spliced-00000599"
SAMPLE, PRODUCED, RELEASED = 400, 500, 300


def furnish(kept: Kept, firm: FirmSite) -> None:
    firm.start()
    case = Case(kept, firm.site.url)
    for step in (people, log, searches, coding, samples, audit, agreement, model, loads, privilege, redactions):
        kept.once(step.__name__, partial(step, case))
    kept.once("production", partial(production, case, firm))
    for step in (logging, release, pack, archive):
        kept.once(step.__name__, partial(step, case))


def people(case: Case) -> None:
    set_role(case.matter, create_user(PARTNER, site_admin=True), Role.ADMIN, actor=None)
    set_role(case.matter, create_user(GUEST), Role.GUEST, actor=None)
    give(case.matter, User.objects.get(username=REVIEWER), [each.number for each in (*case.papers, *case.formatted)])
    case.call("invitations/", role="reviewer")
    for shift in range(2):
        case.call("teams/", name=f"Shift {shift + 1}", members=attorney_names(40)[shift::2])


def log(case: Case) -> None:
    """The reading was recorded hundreds to an entry. A real review has at least an entry for each document."""
    for user in User.objects.filter(username__startswith="attorney"):
        numbers = list(Given.objects.filter(matter=case.matter, user=user).values_list("number", flat=True))
        with writing(case.matter, user) as write:
            for identifier in Document.objects.numbered(case.matter, numbers).values_list("identifier", flat=True):
                write.audit("document.viewed", document=identifier, what="document")


def searches(case: Case) -> None:
    inputs, call = case.inputs, case.call
    broad = " OR ".join(inputs.queries.root() for _ in range(12))
    scope = call("saved-searches/", name="Agreed terms", query=broad)["id"]
    for number in range(20):
        last = call("saved-searches/", name=f"Search {number + 1}", query=inputs.query(), families=number % 2 == 0)
    call(case.at + "queues/", search=scope)
    call("reviews/", name=SECOND_REVIEW, request=inputs.passage(), scope=scope)
    call("saved-searches/", name="Nested", query=f'saved:"{last["name"]}" OR saved:"Search 1"')
    call("highlight-lists/", name="Key words", colour="red", terms="\n".join(inputs.queries.root() for _ in range(20)))
    call("term-reports/", name="Their terms", terms=inputs.terms(100), field=case.review.field_id)
    rules = [{"query": term} for term in inputs.terms(20)]
    call("rule-bases/", name="Rules", rules=rules, field=case.review.field_id)
    call("clusterings/", name="Eight", k=8)


def coding(case: Case) -> None:
    bulk_code(case, case.stretch(case.size // 50), Confidentiality="Confidential")
    rows = "".join(f"{identifier},no\n" for identifier in {case.document().identifier for _ in range(300)})
    case.call("imports/", files={"file": ("coded.csv", f"id,Hot\n{rows}".encode())})
    for _ in range(30):
        document = case.document(REVIEWER).identifier
        case.call(case.at + "questions/", by=REVIEWER, document=document, text=case.inputs.words())
    twin = case.call("search/", "GET", q="duplicate:textual", limit=1)["results"][0]["id"]
    case.call(f"documents/{twin}/coding/", values={"Hot": True})
    case.call("propagations/", document=twin, fields=["Hot"], to="duplicates", unlike=True)


def samples(case: Case) -> None:
    """The last is left half read."""
    for kind in ("control", "richness", "elusion"):
        sample = case.call(case.at + "samples/", kind=kind, size=SAMPLE)["id"]
        _read(case, "attorney-2")
        case.call(f"{case.at}samples/{sample}/finish/")
    case.call(case.at + "samples/", kind="search", query=case.inputs.queries.root(), size=SAMPLE // 4)
    _read(case, "attorney-2", share=0.5)


def audit(case: Case) -> None:
    case.call(case.at + "audits/", auditors=["supervisor-2"], relevant=200, not_relevant=200, unread=600)
    _read(case, "supervisor-2")
    case.call(case.at + "audits/1/finish/")


def agreement(case: Case) -> None:
    case.call(case.at + "agreement/samples/", size=SAMPLE)
    _read(case, "supervisor-3")
    case.call(case.at + "agreement/scores/")


def model(case: Case) -> None:
    case.call(case.at + "seeds/", kind="synthetic", text=case.inputs.passage(), relevant=True)
    first, second = case.review.rounds.order_by("number").values_list("number", flat=True)[1:3]
    for asked in ("fit", "replay", f"comparison/{first}"):
        case.call(f"{case.at}rounds/{second}/{asked}/")
    known = (f"spliced-{number:08}" for number in range(2000))
    qrels = "".join(f"t 0 {identifier} {identifier in _relevant(case):d}\n" for identifier in known)
    study: dict[str, Any] = {"listed_only": True, "repeats": 1, "protocols": ["cal"], "learners": ["svm"], "batch": 100}
    case.call(case.at + "studies/", files={"qrels": ("qrels.txt", qrels.encode())}, start=True, **study)


def loads(case: Case) -> None:
    case.send("POST", API + "uploads/", json={"files": [{"path": "a.txt", "size": 3}]}).checked()
    case.call("previews/", files={"files": ("more.csv", b"id,text\nx,words\n")})
    better = ("minutes.txt", case.inputs.passage().encode())
    case.call("replacements/", files={"file": better}, document=case.broken[-1].identifier)


def privilege(case: Case) -> None:
    case.call("privilege/", **screen(case))
    bulk_code(case, "Responsive:yes AND screen:lists AND attorney*", Privilege="Withhold", Basis=["Attorney-client"])
    case.call("privilege/samples/", size=SAMPLE // 4)


def redactions(case: Case) -> None:
    for document in (case.papers[0], *(case.document() for _ in range(5))):
        at = f"documents/{document.identifier}/redactions/"
        case.call(at + "prepare/")
        case.call(at, pages="1", reason="Personal data")
        case.call(at + "finish/")


def production(case: Case, firm: FirmSite) -> None:
    def produce(size: int) -> None:
        query = f"{case.stretch(size)} AND NOT Privilege:*"
        firm.site.run("produce", MATTER, "--query", query, "--prefix", "ACME", "--out", "out", "--override", OVERRIDE)

    produce(PRODUCED // 5)
    clawback(case)
    produce(PRODUCED)  # After the clawback, which would recall it too, so that it can be downloaded.
    case.call("productions/checks/", query=f"Responsive:yes AND {case.stretch(9000)}", prefix="ACME")
    case.call("productions/specifications/", name="Agreed")


def clawback(case: Case) -> None:
    produced = case.call("search/", "GET", q="produced:VOL001", limit=3)["results"]
    case.call("clawbacks/", documents=[produced[0]["id"]], reason="Privileged")
    case.call("clawbacks/1/confirm/", others="withhold", basis=["Attorney-client"])
    Copy.objects.create(document=Document.objects.get(matter=case.matter, identifier=produced[2]["id"]), custodian="bo")
    case.call("productions/overlays/")
    case.call("sequestrations/", documents=[case.document().identifier], claimant="Brill LLP")


def logging(case: Case) -> None:
    """So that even a small matter's privilege log is long enough to be exported by a job."""
    bulk_code(case, LOGGED, Responsive=True, Privilege="Withhold", Basis=["Work product"])


def release(case: Case) -> None:
    paper = case.papers[0].identifier
    case.call(case.at + "decisions/", document=paper, relevant=True)
    query = f"{case.stretch(RELEASED * 10)} OR id:{paper}"
    number = case.call("releases/", review=case.review.pk, name="Seed set", guests=[GUEST], query=query)["number"]
    if case.call(f"releases/{number}/", "GET")["state"] == "blocked":
        case.call(f"releases/{number}/check/", override=OVERRIDE, hold_back=True)


def pack(case: Case) -> None:
    case.call("analyses/")
    case.call("packs/")


def archive(case: Case) -> None:
    """Of another matter, for the pages that list archives."""
    case.call("/api/v1/archives/", matter=create_matter(name="Small", slug="small").slug)
    wait_until(lambda: any(shelf.folder().glob("*.tar")), "an archive")


def screen(case: Case) -> dict[str, str]:
    attorneys = "\n".join(sorted({case.inputs.address() for _ in range(10)}))
    terms = ["privileg*", "attorney w/3 client", "legal advice", "work product", *case.inputs.terms(2)]
    return {"attorneys": attorneys, "firms": "Hale, Marsh & Orr LLP, hmo.example", "terms": "\n".join(terms)}


def bulk_code(case: Case, query: str, **values: object) -> int:
    action: int = case.call("bulk-actions/", q=query, values=values)["id"]
    case.call(f"bulk-actions/{action}/start/")
    return action


def _read(case: Case, name: str, share: float = 1) -> None:
    """The newest side queue, in one transaction."""
    side, user = SideQueue.objects.filter(review=case.review).latest("pk"), User.objects.get(username=name)
    with transaction.atomic():
        for document in Document.objects.numbered(case.matter, side.drawn[: int(len(side.drawn) * share)]):
            relevant = verdict(document.identifier in _relevant(case), case.chance)
            decide(case.review, document, user, relevant=relevant, key=document.identifier, side=side)


@cache
def _relevant(case: Case) -> set[str]:
    return set().union(*(topic.relevant for topic in topics_of(case.spliced)))
