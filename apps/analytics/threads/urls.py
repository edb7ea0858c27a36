from django.urls import URLPattern, path

from apps.analytics.threads.api import DocumentThread

pages: list[URLPattern] = []
api = [path("threads/<path:identifier>/", DocumentThread.as_view())]
