"""A review's scope, request, protocol and settings, as a pack has them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from apps.coding.models import Coding
from apps.documents.sets import stored_set
from apps.matters.core.rounding import chosen
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.protocol_names import NAMES, SAL, SIMILARITY, SPL
from apps.modeling.judgments import DOUBTS
from apps.modeling.models import MODEL, Request, Review
from apps.modeling.preparation.models import in_force
from apps.modeling.ranking import newest_round
from apps.modeling.seeds.models import Seed
from apps.protocols.models import Cut
from apps.protocols.state import State
from apps.reports.core.pack import tables
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import Documents
from apps.reports.core.pack.working import Ledger
from apps.reports.model.terms import newest_terms
from apps.reports.pack.draft import Draft
from apps.validation.certificates.terms import terms_of, unopenable_in
from apps.validation.models import Sample


def coded_yes(field_id: int) -> Documents:
    return Documents(Coding.objects.filter(field=field_id, value=True).values_list("number", flat=True).iterator())


def add_review(draft: Draft, review: Review, field: int) -> None:
    """After its protocol and the decisions."""
    subject = draft.subject(review)
    ledger = Ledger(draft.pack, subject, field)
    evidence = ledger.evidence(draft.counters.ledger, review.request_version, len(ledger.vouchings))
    record = tables.Review(
        subject=subject,
        field=field,
        begun_on=draft.day(review.created_at),
        closed_on=review.closed_at and draft.day(review.closed_at),
        request_version=review.request_version,
        scope=Documents(terms_of(review).scope),
        yes=coded_yes(review.field_id),
        read=Documents(evidence.coded),
        relevant=Documents(evidence.relevant),
        unopenable=Documents(unopenable_in(review)),
    )
    draft.pack.reviews.append(record)


def add_protocol(draft: Draft, review: Review) -> None:
    pack, subject = draft.pack, draft.subject(review)
    draft.quote(WorkProduct.NAMES, subject, "Name", review.name)
    pack.settings += [tables.Setting(subject, name, value) for name, value in _settings(review)]
    for request in review.requests.order_by("version"):
        doubts, version = DOUBTS.get(Request.Change(request.change), []), request.version
        when = (draft.day(request.created_at), request.ledger_position)
        pack.requests.append(tables.Request(subject, version, *when, True in doubts, False in doubts))
        draft.quote(WorkProduct.REQUESTS, subject, f"The request, version {version}", request.text)
        draft.quote(WorkProduct.GUIDANCE, subject, f"Coding guidance, version {version}", request.guidance)
    for scope in review.scopes.order_by("version"):
        counts, version = (scope.collected, scope.size, scope.suppressed), scope.version
        made = (draft.day(scope.created_at), scope.cause, scope.search is not None)
        pack.scopes.append(tables.Scope(subject, version, *made, *counts))
        if scope.cause == scope.Cause.CHOSEN:
            query = scope.reading + " (with families)" * bool(scope.reading and scope.families)
            draft.quote(WorkProduct.QUERIES, f"{subject}/scope {version}", f"The query of version {version}", query)
        draft.quote(
            WorkProduct.REASONS, f"{subject}/scope {version}", f"Why version {version} was chosen", scope.reason
        )
    for vouching in review.vouchings.all():
        name = draft.import_name(vouching.job_id)
        pack.vouchings.append(tables.Vouching(subject, name, vouching.ledger_position))
        draft.quote(WorkProduct.REASONS, subject, f"The supervisor's word on {name}", vouching.statement)
    # The other kinds of text are real documents, which no pack holds.
    for place, seed in enumerate(review.seeds.filter(kind=Seed.Kind.SYNTHETIC), 1):
        label = f"{'relevant' if seed.relevant else 'not relevant'}{', retired' * bool(seed.retired_at)}"
        draft.quote(WorkProduct.SEEDS, subject, f"Synthetic seed {place} ({label})", seed.text)
    for each in review.training_rounds.all():
        pack.rounds.append(tables.Round(subject, each.number, each.source, each.trained_on, tuple(each.numbers)))
        draft.quote(WorkProduct.QUERIES, subject, f"The query of training round {each.number}", each.query)
    _add_cuts(draft, review)


def add_model_terms(draft: Draft, review: Review) -> None:
    """Words alone. A model's other terms are people, domains and the words of subjects."""
    subject, round_ = draft.subject(review), newest_round(review)
    for side, terms in ((round_ and newest_terms(round_)) or {}).items():
        words = ", ".join(term["word"] for term in terms if not term["kind"])
        draft.quote(WorkProduct.MODEL_TERMS, subject, f"The words most {side} a score", words)
    own = in_force(draft.matter).preparation.own_stop_words
    draft.quote(WorkProduct.MODEL_TERMS, subject, "Stop words of the matter's own", ", ".join(own))


