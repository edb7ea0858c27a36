from django.http import HttpResponse

from apps.matters.attachments import attachment


def model_response(content: str) -> HttpResponse:
    return HttpResponse(content, content_type="application/json", headers=attachment("model.json"))
