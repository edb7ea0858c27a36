from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from apps.matters import account_views, views
from apps.matters import api as routes
from apps.matters.forms import SignInForm

site_pages = [
    path("", views.matters, name="matters"),
    path("new-matter/", views.new_matter, name="new-matter"),
    path("sign-in/", LoginView.as_view(template_name="matters/sign_in.html", form_class=SignInForm), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", account_views.account, name="account"),
    path("welcome/<slug:token>/", account_views.invitation, name="invitation"),
]
site_api = [path("matters/", routes.Matters.as_view())]
pages = [
    path("settings/", views.settings, name="settings"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.member, name="member"),
    path("people/invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw-invitation"),
    path("audit/", views.audit, name="audit"),
    path("jobs/<int:pk>/", views.job, name="job"),
]
api = [
    path("", routes.OneMatter.as_view(), name="api-matter"),
    path("members/", routes.Members.as_view()),
    path("members/<int:pk>/", routes.OneMember.as_view()),
    path("invitations/", routes.Invitations.as_view()),
    path("invitations/<int:pk>/", routes.OneInvitation.as_view()),
    path("audit/", routes.Audit.as_view()),
    path("jobs/<int:pk>/", routes.OneJob.as_view()),
]
