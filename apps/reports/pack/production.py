"""Volumes, privilege, overrides, clawbacks and releases as a pack has them: sets of numbers, and counts."""

from collections import Counter
from collections.abc import Collection

from pyroaring import BitMap

from apps.documents.sets import stored_set
from apps.productions.clawback.records import sequestered
from apps.productions.core.outgoing import Form
from apps.productions.core.screen_entries import Kind
from apps.productions.models import Clawed, Dispute, Produced, Release
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.screen import screen_state
from apps.productions.volumes.records import FINAL, standing_forms
from apps.reports.core.pack import production as names
from apps.reports.core.pack import tables
from apps.reports.core.pack.funnel import for_review
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import ABANDONED, FINISHED, PRODUCTION, UNFINISHED, Documents
from apps.reports.pack.draft import Draft
from apps.reports.pack.reviews import coded_yes
from apps.reports.pack.samples import ABANDONING


def add_production(draft: Draft, hidden_fields: Collection[int]) -> None:
    matter, pack = draft.matter, draft.pack
    volumes = list(matter.volumes.filter(state__in=FINAL))
    for place, volume in enumerate(volumes, 1):
        numbering = (volume.prefix, volume.padding, volume.first or 0, volume.last or 0, volume.pages)
        sets = (Documents(getattr(volume.outgoing, form)) for form in Form)
        pack.volumes.append(tables.Volume(f"volume {place}", volume.name, volume.produced_on, *numbering, *sets))
    responsive = BitMap().union(*(review.yes for review in pack.reviews))
    if (field := privilege_fields(matter).responsive.pk) not in hidden_fields:
        responsive |= coded_yes(field)
    out, log = standing_forms(matter), logged_claims(matter)
    replaced = Produced.objects.filter(volume__in=volumes).exclude(replaced_as="").values_list("number", flat=True)
    groups = {
        names.RESPONSIVE: responsive & for_review(pack),
        names.WHOLE: out.whole,
        names.REDACTED: out.redacted,
        names.SLIP_SHEETS: out.withheld,
        names.REPLACED: BitMap(replaced),
        names.LOGGED_WITHHELD: log.withhold,
        names.LOGGED_REDACTED: log.redact,
    }
    draft.group(PRODUCTION, groups)
    draft.count(PRODUCTION, {"sequestered": len(sequestered(matter))})
    _add_screen(draft)
    _add_privilege_samples(draft)
    _add_counts(draft)


def _add_screen(draft: Draft) -> None:
    """Counts alone: which documents it flagged would tell of its terms."""
    state = screen_state(draft.matter)
    entries, hits, waiting = state.screen.entries if state.screen else [], len(state.hits), len(state.uncleared)
    lists = {kind.value: [text for each, text, _ in entries if each == kind] for kind in Kind}
    counts = {kind: len(texts) for kind, texts in lists.items()}
    draft.count(names.SCREEN, counts | {"hits": hits, "decided": hits - waiting, "waiting": waiting})
    for kind, texts in lists.items():
        draft.quote(WorkProduct.PRIVILEGE_TERMS, names.SCREEN, kind.capitalize(), "\n".join(texts))


def _add_privilege_samples(draft: Draft) -> None:
    for sample in draft.matter.privilege_samples.all():
        subject, frame = f"privilege sample {sample.serial}", stored_set(sample.frame_id)
        read, privileged, ended = set(sample.read), set(sample.privileged), bool(sample.closed_at)
        state = UNFINISHED if not ended else FINISHED if read == set(sample.drawn) else ABANDONED
        design = (draft.day(sample.created_at), sample.confidence, len(sample.drawn), len(frame))
        draft.pack.privilege_samples.append(tables.PrivilegeSample(subject, state, *design, frame if ended else None))
        draft.seed(subject, sample.seed, secret=not ended)
        draft.quote(WorkProduct.QUERIES, subject, "The query", sample.query)
        draft.quote(WorkProduct.REASONS, subject, ABANDONING, sample.abandoned)
        draft.pack.sampled += [
            tables.Sampled(subject, turn, number, answer=number in privileged if number in read else None)
            for turn, number in enumerate(sample.drawn if ended else (), 1)
        ]


def _add_counts(draft: Draft) -> None:
    """The reasons for these are for our own record, and no tick puts them in."""
    matter = draft.matter
    for place, override in enumerate(matter.overrides.all(), 1):
        draft.count(f"{names.OVERRIDE} {place}", {rule: cover["count"] for rule, cover in override.covers.items()})
    for place, clawback in enumerate(matter.clawbacks.exclude(confirmed_at=None), 1):
        treated = Counter(clawback.documents.values_list("treatment", flat=True))
        counts = {"withheld": treated[Clawed.Treatment.WITHHOLD], "redacted": treated[Clawed.Treatment.REDACT]}
        corrected = clawback.corrections.exclude(made_at=None).count()
        draft.count(f"{names.CLAWBACK} {place}", counts | {"volumes corrected": corrected})
    for release in matter.releases.exclude(state=Release.State.BUILDING):
        shown = release.documents.exclude(digest="")
        counts = {"documents": shown.count(), "taken back": shown.exclude(withdrawn_at=None).count()}
        disputes = Dispute.objects.filter(released__release=release).count()
        draft.count(f"{names.RELEASE} {release.number}", counts | {"disputes": disputes})
