import os
import re

import pytest

from rumline_core.errors import InputError
from rumline_core.settings import Limits, Settings, load_settings
from testkit.shared import ROOT


@pytest.fixture(autouse=True)
def clean(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("RUMLINE_")]:
        monkeypatch.delenv(name)


def test_flags_come_before_variables_and_variables_before_the_file(monkeypatch, tmp_path):
    (tmp_path / "rumline.toml").write_text(
        "port = 1\nworkers = 2\nraw_days = 3\nlimits = {apps = 4, age_ms = 5}"
    )
    for name, value in {"PORT": "11", "WORKERS": "12", "LIMITS__APPS": "14", "WINDOWS": "1m, 2h"}.items():
        monkeypatch.setenv(f"RUMLINE_{name}", value)
    settings = load_settings(port=21, workers=None)
    assert (settings.port, settings.workers, settings.raw_days) == (21, 12, 3)
    assert (settings.limits.apps, settings.limits.age_ms, settings.windows) == (14, 5, ("1m", "2h"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    (tmp_path / "rumline.toml").write_bytes('[apps."почта"]\r\nt_ms = 300\r\n'.encode(encoding))
    assert load_settings().apps["почта"].t_ms["load"] == 300


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("port = 70000", "bad setting port = '70000' in rumline.toml"),
        ("[limits]\nbody_byte = 1", "unknown setting limits.body_byte in rumline.toml; did you mean"),
        ("[apps.mail]\norigins = ['https://a.example/path']", "apps.mail.origins"),
        ("[apps.mail]\nt_ms = {click = 3}", "apps.mail.t_ms"),
        ("[apps.mail.names.open]\ntarget = 0.8", "; target belongs under [apps.mail]"),
        ("[apps.mail]\nraw_days = 3", "; raw_days belongs at the top, before any table"),
        ("t_ms = 0", "bad setting t_ms"),
        ("t_ms = true", "expected a number"),
        ("[limits]\nrequests_per_second = true", "limits.requests_per_second = 'True'"),
        ("[limits]\nreleases_per_app = 99_999_999_999", "limits.releases_per_app"),
        ("admin_token = ' '", "bad setting admin_token"),
        ("bands_ms = [300, 100]", "the edges must rise"),
        ("windows = ['soon']", "must be a span"),
        ("cluster = 'main'", "cluster needs a ClickHouse server"),
        ("geoip_file = 'absent.mmdb'", "no such file"),
        ("port = ", "not valid TOML"),
        ("port = 1\nhost =\u00a0'::'", "line 2, column 7); replace the no-break space there"),
        ("host = \u201c::\u201d", "replace the left double quotation mark there"),
        ("[[apps.mail.budgets]]\nmax = '2500'", "a valid number, without quotes or a unit"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "rumline.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        load_settings()


def test_a_misspelt_variable_is_named(monkeypatch):
    monkeypatch.setenv("RUMLINE_ADMIN_TOKN", "hunter2")
    with pytest.raises(InputError, match="did you mean RUMLINE_ADMIN_TOKEN"):
        load_settings()


def test_a_variable_below_a_setting_that_is_no_table_is_named(monkeypatch):
    monkeypatch.setenv("RUMLINE_CLICKHOUSE__PASSWORD", "hunter2")
    with pytest.raises(InputError, match="did you mean RUMLINE_CLICKHOUSE_PASSWORD"):
        load_settings()


def test_thresholds_in_a_variable_may_be_a_table(monkeypatch):
    monkeypatch.setenv("RUMLINE_T_MS", '{"load": 1500}')
    assert load_settings().t_ms == {"load": 1500}


def test_a_token_loses_the_line_break_of_the_file_that_it_came_from(monkeypatch):
    monkeypatch.setenv("RUMLINE_ADMIN_TOKEN", "hunter2\n")
    assert load_settings().admin_token.get_secret_value() == "hunter2"


def test_a_bad_server_address_does_not_show_its_password():
    with pytest.raises(InputError, match="bad setting clickhouse") as caught:
        load_settings(clickhouse="tcp://ann:hunter2@db:9000")
    assert "hunter2" not in str(caught.value)


def test_every_setting_is_documented():
    manual = (ROOT / "docs/configuration.md").read_text()
    assert [
        name for name in [*Settings.model_fields, *Limits.model_fields] if f"`{name}`" not in manual
    ] == []
