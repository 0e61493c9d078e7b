"""One's own password, and API tokens."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from kueueui.access import audit
from kueueui.access.credentials import issue_token
from kueueui.access.gate import account_of, open_to_viewers, token_of
from kueueui.models import Account, Token


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)


@require_safe
def show_account(request: HttpRequest) -> HttpResponse:
    return render_account(request)


@open_to_viewers
@require_POST
def set_password(request: HttpRequest) -> HttpResponse:
    account = present_in_person(request)
    if account.from_proxy:
        raise PermissionDenied("You sign in through the proxy, and have no password here.")
    form = password_form(account, request.POST)
    if not form.is_valid():
        return render_account(request, password_form=form)
    update_session_auth_hash(request, form.save())
    audit.record(request, "set password")
    messages.success(request, "Your password is set, and your other sessions have ended.")
    return redirect("account")


@require_POST
@never_cache
def create_token(request: HttpRequest) -> HttpResponse:
    account, form = present_in_person(request), TokenForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Give the token a name of up to 100 characters.")
        return redirect("account")
    audit.record(request, "create token", f"{form.cleaned_data['name']} for {account}")
    # Shown in this answer and not after a redirect, so that it is never stored in the session.
    return render_account(request, new_token=issue_token(account, form.cleaned_data["name"]))


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(visible_tokens(account_of(request)), pk=pk)
    token.delete()
    audit.record(request, "revoke token", f"{token.name} of {token.account}")
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("account")


def present_in_person(request: HttpRequest) -> Account:
    """Otherwise a leaked token could make itself a way in that outlasts its revocation."""
    if token_of(request):
        raise PermissionDenied("A token cannot make passwords or other tokens. Sign in first.")
    return account_of(request)


def visible_tokens(account: Account) -> QuerySet[Token]:
    tokens = Token.objects.select_related("account").order_by("-id")
    return tokens if account.is_operator else tokens.filter(account=account)


def password_form(account: Account, data: Any = None) -> SetPasswordForm[Account]:
    form = (PasswordChangeForm if account.has_usable_password() else SetPasswordForm)(account, data)
    form.fields["new_password1"].help_text = "At least 12 characters."
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password, again", ""
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return form


def render_account(request: HttpRequest, **extra: object) -> HttpResponse:
    account = account_of(request)
    context = {"tokens": visible_tokens(account), "password_form": password_form(account)}
    if account.is_operator:
        context["accounts"] = Account.objects.order_by("name")
    return render(request, "access/account.html", context | extra)


urlpatterns = [
    path("account/", show_account, name="account"),
    path("account/password/", set_password, name="set-password"),
    path("account/tokens/", create_token, name="create-token"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
]
