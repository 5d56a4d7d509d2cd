"""Who may do what on the admin port: every route against every credential, and behind a real nginx."""

import re
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from starlette.responses import JSONResponse

from rumline.admin import admin_app
from rumline_aggregator.aggregator import admin_routes
from rumline_aggregator.context import Context
from rumline_core.admin_client import AdminClient
from rumline_core.errors import InputError
from rumline_core.owner_secret import find_owner_secret, owner_secret
from rumline_core.server import ThreadedServer
from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.admin import loopback_listener
from testkit.nginx import running_nginx
from testkit.shared import ROOT

# What each route needs. A new route fails the first test until it is listed here.
ROUTES = {
    "GET /healthz": "open",
    "GET /metrics": "read",
    "GET /api/attribution": "read",
    "GET /api/ci/results": "read",
    "POST /api/ci/results": "push",
    "GET /api/canary": "read",
    "GET /api/compare": "read",
    "GET /api/event": "read",
    "GET /api/explain": "read",
    "DELETE /api/events": "admin",
    "POST /api/rename": "admin",
    "POST /api/backup": "admin",
    "POST /api/clock/accept": "admin",
    "GET /api/export": "read",
    "GET /api/incidents": "read",
    "GET /api/incident": "read",
    "POST /api/acknowledgements": "admin",
    "GET /api/mutes": "read",
    "POST /api/mutes": "admin",
    "DELETE /api/mutes": "admin",
    "GET /api/budgets": "read",
    "GET /api/digest": "read",
    "POST /api/digest": "admin",
    "GET /incidents": "read",
    "GET /incident": "read",
    "GET /budgets": "read",
    "POST /acknowledge": "admin",
    "POST /mute": "admin",
    "POST /lift-mute": "admin",
    "GET /api/openapi.json": "read",
    "GET /api/opportunities": "read",
    "GET /api/series": "read",
    "GET /api/slow": "read",
    "GET /api/status": "read",
    "GET /api/summary": "read",
    "GET /api/tags": "read",
    "GET /api/vitals": "read",
    "GET /api/vitals/opportunities": "read",
    "GET /": "read",
    "GET /attribution": "read",
    "GET /ci": "read",
    "GET /event": "read",
    "GET /opportunities": "read",
    "GET /releases": "read",
    "GET /slow": "read",
    "GET /static/{name}": "read",
    "GET /status": "read",
    "GET /target": "read",
    "GET /vitals": "read",
}
# The routes that the guard's other tests use.
READ, PUSH = "GET /api/export", "POST /api/ci/results"

TOKENS = {"admin_token": "A", "read_token": "R", "push_token": "P"}
SIGN_IN = {"auth_header": "X-Forwarded-Email", "trusted_proxies": ["127.0.0.1"]}
ALL = {"read", "push", "admin"}
# By the server's settings, what each credential is allowed.
ALLOWED = {
    "no token": ({}, {"none": {"read", "push"}, "wrong": {"read", "push"}, "owner": ALL}),
    "admin_no_token": ({"admin_no_token": True}, {"none": {"read", "push"}, "owner": ALL}),
    "admin token": ({"admin_token": "A"}, {"none": (), "wrong": (), "owner": (), "signed in": (), "A": ALL}),
    "read token": ({"read_token": "R"}, {"none": (), "R": {"read"}, "owner": ALL}),
    "push token": ({"push_token": "P"}, {"none": {"read"}, "P": {"push"}, "owner": ALL}),
    "everything": (
        TOKENS | SIGN_IN,
        {"none": (), "wrong": (), "A": ALL, "R": {"read"}, "P": {"push"}, "signed in": {"read"}},
    ),
    "another proxy": (SIGN_IN | {"trusted_proxies": ["10.0.0.1"]}, {"signed in": (), "owner": ALL}),
}


@pytest.fixture(scope="module")
def secret(tmp_path_factory):
    with owner_secret(tmp_path_factory.mktemp("data")) as secret:
        yield secret


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=60) as http:
        yield http


def application(settings, secret=None):
    """The real routes behind the real guard. Each answers 200 in place of doing its work."""
    app = admin_app(settings, admin_routes(Context(settings, Store(settings))), [], secret)
    for route in app.routes:
        route.app = JSONResponse({})
    return app


@pytest.fixture(scope="module")
def port(secret):
    """Gives the URL of an admin port with some settings."""
    urls = {}
    with ExitStack() as stack:

        def url_of(**settings):
            if repr(settings) not in urls:
                listener, urls[repr(settings)] = stack.enter_context(loopback_listener())
                stack.enter_context(ThreadedServer(application(Settings(**settings), secret), listener))
            return urls[repr(settings)]

        yield url_of


def status(http, url, route, headers=None, **options):
    method, path = re.sub(r"\{.*?\}", "x", route).split()
    return http.request(method, url + path, headers=headers, **options).status_code


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_every_route_is_listed():
    routes = application(Settings()).routes
    assert {f"{method} {route.path}" for route in routes for method in route.methods - {"HEAD"}} == {*ROUTES}


