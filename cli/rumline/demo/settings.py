"""The demo's settings, where they differ from the user's."""

from rumline.demo.mail import APP
from rumline.demo.simulation import SIMULATED_APP
from rumline_core.settings import AppSettings, Settings


def kept_apart(settings: Settings) -> Settings:
    """The folder or shell may be set up for a real installation, which simulated data must never reach."""
    apps = {
        app: settings.apps.get(app, AppSettings()).model_copy(update={"origins": ()})
        for app in (APP, SIMULATED_APP)
    }
    return settings.model_copy(
        update={
            "clickhouse": None,
            "cluster": None,
            "public_url": None,
            "apps": apps if settings.apps else {},
            "keep_bots": True,  # a headless browser is a fair visitor to a demo
        }
    )
