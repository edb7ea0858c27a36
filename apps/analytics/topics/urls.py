from django.urls import path

from apps.analytics.topics import api as routes
from apps.analytics.topics import views

pages = [path("topics/", views.topics, name="topics"), path("topics/choose/", views.choose, name="choose-topics")]
api = [path("topics/", routes.TopicList.as_view())]
