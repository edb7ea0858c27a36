from django.urls import path

from apps.validation.agreement import api as routes
from apps.validation.agreement import views

ROOT = "reviews/<int:pk>/agreement/"

pages = [
    path("teams/", views.teams, name="teams"),
    path("teams/new/", views.team, name="new-team"),
    path("teams/<int:pk>/", views.team, name="team"),
    path(ROOT, views.agreement, name="agreement"),
    path(f"{ROOT}comparison/", views.comparison, name="agreement-comparison"),
    path(f"{ROOT}overturns/", views.overturns, name="agreement-overturns"),
    path(f"{ROOT}doubts/", views.doubts, name="agreement-doubts"),
    path(f"{ROOT}doubts/queue/", views.queue_doubts, name="agreement-queue-doubts"),
    path(f"{ROOT}sample/", views.send_sample, name="agreement-sample"),
    path(f"{ROOT}share/", views.send_share, name="agreement-share"),
    path(f"{ROOT}requeue/", views.requeue, name="agreement-requeue"),
    path(f"{ROOT}adjudicate/", views.adjudicate, name="agreement-adjudicate"),
    path(f"{ROOT}queues/<int:recheck>/close/", views.close, name="agreement-close"),
    path(f"{ROOT}tables/<slug:name>/", views.table, name="agreement-table"),
]
api = [
    path("teams/", routes.Teams.as_view()),
    path("teams/<int:pk>/", routes.OneTeam.as_view()),
    path(f"{ROOT}coders/", routes.Coders.as_view()),
    path(f"{ROOT}recipients/", routes.Recipients.as_view()),
    path(f"{ROOT}comparison/", routes.Comparison.as_view()),
    path(f"{ROOT}disagreements/", routes.Disagreements.as_view()),
    path(f"{ROOT}overturns/", routes.Overturns.as_view()),
    path(f"{ROOT}scores/", routes.Scoring.as_view()),
    path(f"{ROOT}doubts/", routes.Doubts.as_view()),
    path(f"{ROOT}samples/", routes.SecondSamples.as_view()),
    path(f"{ROOT}shares/", routes.Shares.as_view()),
    path(f"{ROOT}requeues/", routes.Requeues.as_view()),
    path(f"{ROOT}queues/", routes.Rechecks.as_view()),
    path(f"{ROOT}queues/<int:recheck>/close/", routes.CloseRecheck.as_view()),
    path(f"{ROOT}tables/<slug:name>/", routes.Table.as_view()),
]
