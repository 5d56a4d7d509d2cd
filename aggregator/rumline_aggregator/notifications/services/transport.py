"""Posting JSON, through the proxy and with the certificate authorities that the environment names."""

import logging
import os
import ssl
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import orjson

from rumline_aggregator.notifications.services.base import (
    TIMEOUT_S,
    UNTRUSTED_CERTIFICATE,
    DeliveryError,
    status_error,
)
from rumline_core import VERSION
from rumline_core.admin_client import is_loopback

_MAX_RETRY_AFTER_S = 900

logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log URLs


def post_json(
    url: str, document: object, headers: Mapping[str, str] | None = None, verify: bool = True
) -> None:
    headers = {"user-agent": f"rumline/{VERSION}", "content-type": "application/json", **(headers or {})}
    try:
        # Streamed, so that the answer's body is never waited for.
        with (
            _client(url, verify) as client,
            client.stream("POST", url, content=orjson.dumps(document), headers=headers) as response,
        ):
            if not response.is_success:
                raise status_error(response.status_code, _retry_after_s(response))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise DeliveryError(f"cannot be reached: {_cause(error)}") from None


def tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, Mozilla's, and those that the usual variables name."""
    return _tls_context(*map(os.environ.get, ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")))


@cache
def _tls_context(bundle: str | None, *_read_by_openssl: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    if bundle:
        try:
            context.load_verify_locations(bundle)
        except OSError:
            raise DeliveryError(
                "cannot be reached: REQUESTS_CA_BUNDLE names no file of certificates"
            ) from None
    return context


def _client(url: str, verify: bool) -> httpx.Client:
    """httpx would read the proxy variables too, but fails on common values such as NO_PROXY=[::1]."""
    parts, proxies = urlsplit(url), getproxies()
    direct = is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc.rpartition("@")[2])
    proxy = None if direct else proxies.get(parts.scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        return httpx.Client(
            proxy=proxy,
            # Loading the authorities takes longer than a request, and plain HTTP needs none.
            verify=verify and parts.scheme == "https" and tls_context(),
            timeout=TIMEOUT_S,
            trust_env=False,
        )
    except ImportError:
        cure = "a SOCKS proxy needs `pip install socksio`; or set HTTPS_PROXY to an HTTP proxy"
    except (ValueError, httpx.InvalidURL):
        cure = "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be like http://host:port or socks5://host:port"
    raise DeliveryError(f"cannot be reached: {cure}")


def _cause(error: Exception) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return UNTRUSTED_CERTIFICATE
    if isinstance(error, httpx.TimeoutException):
        return f"no answer within {TIMEOUT_S} s"
    if isinstance(error, httpx.ProxyError):
        return "the proxy refuses the connection; check HTTPS_PROXY, or add the host to NO_PROXY"
    # Only a failure to connect is known not to quote the URL or the answer.
    return str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__


def _retry_after_s(response: httpx.Response) -> float:
    try:
        return min(_MAX_RETRY_AFTER_S, float(response.headers.get("retry-after", 0)))
    except ValueError:
        return 0