def _add_cuts(draft: Draft, review: Review) -> None:
    subject, samples = draft.subject(review), list(review.samples.defer("answers"))
    cuts = list(Cut.objects.filter(freeze__review=review))
    for place, cut in enumerate(cuts, 1):
        until = cuts[place].last_sample if place < len(cuts) else float("inf")
        tests = [
            f"{subject}/sample {count}"
            for count, sample in enumerate(samples, 1)
            if sample.kind == Sample.Kind.ELUSION and sample.counts and cut.last_sample < sample.pk <= until
        ]
        sets = (stored_set(digest) for digest in (cut.to_review_id, cut.accepted_id, cut.rejected_id))
        made = (draft.day(cut.created_at), cut.depth, tests[-1] if tests else "")
        draft.pack.cuts.append(tables.Cut(f"{subject}/cut-off {place}", subject, *made, *sets))


def _second_look(review: Review) -> str:
    """In any round: the learner may have been changed, or the encoder turned off, before the last."""
    if not review.rounds.filter(settings__has_key="second_look").exists():
        return "None"
    by_meaning = review.rounds.filter(settings__has_key="by_meaning").exists()
    return "By the request's words and by headers" + ", and by a pretrained encoder" * by_meaning


def _settings(review: Review) -> Iterator[tuple[str, str]]:
    protocol, preparation = State(review).protocol, in_force(review.matter).preparation
    yield "Protocol", NAMES[review.protocol]
    if review.protocol != SIMILARITY:
        yield "Learner", LEARNERS[review.learner].label
    if review.protocol in (SAL, SPL):
        yield "Training", f"At most {protocol.rounds} rounds of {protocol.round_size:,} documents"
        yield "Training is stable", f"When F1 gains at most {protocol.tolerance:g} in {protocol.patience} rounds"
        yield "Recall that the cut-off aims at", chosen(protocol.target)
    elif review.protocol == SIMILARITY:
        yield (
            "Least cosine to a seed",
            f"{protocol.near_relevant:g} relevant, {protocol.near_irrelevant:g} not relevant",
        )
    else:
        yield "Order of reading", "By the model's score" if review.order == MODEL else "By a search's ranking"
        if review.order == MODEL and review.rounds.exists():
            yield "Second look at the best scored", _second_look(review)
        yield "Decisions between retrainings", f"{review.batch:,}"
        yield "Recall certificate", "On" if review.certify else "Off"
    if protocol.mix and not protocol.mix.is_plain:
        yield "Mix of highest ranked, uncertain and diverse", " : ".join(map(str, protocol.mix.parts))
    yield "Families served together", _shown(review.families)
    yield "Times the model was trained", f"{review.rounds.count():,}"
    yield "The model's random seed", str(review.seed)
    if kinds := Counter(Seed.Kind(kind).label for kind in review.seeds.values_list("kind", flat=True)):
        yield "Seeds besides the request", "; ".join(f"{kind}: {count:,}" for kind, count in kinds.items())
    usual = asdict(type(preparation)())
    changed = [f"{n.replace('_', ' ')}: {_shown(v).lower()}" for n, v in asdict(preparation).items() if v != usual[n]]
    yield "Weighting and stemming", f"{preparation.weighting}, {preparation.stemming}"
    yield "Text preparation, where not the default", "; ".join(changed).capitalize() or "None"
    if closings := review.closings.exclude(reopened_at=None).count():
        yield "Times closed and reopened", str(closings)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return f"{len(value):,} listed" if isinstance(value, tuple) else str(value)
