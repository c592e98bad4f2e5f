from django.contrib.auth.views import LogoutView
from django.urls import path

from apps.projects import account_views as views

app_name = "accounts"

urlpatterns = [
    path("setup/<slug:secret>/", views.setup, name="setup"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.ChangePassword.as_view(), name="change-password"),
    path("password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose-password"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("accounts/", views.accounts, name="list"),
    path("accounts/<int:pk>/password-link/", views.password_link, name="password-link"),
]
