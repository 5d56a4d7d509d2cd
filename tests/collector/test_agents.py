"""Browser, device and operating system, and who is a bot."""

import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from rumline_collector.agents import Agents

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
WINDOWS = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/130.0.0.0 Safari/537.36"
ANDROID = f"Mozilla/5.0 (Linux; Android 10; K) {WEBKIT} Chrome/130.0.0.0 Mobile Safari/537.36"
IPAD = "Mozilla/5.0 (iPad; CPU OS 17_4 like Mac OS X) AppleWebKit/605.1 Version/17.4 Mobile/15 Safari/604.1"
MAC = f"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) {WEBKIT} Version/18.1 Safari/605.1.15"
PHONE = ("chrome", "mobile", "android")


def android(model, mobile="Mobile "):
    return ANDROID.replace("; K)", f"; {model})").replace("Mobile ", mobile)


def describe(agent, keep_bots=False):
    described = Agents(keep_bots).describe(agent.encode("latin-1", "replace"))
    return described and (described.browser, described.device, described.os)


@pytest.mark.parametrize(
    ("agent", "described"),
    [
        (WINDOWS, ("chrome", "desktop", "windows")),
        (WINDOWS + " Edg/130.0.0.0", ("edge", "desktop", "windows")),
        (WINDOWS + " OPR/115.0.0.0", ("opera", "desktop", "windows")),
        (
            WINDOWS.replace("Windows NT 10.0; Win64; x64", "X11; CrOS x86_64"),
            ("chrome", "desktop", "chromeos"),
        ),
        (MAC, ("safari", "desktop", "macos")),
        (ANDROID, PHONE),
        (android("K", mobile=""), ("chrome", "tablet", "android")),
        (ANDROID.replace("Chrome/", "SamsungBrowser/26.0 Chrome/"), ("samsung", "mobile", "android")),
        (IPAD, ("safari", "tablet", "ios")),
        (IPAD.replace("iPad", "iPhone").replace("Version", "CriOS"), ("chrome", "mobile", "ios")),
        (
            "Mozilla/5.0 (X11; Linux x86_64; rv:132.0) Gecko/20100101 Firefox/132.0",
            ("firefox", "desktop", "linux"),
        ),
        *(
            (client, ("other", "other", "other"))
            for client in ("curl/8.5.0", "Python-urllib/3.11", "Java/17", "HTTPie/3.2", "", "\xff")
        ),
        *(
            (android(model), PHONE)
            for model in (
                "CUBOT X30",
                "M bot 51",
                "M Bot 60 Build/NRD90M; wv",
                "FEVER",
                "Sonic 2",
                "Spider 8",
            )
        ),
        (android("CPH2557 Build/AP3A.240617.008; wv"), PHONE),
        (android("moto g power (2022) Build/RRQ31.Q3; wv").replace("Android 10", "Android 11"), PHONE),
        (android("M BOT TAB 103", mobile=""), ("chrome", "tablet", "android")),
        *(
            (android(model, mobile), ("chrome", "other", "android"))
            for model in ("BRAVIA 4K VH2", "AFTKA", "AFTMM Build/NS6", "SMART TV", "MiTV-AXSO0", "MIBOX4")
            for mobile in ("Mobile ", "")
        ),
    ],
    ids=lambda value: str(value)[13:60],
)
def test_people(agent, described):
    assert describe(agent) == described


@pytest.mark.parametrize(
    ("agent", "version"),
    [
        (MAC, "safari 18"),
        (WINDOWS, "chrome 130"),
        (WINDOWS + " Edg/131.0.0.0", "edge 131"),
        (WINDOWS.replace("130", "123456"), "chrome"),
        ("Lynx/2.9", "other"),
    ],
)
def test_a_version_is_the_browser_and_its_major_number(agent, version):
    assert Agents(keep_bots=True).describe(agent.encode()).browser_version == version


@pytest.mark.parametrize(
    "app",
    ["Viber/21.0", "SogouMobileBrowser/5.28", "MetaIAB Facebook", "[FB_IAB/FB4A;FBDV/M bot 51;FBSV/10]"],
)
def test_people_in_an_apps_browser_are_no_bots(app):
    assert describe(f"{android('M bot 51')} {app}")[1:] == ("mobile", "android")


@pytest.mark.parametrize(
    "agent",
    [
        WINDOWS.replace("Chrome", "HeadlessChrome"),
        android("moto g power (2022)").replace("Android 10", "Android 11"),
        "facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)",
        *("ChatGPT-User", "examplebot/1", "WhatsApp/2.23.20.0"),
        *(
            f"{browser} {mark}"
            for browser in (WINDOWS, ANDROID)
            for mark in (
                *("Chrome-Lighthouse", "(compatible; Googlebot/2.1; +http://www.google.com/bot.html)"),
                *("GoogleOther", "Google Web Preview", "Checkly/1.0", "KTXN/1", "GomezAgent 3.0", "PTST/240"),
                *("Claude-User", "Perplexity-User/1.0", "GTmetrix", "PingdomPageSpeed", "DatadogSynthetics"),
                *("DebugBear", "Prerender"),
            )
        ),
    ],
    ids=lambda agent: agent[-24:],
)
def test_bots(agent):
    assert describe(agent) is None
    assert describe(agent, keep_bots=True) is not None


def test_nearly_all_of_the_lists_own_examples_are_bots():
    """The rest are the apps that people browse in, and HTTP clients."""
    crawlers = [entry for entry in CRAWLER_USER_AGENTS_DATA if "http-library" not in entry.get("tags", ())]
    examples = [agent for entry in crawlers for agent in entry["instances"]]
    assert sum(describe(agent) is None for agent in examples) > 0.98 * len(examples) > 1000


def test_a_burst_of_new_agents_is_described_in_full():
    agents = Agents(keep_bots=False)
    burst = (agents.describe(android(f"SM-A{number} Build/TP1A").encode()) for number in range(5000))
    assert {(agent.browser, agent.device, agent.os) for agent in burst} == {PHONE}
