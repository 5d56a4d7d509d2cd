import threading

import httpx
import pytest
from playwright.sync_api import expect
from starlette.staticfiles import StaticFiles

from rumline.demo.mail import DEFAULT_DELAY_MS, STATIC_DIR, serving_mail
from rumline.selftest.driver import click, load
from rumline.service import listen
from rumline_core.server import ThreadedServer
from rumline_core.settings.model import DEFAULT_T_MS

pytestmark = pytest.mark.slow

COLLECTOR = "http://127.0.0.1:8470"
SLOW_AUDIENCE = threading.Event()


@pytest.fixture(scope="module")
def mail():
    with (
        listen("127.0.0.1", 0, "--demo-port") as listener,
        serving_mail(listener, COLLECTOR, "http://127.0.0.1:8471", SLOW_AUDIENCE) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


def test_the_front_end_works_as_plain_static_files(chromium):
    with (
        listen("127.0.0.1", 0, "--port") as listener,
        ThreadedServer(StaticFiles(directory=STATIC_DIR, html=True), listener),
        chromium.new_context() as context,
    ):
        page = context.new_page()
        problems = []
        page.on("console", lambda line: problems.append(line.text) if line.type == "error" else None)
        load(page, f"http://127.0.0.1:{listener.getsockname()[1]}/")
        click(page, "[data-message=m3]", "open-message")
        assert page.inner_text("#reader h2") == "Your invoice is ready"
        assert problems == []
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.fixture
def phone(chromium, mail):
    with chromium.new_context(viewport={"width": 390, "height": 700}) as context:
        context.route(f"{COLLECTOR}/**", lambda route: route.abort())
        yield context.new_page()


def test_on_a_phone_an_opened_message_is_on_the_screen(phone, mail):
    load(phone, str(mail.base_url))
    click(phone, "[data-message=m3]", "open-message")
    expect(phone.locator("#reader h2")).to_be_in_viewport()


def test_a_double_click_sends_one_message(phone, mail):
    load(phone, f"{mail.base_url}?slow-backend=on&delay=400")
    requests = []
    phone.on("request", lambda request: requests.append(request.url))
    phone.click("#compose")
    phone.fill("[name=subject]", "Only once")
    phone.dblclick("#draft button")
    expect(phone.locator("#list")).to_contain_text("Only once")
    assert len(requests) == 1


def test_a_switch_at_its_default_delay_frustrates(phone, mail):
    load(phone, str(mail.base_url))
    assert int(phone.input_value("[name=delay]")) == DEFAULT_DELAY_MS > 4 * DEFAULT_T_MS["transition"]


def test_the_switch_of_the_simulated_app_reaches_it_and_survives_a_reload(phone, mail):
    load(phone, str(mail.base_url))
    for wanted in (True, False):
        with phone.expect_response("**/slow-audience"):
            phone.set_checked("#slow-audience", wanted)
        load(phone, str(mail.base_url))
        assert (SLOW_AUDIENCE.is_set(), phone.is_checked("#slow-audience")) == (wanted, wanted)


def test_a_release_from_the_address_stays_text(mail):
    page = mail.get("/", params={"release": '"><b>'}).text
    assert 'data-release="&quot;&gt;&lt;b&gt;"' in page


@pytest.mark.parametrize(
    ("host", "collector"), [("localhost:8472", "localhost"), ("x; img-src *", "127.0.0.1")]
)
def test_the_collector_is_named_as_the_browser_names_the_app(mail, host, collector):
    answer = mail.get("/", headers={"Host": host})
    assert f'src="http://{collector}:8470/rumline-auto.js"' in answer.text
    assert f"connect-src 'self' http://{collector}:8470;" in answer.headers["content-security-policy"]


@pytest.mark.parametrize("delay", ["", "-1", "5001", "soon", "1e9"])
def test_a_bad_delay_is_refused(mail, delay):
    answer = mail.get("/data/messages.json", params={"slow-backend": "on", "delay": delay})
    assert answer.status_code == 400
    assert "delay" in answer.text