@pytest.mark.parametrize("server", ALLOWED)
def test_every_route_against_every_credential(port, http, secret, server):
    settings, allowed = ALLOWED[server]
    special = {"none": {}, "owner": bearer(secret.value), "signed in": {"x-forwarded-email": "a@example.com"}}
    for credential, rights in allowed.items():
        headers = special.get(credential, bearer(credential))
        found = {route: status(http, port(**settings), route, headers) for route in ROUTES}
        assert set(found.values()) <= {200, 401, 403}
        let_through = {route for route in ROUTES if found[route] == 200}
        assert let_through == {route for route in ROUTES if ROUTES[route] in {"open", *rights}}, credential


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"sec-fetch-site": "cross-site", "origin": "https://other.example"}, 403),
        ({"sec-fetch-site": "same-site", "origin": "http://127.0.0.1:3000"}, 403),
        ({"origin": "http://127.0.0.1:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-origin", "origin": "null"}, 200),
        ({"origin": "http://rum.lan:8471", "host": "rum.lan:8471"}, 200),
    ],
)
def test_another_site_cannot_use_the_password_that_a_browser_remembers(port, http, headers, expected):
    for route in ROUTES:
        found = status(http, port(admin_token="A"), route, headers, auth=("anyone", "A"))
        assert found == (200 if route.startswith("GET") else expected), route


def test_a_browser_with_too_weak_a_token_is_asked_for_another(port, http):
    url = port(**TOKENS | SIGN_IN)
    assert status(http, url, PUSH, bearer("R")) == 403
    assert status(http, url, PUSH, bearer("R") | {"accept": "text/html"}) == 401


@pytest.mark.parametrize(
    "header", ["Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "CF-Connecting-IP"]
)
def test_a_port_with_no_token_refuses_a_forwarding_header(port, http, header):
    assert status(http, port(), READ, {header: "x"}) == status(http, port(), PUSH, {header: "x"}) == 403
    assert status(http, port(admin_no_token=True), READ, {header: "x"}) == 200


def test_a_page_that_points_its_name_at_the_port_gets_nothing(port, http):
    for url, expected in ((port(), 403), (port(**TOKENS | SIGN_IN), 401)):
        host = {"host": url.replace("http://127.0.0.1", "other.example")}
        assert status(http, url, READ, host) == expected
    assert status(http, url, READ, host | {"x-forwarded-email": "a@example.com"}) == 401
    assert status(http, url, READ, {"host": "rum.example.com", "x-forwarded-email": "a@example.com"}) == 200


@pytest.mark.slow
def test_behind_a_stock_nginx(port, http, tmp_path):
    servers = {"open": port(), "push": port(push_token="P"), "read": port(read_token="R")}
    block = " ".join(f"location /{name}/ {{ proxy_pass {url}/; }}" for name, url in servers.items())
    with running_nginx(tmp_path, block) as nginx:
        for route in ROUTES:
            assert (status(http, f"{nginx}/open", route) == 200) == (ROUTES[route] == "open"), route
        refusal = http.get(f"{nginx}/open/api/export")
        assert (refusal.status_code, "through a proxy, set read_token" in refusal.text) == (403, True)
        assert status(http, f"{nginx}/push", READ) == status(http, f"{nginx}/push", READ, bearer("P")) == 403
        assert status(http, f"{nginx}/push", PUSH, bearer("P")) == 200
        assert status(http, f"{nginx}/read", READ, bearer("R")) == 200


@pytest.mark.slow
def test_the_documented_sign_in_through_nginx(port, http, tmp_path):
    [recipe] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/access.md").read_text(), re.DOTALL)
    signed_in = 'if ($cookie_s != "ada") { return 401; } add_header X-Auth-Request-Email ada always;'
    (tmp_path / "sign-in").mkdir()
    with running_nginx(tmp_path / "sign-in", f"location / {{ {signed_in} return 202; }}") as sign_in:
        recipe = recipe.replace("http://127.0.0.1:4180", sign_in)
        with running_nginx(
            tmp_path, recipe.replace("http://127.0.0.1:8471", port(**TOKENS | SIGN_IN))
        ) as url:
            forged = {"x-forwarded-email": "a@example.com"}
            assert status(http, url, READ, {"cookie": "s=ada"}) == 200
            assert status(http, url, READ, forged) == 401
            assert status(http, url, "GET /api/ci/results", forged) == 401
            assert status(http, url, PUSH, bearer("P")) == 200


@contextmanager
def variables(**values):
    with pytest.MonkeyPatch.context() as patch:
        for name in TOKENS:
            patch.setenv(f"RUMLINE_{name.upper()}", values.get(name, ""))
        yield


def test_a_command_takes_the_token_that_its_request_needs(port):
    client = AdminClient(port(**TOKENS | SIGN_IN))
    with variables(read_token="R", push_token="P"):
        assert client.get("/api/status") == client.post("/api/ci/results", {}) == {}
    with variables(admin_token="A"):
        assert client.get("/api/status") == client.post("/api/ci/results", {}) == {}
    with variables(push_token="P"), pytest.raises(InputError, match="RUMLINE_READ_TOKEN"):
        client.get("/api/status")


def test_a_command_finds_the_owners_secret_and_gives_it_to_no_other_server(port, secret):
    assert secret.path.stat().st_mode & 0o777 == 0o600
    with variables():
        assert AdminClient(port(read_token="R")).post("/api/ci/results", {}) == {}
    hint = secret.hint(("127.0.0.1", 8471))
    assert secret.value not in hint
    assert find_owner_secret(hint, ("127.0.0.1", 8471)) == secret.value
    assert find_owner_secret(hint, ("127.0.0.1", 9000)) is None
    assert find_owner_secret(f"guess {secret.path}", ("127.0.0.1", 8471)) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"admin_token": "A", "push_token": "A"}, "must differ"),
        ({"auth_header": "X-User"}, "trusted_proxies"),
    ],
)
def test_settings_that_would_leave_a_door_open_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Settings(**settings)
