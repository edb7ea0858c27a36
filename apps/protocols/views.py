from typing import Any

from django import forms as django_forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from apps.matters.access import Access, matter_page
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Role, User
from apps.modeling.judgments import judgments_of
from apps.modeling.reviews import access_review
from apps.protocols import figures, forms
from apps.protocols.choosing import choose_protocol, has_begun
from apps.protocols.core.choosing import draws_at_random
from apps.protocols.core.protocol import NAMES, Stage, stages_of
from apps.protocols.freezing import cut_off, unfreeze
from apps.protocols.state import State
from apps.protocols.steps import STEPS, take_step
from apps.protocols.wording import LABELS, sentence_of
from apps.queues.refill import numbers_without_text
from apps.validation.samples import wording
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import finish_sample, progress_of

USUAL_ELUSION_TEST = 2401
FORMS = {
    "kind": forms.KindForm,
    "draw": forms.SampleForm,
    "start-round": forms.RoundForm,
    "cut": forms.CutForm,
    "unfreeze": forms.UnfreezeForm,
}


@matter_page(Role.SUPERVISOR)
def protocol(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Every form posts here with its `step`, so that a refusal is shown on the page with what was typed."""
    state, step, refusal = State(access_review(access, pk)), request.POST.get("step", ""), ""
    settings = forms.SettingsForm(request.POST if step == "settings" else None, state.protocol)
    if request.method == "POST":
        form = settings if step == "settings" else FORMS.get(step, django_forms.Form)(request.POST)
        try:
            if not form.is_valid():
                raise Refusal(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
            _take(state, step, settings.options() if form is settings else form.cleaned_data, access.user)
            return redirect("protocol", access.matter.slug, pk)
        except Refusal as error:
            state, refusal = State(access_review(access, pk)), str(error)
    context = _context(state) | {"settings": settings, "refusal": refusal, "typed": request.POST}
    return render(request, "protocols/protocol.html", context)


@matter_page(Role.SUPERVISOR)
def table(request: HttpRequest, access: Access, pk: int, table: str) -> HttpResponseBase:
    return figures.download(State(access_review(access, pk)), table, actor=access.user)


def _take(state: State, step: str, given: dict[str, Any], actor: User) -> None:
    review = state.review
    if step in STEPS:
        take_step(review, step, actor=actor, **given)
    elif step == "draw":
        if not (kind := state.sample_kind):
            raise Conflict("The protocol calls for no sample at this step.")
        start_sample(review, kind=kind, actor=actor, **given)
    elif step == "finish-sample":
        if sample := state.awaited_sample:
            finish_sample(sample, actor=actor)
    elif change := {"kind": choose_protocol, "settings": choose_protocol, "cut": cut_off, "unfreeze": unfreeze}.get(
        step
    ):
        change(review, actor=actor, **given)  # type: ignore[operator]
    else:
        raise Http404


def _context(state: State) -> dict[str, Any]:
    job = state.job  # First: once it has ended, all that is read afterwards has its effects.
    review, protocol, sample = state.review, state.protocol, state.awaited_sample
    rounds, curve, progress = list(figures.round_rows(state)), figures.curve_rows(state), sample and progress_of(sample)
    usual = protocol.control_size if state.stage == Stage.CONTROL else min(USUAL_ELUSION_TEST, len(state.uncoded) or 1)
    return {
        "review": review,
        "state": state,
        "job": job,
        "protocol": protocol,
        "name": NAMES[protocol.kind],
        "kinds": [] if has_begun(review) else [(kind, NAMES[kind], forms.PURPOSES[kind]) for kind in NAMES],
        "stages": [(stage, LABELS[stage]) for stage in stages_of(protocol)],
        "sentence": sentence_of(state),
        "at_random": draws_at_random(protocol),
        "sample_size": usual,
        "progress": progress,
        "sample_sentence": sample and progress and wording.sentence_of(sample, progress),
        "rounds": rounds,
        "measures": [{"round": row.round.number, **row.f1._asdict()} for row in rounds if row.f1],
        "outside": figures.outside_rounds(state) if review.has_stages and not state.freeze else 0,
        "curve": curve,
        "cut_offs": [row.measured for row in curve],
        "nearness": figures.nearness_rows(state),
        "sizes": figures.sizes_of(state),
        "without_text": len(numbers_without_text(review) - judgments_of(review).coded),
    }
