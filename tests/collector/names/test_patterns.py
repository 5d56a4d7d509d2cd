import json

import pytest

from rumline_core.errors import InputError
from rumline_core.routes import Routes
from rumline_core.settings import load_settings
from testkit.intake import parsers

PATTERNS = ["/users/new", "/users/:name", "/users/:name/repos/:repo", "/docs/*", "/404", "/café/:dish"]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/users/new", "/users/new"),
        ("/users/ann", "/users/:name"),
        ("/users/ann/", "/users/:name"),
        ("/users/ann;jsid=1", "/users/:name"),
        ("/users/:id", "/users/:name"),  # as the snippet sends it
        ("/users/ann/repos/rum", "/users/:name/repos/:repo"),
        ("/users/ann/stars/12", "/users/ann/stars/:id"),
        ("/users", "/users"),
        ("/docs", "/docs/*"),
        ("/docs/a/b", "/docs/*"),
        ("/docsify", "/docsify"),
        ("/404", "/404"),
        ("/caf%C3%A9/soup", "/café/:dish"),
        ("/", "/"),
    ],
)
def test_the_first_pattern_that_matches_is_the_name(path, name):
    assert Routes(PATTERNS).name(path) == name


def test_patterns_apply_to_every_format_and_only_to_their_own_app():
    formats = parsers(apps={"hub": {"routes": PATTERNS}, "plain": {}})

    def names(app, path):
        sent = {"name": path, "total": 5, "metric": "LCP", "value": 5}
        native = formats["/beacon"](
            b"", json.dumps({"app": app, "events": [sent], "vitals": [sent]}).encode()
        )
        query = f"app={app}&name=LCP&value=5&t_done=5&url=https://x{path}&u=https://x{path}".encode()
        rows = [*native.events, *native.vitals, *formats["/beacon/web-vitals"](query, b"").vitals]
        return [row[2] for row in [*rows, *formats["/beacon/boomerang"](query, b"").events]]

    for _ in range(2):  # the second time from what the checks remember
        assert names("plain", "/users/ann") == ["/users/ann"] * 4
        assert names("hub", "/users/ann") == ["/users/:name"] * 4
        assert names("plain", "/order/12?secret") == ["/order/:id"] * 4
        assert names("plain", "/reset/" + "a1" * 20_000) == ["/reset/:id"] * 4
    assert formats["/beacon"](b"app=hub&total=5&name=users/12", b"").events[0][2] == "users/12"


@pytest.mark.parametrize(
    "pattern", ["users/:name", "/a/*/b", "/a*", "/a?b=:c", "/a/:", "/a/:b.json", "/" + "a" * 200]
)
def test_a_bad_pattern_stops_the_start(tmp_path, pattern):
    (tmp_path / "rumline.toml").write_text(f'[apps.hub]\nroutes = ["{pattern}"]\n')
    with pytest.raises(InputError, match=r"apps\.hub\.routes|a route of the app hub"):
        load_settings(tmp_path / "rumline.toml")


def test_a_setting_merges_names_that_differ_by_a_trailing_slash():
    def names(**settings):
        read = parsers(**settings)["/beacon"]
        events = [{"name": name, "total": 5} for name in ("/about/", "/about", "/", "/a/12//", "open/")]
        return [event[2] for event in read(b"", json.dumps({"app": "a", "events": events}).encode()).events]

    assert names() == ["/about/", "/about", "/", "/a/:id//", "open/"]
    assert names(merge_trailing_slash=True) == ["/about", "/about", "/", "/a/:id", "open/"]
