"""From what was collected to what was read, again from a pack."""

from collections import Counter

from pyroaring import BitMap

from apps.reports.core.pack.sheets import MOST_DOCUMENTS
from apps.reports.core.pack.tables import COLLECTION, EXCEPTIONS, WITHDRAWN, Pack, Review, about, within
from apps.reports.core.pack.working import Working

# Each file or row that a load reads is counted under exactly one of these.
BECAME_DOCUMENTS = ("readable", "unreadable", "system files")
BECAME_NONE = ("duplicates", "loaded before", "overlay rows", "rejected")
SET_ASIDE = "set aside"


def for_review(pack: Pack) -> BitMap:
    if (issued := pack.matter[0].documents) > MOST_DOCUMENTS:
        raise ValueError(f"it has over {MOST_DOCUMENTS:,} documents")
    return BitMap(range(issued)) - pack.group(COLLECTION, WITHDRAWN) - pack.group(COLLECTION, SET_ASIDE)


def work_collection(working: Working) -> None:
    pack, totals = working.pack, Counter[str]()
    loads = list(dict.fromkeys(row.subject for row in pack.counts if row.subject.startswith("load ")))
    for load in loads:
        counts = pack.counts_of(load)
        working.check_count(load, "files", counts["files"], sum(counts[n] for n in (*BECAME_DOCUMENTS, *BECAME_NONE)))
        totals.update(counts)
    issued, live = pack.matter[0].documents, for_review(pack)
    loaded = sum(totals[name] for name in (*BECAME_DOCUMENTS, "attachments"))
    figures = {name: totals[name] for name in ("files", *BECAME_DOCUMENTS, *BECAME_NONE, "attachments")}
    figures |= {name: len(pack.group(COLLECTION, name)) for name in (WITHDRAWN, SET_ASIDE)}
    figures |= {"loads": len(loads), "otherwise added": issued - loaded, "documents": issued, "for review": len(live)}
    working.put(COLLECTION, figures)
    working.check_count(COLLECTION, "for review", issued - figures[WITHDRAWN] - figures[SET_ASIDE], len(live))
    unreadable = {row.name: len(row.documents) for row in about(pack.groups, EXCEPTIONS)}
    working.put(EXCEPTIONS, {**unreadable, "all": sum(unreadable.values())})


def work_review(working: Working, review: Review) -> None:
    pack, subject, scope = working.pack, review.subject, review.scope
    ledger, position, live = working.ledger(subject), pack.matter[0].ledger_position, for_review(pack)
    # Read as the certificate has it, so that the two agree.
    evidence = ledger.evidence(position, review.request_version, len(ledger.vouchings))
    yes = ledger.judged(position, review.request_version, 0).yes
    for name, found in {"yes": yes, "read": evidence.coded, "relevant": evidence.relevant}.items():
        working.check_set(subject, name, getattr(review, name), found, ledger, position)
    if not scope <= live:
        working.faults.append(f"The scope of {subject} has documents that are not for review.")
    unread = scope - review.read
    cuts = within(pack.cuts, review)[-1:]
    figures = {
        "culled": len(live - scope),
        "in scope": len(scope),
        "read": len(scope & review.read),
        "relevant": len(scope & review.relevant),
        "not relevant": len((scope & review.read) - review.relevant),
        "unread": len(unread),
        "unread and coded yes": len(unread & review.yes),
        "unread and accepted": sum(len((unread - review.yes) & cut.accepted) for cut in cuts),
        "unread and unopenable": len(unread & review.unopenable),
        "decisions": len(ledger.made),
        "readers": len({each.author for each in ledger.made if each.how == "read"}),
    }
    working.put(subject, figures)
    for version in about(pack.scopes, subject):
        working.put(f"{subject}/scope {version.version}", {"culled": version.collected - version.size})
    if len(certificates := within(pack.certificates, review)) > 1:
        working.put(subject, {"chance of some wrong bound": min(sum(1 - c.confidence for c in certificates), 1)})
