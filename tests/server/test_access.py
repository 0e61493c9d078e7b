import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import resolve
from django.utils import timezone
from waitress.adjustments import Adjustments

from kueueui.access import credentials, throttle
from kueueui.checks import problems
from kueueui.models import Account, AuditEvent, SignInAttempt, SignInLink, Token
from kueueui.serving import intake
from tests.server.inputs import cluster, queue
from tests.support.output import printed
from tests.support.server import multipart
from tests.support.tour import every_url
from tests.support.work import as_bytes, import_snapshot

pytestmark = pytest.mark.django_db

PUBLIC = {"/sign-in/", "/sign-in/link/"}
OWN_ACCOUNT = {"/sign-out/", "/account/password/"}
STORE_NOTHING = {"/snapshots/1/what-if/edit/preview/", "/snapshots/1/what-if/edit/form/"}
WRITES = ("POST", "PUT", "PATCH", "DELETE")
BODY, AS_ADA = b"#" * 100_000, "X-Forwarded-User: ada"
PASSWORD = "correct horse battery"


def closed_urls():
    urls = every_url()
    assert {"/", "/api/runs/1/result/", "/snapshots/1/delete/"} < urls
    assert all(resolve(url) for url in urls)
    return sorted(urls - PUBLIC)


def bearer(account):
    return Client(
        enforce_csrf_checks=True, headers={"Authorization": f"Bearer {credentials.issue_token(account, 'ci')}"}
    )


def command(*arguments):
    return printed(*arguments).strip()


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer kui_unknown"}, {"X-Forwarded-User": "owner"}])
def test_every_url_refuses_an_anonymous_caller(headers):
    for url in closed_urls():
        for method in ("GET", "HEAD", "OPTIONS", *WRITES):
            response = Client(headers=headers).generic(method, url)
            assert response.status_code == 401 or response.headers.get("Location", "").startswith("/sign-in/"), url


def test_every_write_refuses_a_viewer(viewer):
    for client in (viewer, bearer(Account.objects.get())):
        for url in set(closed_urls()) - OWN_ACCOUNT - STORE_NOTHING:
            for method in WRITES:
                response = client.generic(method, url)
                assert (response.status_code, "Your role is viewer" in response.text) == (403, True), url


def test_a_viewer_may_draft_a_scenario_since_that_stores_nothing(viewer, django_assert_max_num_queries):
    import_snapshot(cluster(), id=1)
    for url in STORE_NOTHING:
        with django_assert_max_num_queries(50) as queries:
            assert viewer.post(url, {"manifests": as_bytes([queue(6)]).decode(), "add": ""}).status_code == 200
        assert {each["sql"].split()[0] for each in queries} == {"SELECT"}


def test_a_large_body_is_kept_only_for_someone_known(viewer, proxy, monkeypatch):
    def bytes_kept(header, address="192.0.2.1", framing="Content-Length: 100000", body=BODY):
        parser = intake.Parser(Adjustments(), address)
        parser.received(f"POST /api/snapshots/ HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n{header}\r\n\r\n".encode())
        parser.received(body)
        assert parser.completed
        return len(parser.get_body_stream().read())

    monkeypatch.setattr(intake.connection, "close", lambda: None)
    token, session = credentials.issue_token(credentials.owner(), "ci"), viewer.session.session_key
    known = [(f"Authorization: Bearer {token}",), (f"Cookie: kueueui_session={session}",), (AS_ADA, "10.0.0.5")]
    assert [bytes_kept(*each) for each in known] == [len(BODY)] * 3
    assert [bytes_kept(each.replace("=", "=x").replace("kui_", "x")) for each, *_ in known] == [0] * 3
    assert bytes_kept("Accept: */*", framing="Transfer-Encoding: chunked", body=b"1\r\nx\r\n0\r\n\r\n") == 0


def test_a_stranger_with_a_large_upload_is_told_why(server):
    status, refusal = server.call("POST", "/api/snapshots/", multipart({"large.yaml": BODY * 50}), headers={})
    assert (status, "valid token" in refusal["detail"]) == (401, True)


def test_a_viewer_reads_snapshots_but_not_the_audit_log(viewer):
    snapshot = import_snapshot(cluster())
    for url in ("/", "/snapshots/", "/account/", snapshot.get_absolute_url(), f"/api/snapshots/{snapshot.pk}/"):
        assert viewer.get(url).status_code == 200
    assert viewer.get("/audit/").status_code == 403


def test_health_needs_no_sign_in_and_no_known_host(client):
    assert client.get("/healthz", headers={"Host": "10.1.2.3"}).status_code == 200
    assert "KUEUEUI_URL" in client.get("/", headers={"Host": "10.1.2.3"}).text


def test_pages_carry_the_content_security_policy(client):
    for url in ("/sign-in/", "/nothing/"):
        assert client.get(url).headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_a_link_works_once():
    link, first, second = credentials.issue_link(credentials.owner(), ""), Client(), Client()
    assert first.head(link).status_code == 405
    assert first.get(link, follow=True).redirect_chain == [("/", 302)]
    assert second.get(link).status_code == 403


def test_a_link_expires(client):
    link = credentials.issue_link(credentials.owner(), "")
    SignInLink.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 403


def test_a_token_is_shown_once_stored_hashed_and_revocable(operator):
    secret = re.search(r"kui_[\w-]+", operator.post("/account/tokens/", {"name": "nightly"}).text)[0]
    script = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})
    assert script.post("/api/snapshots/", multipart(cluster())).status_code == 202
    assert script.get("/snapshots/").status_code == 200
    assert secret not in operator.get("/account/").text + str(Token.objects.values().get())
    operator.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert script.get("/api/snapshots/").status_code == 401


