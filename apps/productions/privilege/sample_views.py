from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.documents.numbers import documents_numbered
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.productions.privilege import samples
from apps.queues.side_queues import MAX_SAMPLE

SHOWN = 50


class Population(forms.Form):
    query = forms.CharField(
        required=False,
        label="What would be produced",
        help_text="A search, with families. Leave it empty for responsive documents.",
    )
    confidence = forms.TypedChoiceField(coerce=float, choices=[(each, f"{each:.0%}") for each in samples.CONFIDENCES])


class PlanForm(Population):
    percent = forms.FloatField(min_value=0, max_value=50, label="Show that at most this percentage is privileged")
    found = forms.IntegerField(min_value=0, max_value=100, label="Even if the sample finds this many")


class DrawForm(Population):
    size = forms.IntegerField(min_value=1, max_value=MAX_SAMPLE)


@matter_page(Role.SUPERVISOR)
def every_sample(request: HttpRequest, access: Access) -> HttpResponse:
    matter, draw = access.matter, DrawForm(posted(request))
    if draw.is_valid():
        with refusals_shown_on(draw):
            sample = samples.begin_sample(matter, **draw.cleaned_data, actor=access.user)
            messages.success(request, f"{sample} is drawn, and on record.")
            return redirect("privilege-samples", matter.slug)
    results = [samples.result_of(each) for each in matter.privilege_samples.select_related("created_by").reverse()]
    context: dict[str, object] = {"draw": draw, "most": MAX_SAMPLE}
    context["results"] = [(each, documents_numbered(matter, list(each.privileged)[:SHOWN])) for each in results]
    if results and not results[0].sample.closed_at:
        return render(request, "privilege/samples.html", context)
    plan = context["plan"] = PlanForm({"confidence": "0.95", "percent": "1", "found": "0", **request.GET.dict()})
    if plan.is_valid():
        with refusals_shown_on(plan):
            said = plan.cleaned_data
            frame = context["frame"] = samples.frame_of(matter, said["query"])
            size = samples.plan_size(
                frame, share=said["percent"] / 100, found=said["found"], confidence=said["confidence"]
            )
            context |= {
                "size": size,
                "draw": draw if draw.is_bound else DrawForm(initial={**said, "size": min(size, MAX_SAMPLE)}),
            }
            context["not_covered"] = results and samples.not_covered(results[0].sample)
    return render(request, "privilege/samples.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def close(request: HttpRequest, access: Access, serial: int) -> HttpResponse:
    sample = get_object_or_404(access.matter.privilege_samples, serial=serial)
    samples.close_sample(sample, reason=request.POST.get("reason", "").replace("\0", "")[:2000], actor=access.user)
    messages.success(request, f"{sample} is closed.")
    return redirect("privilege-samples", access.matter.slug)
