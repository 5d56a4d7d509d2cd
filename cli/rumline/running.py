"""Reaching the Rumline that has a data directory open."""

from rumline_core.admin_client import AdminClient
from rumline_core.data_dir import running_admin_url
from rumline_core.settings import Settings


def running_instance(settings: Settings) -> AdminClient | None:
    url = running_admin_url(settings.data_dir)
    return admin_client(url, settings) if url else None


def admin_client(url: str, settings: Settings) -> AdminClient:
    return AdminClient(url, settings.admin_token.get_secret_value() if settings.admin_token else None)
