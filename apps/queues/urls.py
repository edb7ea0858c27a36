from django.urls import path

from apps.queues import api as routes
from apps.queues import assigning_api, assigning_views, culling_api, culling_views, views
from apps.queues.seeds import urls as seeds
from apps.queues.suggestions import urls as suggestions

pages = [
    *seeds.pages,
    *suggestions.pages,
    path("reviews/<int:pk>/code/", views.review_screen, name="review"),
    path("reviews/<int:pk>/code/empty/", views.empty_queue, name="empty-queue"),
    path("reviews/<int:pk>/scope/", culling_views.scope, name="scope"),
    path("reviews/<int:pk>/scope/change/", culling_views.choose_scope, name="choose-scope"),
    path("reviews/<int:pk>/queues/new/", culling_views.queue_search, name="queue-search"),
    path("reviews/<int:pk>/queues/<int:queue>/close/", culling_views.close_queue, name="close-queue"),
    path("reviews/<int:pk>/assignees/", assigning_views.assignees, name="assignees"),
    path("questions/", views.all_questions, name="questions"),
    path("questions/<int:pk>/answer/", views.answer, name="answer"),
]
api = [
    *seeds.api,
    *suggestions.api,
    path("reviews/<int:pk>/next/", routes.NextDocuments.as_view()),
    path("reviews/<int:pk>/decisions/", routes.Decisions.as_view()),
    path("reviews/<int:pk>/undo/", routes.UndoDecision.as_view()),
    path("reviews/<int:pk>/skips/", routes.Skips.as_view()),
    path("reviews/<int:pk>/skips/undo/", routes.UndoSkip.as_view()),
    path("reviews/<int:pk>/release/", routes.Release.as_view()),
    path("reviews/<int:pk>/confirm/", routes.Confirm.as_view()),
    path("reviews/<int:pk>/remaining/", routes.Remaining.as_view()),
    path("reviews/<int:pk>/questions/", routes.Ask.as_view()),
    path("reviews/<int:pk>/scope/", culling_api.ReviewScope.as_view()),
    path("reviews/<int:pk>/scope/versions/", culling_api.ScopeVersions.as_view()),
    path("reviews/<int:pk>/queues/", culling_api.SideQueues.as_view()),
    path("reviews/<int:pk>/queues/<int:queue>/close/", culling_api.CloseSideQueue.as_view()),
    path("reviews/<int:pk>/assignees/", assigning_api.Assignees.as_view()),
    path("questions/", routes.Questions.as_view()),
    path("questions/<int:pk>/answer/", routes.Answer.as_view()),
]
