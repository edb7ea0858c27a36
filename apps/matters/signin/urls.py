"""None of django-allauth's own routes is mounted. It finds the code page and the callback by their names."""

from django.urls import path

from apps.matters import account_views, invitations
from apps.matters.signin import api, factor_views, site_views, views
from apps.matters.signin.identities import PROVIDER

pages = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/code/", views.code, name="mfa_authenticate"),
    path("sign-in/forgotten/", views.forgotten, name="forgotten-password"),
    path("sign-in/callback/", views.back_from_provider, {"provider_id": PROVIDER}, name="openid_connect_callback"),
    path("sign-out/", views.sign_out, name="sign-out"),
    path(f"{invitations.ROUTE}<slug:token>/", account_views.invitation, name="invitation"),
    path("account/", account_views.account, name="account"),
    path("account/activity/", account_views.activity, name="activity"),
    path("account/second-factor/", factor_views.second_factor, name="second-factor"),
    path("users/", site_views.users, name="site-users"),
    path("users/<int:pk>/", site_views.user, name="site-user"),
    path("events/", site_views.events, name="site-events"),
]
routes = [
    path("tokens/", api.Tokens.as_view()),
    path("tokens/<int:pk>/", api.OneToken.as_view()),
    path("users/", api.Users.as_view()),
    path("users/<int:pk>/", api.OneUser.as_view()),
    path("users/<int:pk>/actions/", api.UserActions.as_view()),
    path("users/<int:pk>/link/", api.UserLink.as_view()),
    path("users/<int:pk>/tokens/", api.UserTokens.as_view()),
    path("events/", api.Events.as_view()),
]