def test_a_token_cannot_make_other_ways_in():
    script = bearer(credentials.owner())
    assert script.post("/account/tokens/", {"name": "spare"}).status_code == 403
    assert script.post("/account/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD}).status_code == 403


def sign_in(password, name="ada", **request):
    return Client().post("/sign-in/", {"username": name, "password": password}, **request).status_code


@pytest.fixture
def ada():
    """A client of a viewer who followed her link and set a password."""
    client = Client()
    client.get(command("account", "add", "ada", "--url", "http://testserver"))
    client.post("/account/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    return client


def test_an_account_from_first_link_to_removal(ada):
    assert (sign_in(PASSWORD), sign_in("wrong")) == (302, 200)
    command("account", "role", "ada", "operator")
    assert ada.get("/audit/").status_code == 200
    assert "ada\toperator\tlocal" in command("account", "list")
    command("account", "reset", "ada")
    assert (ada.get("/").status_code, sign_in(PASSWORD)) == (302, 200)
    script = Client(headers={"Authorization": f"Bearer {command('token', 'ci', '--account', 'ada')}"})
    assert script.get("/").status_code == 200
    command("account", "remove", "ada")
    assert script.get("/").status_code == 401
    with pytest.raises(CommandError, match="no account 'ada'"):
        command("account", "link", "ada")


def test_guessing_is_throttled_without_locking_others_out(ada):
    assert [sign_in("wrong") for _ in range(6)] == [200] * 5 + [429]
    assert sign_in(PASSWORD) == sign_in(PASSWORD, headers={"X-Forwarded-For": "10.0.0.9"}) == 429
    assert sign_in(PASSWORD, REMOTE_ADDR="10.0.0.9") == 302
    SignInAttempt.objects.update(at=timezone.now() - throttle.WINDOW - timedelta(seconds=1))
    assert sign_in(PASSWORD) == 302


def test_many_names_from_one_address_and_one_name_from_many_are_throttled():
    assert [throttle.admit(f"name-{number}", "here") for number in range(31)] == [True] * 30 + [False]
    assert [throttle.admit("ada", f"host-{number}") for number in range(101)] == [True] * 100 + [False]


@pytest.fixture
def proxy(settings):
    settings.TRUSTED_PROXIES = ["10.0.0.0/24"]
    settings.PROXY_USER_HEADER, settings.PROXY_GROUPS_HEADER = "X-Forwarded-User", "X-Forwarded-Groups"
    settings.PROXY_OPERATOR_GROUPS = ["platform"]

    def client(name="ada", groups="", address="10.0.0.5"):
        headers = {"X-Forwarded-User": name, "X-Forwarded-Groups": groups, "X-Forwarded-For": "1.1.1.1, 192.0.2.7"}
        return Client(headers=headers, REMOTE_ADDR=address)

    return client


def test_the_proxy_gives_name_role_and_address(proxy):
    assert proxy().get("/api/snapshots/").status_code == 200
    assert proxy(groups="ml").post("/api/snapshots/", multipart(cluster())).status_code == 403
    assert proxy(groups="ml, platform").post("/api/snapshots/", multipart(cluster())).status_code == 202
    assert AuditEvent.objects.values_list("actor", "address").get() == ("ada", "192.0.2.7")


def test_the_header_counts_only_from_the_proxy_and_never_for_a_local_account(proxy):
    Account.objects.create(name="local", role="operator")
    assert proxy(address="10.0.1.5").get("/api/snapshots/").status_code == 401
    assert [proxy(name).get("/api/snapshots/").status_code for name in ("owner", "local")] == [403, 403]


@pytest.mark.parametrize(
    ("setting", "value", "named"),
    [
        ("PROXY_USER_HEADER", "X-Forwarded-User", "needs KUEUEUI_TRUSTED_PROXIES"),
        ("TRUSTED_PROXIES", ["0.0.0.0/0"], "would trust everyone"),
        ("TRUSTED_PROXIES", ["proxy"], "not an address"),
        ("PUBLIC_URL", "kueueui.example.com", "KUEUEUI_URL"),
        ("GIVEN_SECRET_KEY", "changeme", "too short"),
        ("KEEP_SNAPSHOTS_DAYS", -1, "at least 0"),
    ],
)
def test_an_unsafe_setting_is_refused(settings, setting, value, named):
    assert not list(problems())
    setattr(settings, setting, value)
    with pytest.raises(CommandError, match=named):
        command("token", "ci")


def test_uploads_exports_and_deletions_are_logged(operator):
    operator.post("/api/snapshots/", multipart(cluster()))
    snapshot = import_snapshot(cluster(), name="prod")
    operator.get(f"/api/runs/{snapshot.runs.first().pk}/result/")
    operator.post(f"/snapshots/{snapshot.pk}/delete/")
    sign_in("wrong", name="a password typed in the wrong field")
    assert [event.action for event in AuditEvent.objects.order_by("id")] == [
        "upload",
        "export",
        "delete",
        "failed sign-in",
    ]
    page = operator.get("/audit/").text
    assert f"snapshot {snapshot.pk} (prod)" in page
    assert "wrong field" not in page


def test_a_nul_in_an_address_is_refused(operator):
    assert operator.get("/snapshots/1/fixes/default/a%00b/").status_code == 400
