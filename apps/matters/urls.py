from django.urls import path

from apps.matters import allowing_api, allowing_views, views
from apps.matters import api as routes
from apps.matters.signin import urls as signin

site_pages = [
    path("", views.matters, name="matters"),
    path("new-matter/", views.new_matter, name="new-matter"),
    *signin.pages,
]
site_api = [path("matters/", routes.Matters.as_view()), *signin.routes]
pages = [
    path("settings/", views.settings, name="settings"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.member, name="member"),
    path("people/access/", allowing_views.allow, name="allow-reviewers"),
    path("people/<int:pk>/access/", allowing_views.allow, name="allow-reviewer"),
    path("people/invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw-invitation"),
    path("jobs/<int:pk>/", views.job, name="job"),
]
api = [
    path("", routes.OneMatter.as_view(), name="api-matter"),
    path("members/", routes.Members.as_view()),
    path("members/<int:pk>/", routes.OneMember.as_view()),
    path("reviewers/", allowing_api.Reviewers.as_view()),
    path("reviewers/access/", allowing_api.AllReviewers.as_view()),
    path("reviewers/<int:pk>/", allowing_api.OneReviewer.as_view()),
    path("invitations/", routes.Invitations.as_view()),
    path("invitations/<int:pk>/", routes.OneInvitation.as_view()),
    path("jobs/<int:pk>/", routes.OneJob.as_view()),
]
