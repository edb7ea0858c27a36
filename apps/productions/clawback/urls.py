from django.urls import path

from apps.productions.clawback import api as ours
from apps.productions.clawback import sequestration_api as theirs
from apps.productions.clawback import views

OURS, THEIRS = "clawbacks/<int:clawback>/", "clawbacks/sequestrations/<int:sequestration>/"
VOLUME = OURS + "volumes/<slug:volume>/"

pages = [
    path("clawbacks/", views.clawbacks, name="clawbacks"),
    path("clawbacks/new/", views.new_clawback, name="new-clawback"),
    path(OURS, views.clawback, name="clawback"),
    path(OURS + "notice.xlsx", views.notice, name="clawback-notice"),
    path(VOLUME + "replacements.zip", views.correction, {"whole": False}, name="clawback-replacements"),
    path(VOLUME + "corrected.zip", views.correction, {"whole": True}, name="clawback-corrected"),
    path("clawbacks/sequestrations/new/", views.new_sequestration, name="new-sequestration"),
    path(THEIRS, views.sequestration, name="sequestration"),
]
api = [
    path("clawbacks/", ours.Clawbacks.as_view()),
    path(OURS, ours.OneClawback.as_view()),
    path(OURS + "confirm/", ours.ConfirmClawback.as_view()),
    path(OURS + "replace/", ours.ReplaceClawed.as_view()),
    path(OURS + "notice.xlsx", ours.ClawbackNotice.as_view()),
    path(VOLUME + "replacements.zip", ours.CorrectionFile.as_view(), {"whole": False}),
    path(VOLUME + "corrected.zip", ours.CorrectionFile.as_view(), {"whole": True}),
    path("sequestrations/", theirs.Sequestrations.as_view()),
    path("sequestrations/<int:sequestration>/", theirs.OneSequestration.as_view()),
    path("sequestrations/<int:sequestration>/confirm/", theirs.ConfirmSequestration.as_view()),
    path("sequestrations/<int:sequestration>/restore/", theirs.RestoreSequestered.as_view()),
]
