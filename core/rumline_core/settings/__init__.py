"""Settings: flags first, then RUMLINE_* variables, then rumline.toml."""

from rumline_core.settings.loading import load_settings
from rumline_core.settings.model import AppSettings, Limits, Settings

__all__ = ["AppSettings", "Limits", "Settings", "load_settings"]
