from rumline.demo.settings import kept_apart
from rumline_core.settings import Settings


def test_the_demo_stays_out_of_a_real_installation():
    apps = {"shop": {}, "mail": {"origins": ["https://mail.example.com"], "t_ms": 250}}
    real = Settings(
        clickhouse="http://db.example.com", cluster="main", public_url="https://example.com", apps=apps
    )
    demo = kept_apart(real)
    assert (demo.clickhouse, demo.cluster, demo.public_url) == (None, None, None)
    assert set(demo.apps) == {"mail", "mail-simulated"}
    assert (demo.apps["mail"].origins, demo.apps["mail"].t_ms["load"]) == ((), 250)


def test_the_demo_takes_any_app_unless_apps_are_configured():
    assert kept_apart(Settings()).apps == {}
