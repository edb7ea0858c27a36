from django.urls import URLPattern

site_pages: list[URLPattern] = []
site_api: list[URLPattern] = []
pages: list[URLPattern] = []
api: list[URLPattern] = []
