from django.urls import URLPattern, path

from apps.workspace import views

pages = [path("", views.home, name="matter")]
api: list[URLPattern] = []
