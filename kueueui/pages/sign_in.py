from typing import Any

from django.contrib.auth import login, logout
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from kueueui.access import audit, throttle
from kueueui.access.credentials import redeem_link
from kueueui.access.gate import open_to_viewers, public
from kueueui.access.proxy import client_address
from kueueui.models import Account


class PasswordForm(AuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match."}

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if self.errors:
            return self.cleaned_data
        name, address = self.cleaned_data["username"], client_address(self.request)
        if not throttle.admit(name, address):
            minutes = throttle.WINDOW.seconds // 60
            raise ValidationError(f"Too many tries. Wait {minutes} minutes, or ask for a sign-in link.", "throttled")
        try:
            super().clean()
        except ValidationError:
            known = Account.objects.filter(name=name).exists()
            audit.record(self.request, "failed sign-in", name if known else "an unknown name")
            raise
        throttle.forgive(name, address)
        return self.cleaned_data


class SignIn(LoginView):
    template_name = "access/sign_in.html"
    form_class = PasswordForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        audit.record(self.request, "sign-in", "by password")
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        status = 429 if form.has_error("__all__", "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


@public
@require_GET
@never_cache
def follow_link(request: HttpRequest) -> HttpResponse:
    if account := redeem_link(request.GET.get("key", "")):
        login(request, account)
        audit.record(request, "sign-in", "by link")
    elif not request.user.is_authenticated:
        return render(request, "access/sign_in.html", {"spent_link": True}, status=403)
    return redirect("home")


@open_to_viewers
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


urlpatterns = [
    path("sign-in/", public(SignIn.as_view()), name="sign-in"),
    path("sign-in/link/", follow_link, name="sign-in-link"),
    path("sign-out/", sign_out, name="sign-out"),
]
