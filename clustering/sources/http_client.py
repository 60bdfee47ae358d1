"""The only HTTP client: public IP addresses only, a size limit, and one deadline per download.

Requests go directly to a transport adapter. A requests Session would apply the environment's
proxies and .netrc, and would read the body of a redirect without a size limit.
"""

import logging
import os
import re
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin, urlparse

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

from clustering.core import GroupfinderError
from clustering.core.version import VERSION
from clustering.runtime import limits

T = TypeVar("T")

_DEFAULT_PORTS = {"http": 80, "https": 443}
_USER_AGENT = f"Groupfinder/{VERSION}"
_HEADERS = {"User-Agent": _USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
# A colon before a number starts a port, as in localhost:8000/feed, and does not end a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?!\d+(?:[/?]|$))", re.IGNORECASE)

_CHECK_URL = "Check the address."
_RETRY_LATER = "Try again later."
_ERROR_MESSAGES = {
    "bad-address": ("This is not a web address.", "Use one that starts with https:// or http://."),
    "private-address": ("The address leads to a private network.", "Use a public address."),
    "unreachable": ("The site could not be reached.", "Check the address, or try again later."),
    "insecure": ("No secure connection to the site could be made.", _CHECK_URL),
    "too-slow": ("The site took too long to answer.", _RETRY_LATER),
    "broken-download": ("The site's answer was cut short or damaged.", _RETRY_LATER),
    "redirect-loop": ("The site keeps sending us on to another address.", _CHECK_URL),
}

# Without a handler, the IP filter logs each private IP address that it rejects to stderr.
logging.getLogger("requests_hardened").addHandler(logging.NullHandler())


class Download(NamedTuple):
    final_url: str
    content: bytes


class HTTPStatusError(GroupfinderError):
    """An error response. `retry_after` is its Retry-After header in seconds, or 0."""

    status: int
    retry_after: float


def fetch_url(url: str, timeout: float | None = None) -> Download:
    """Download `url`, whose scheme is optional, in `timeout` seconds, or raise GroupfinderError."""
    with closing(_Deadline(limits.DOWNLOAD_SECONDS if timeout is None else timeout)) as deadline:
        # A separate thread, because a DNS lookup cannot be interrupted.
        future = start_background_task(lambda: _fetch_with_fallback(url, deadline))
        try:
            return future.result(deadline.get_remaining_seconds())
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            # Not chained: the library's message can contain the resolved IP address.
            raise _translate_error(error) from None


def start_background_task(task: Callable[[], T]) -> Future[T]:
    """Run `task` on a daemon thread. An executor's threads would delay the interpreter's exit."""
    future: Future[T] = Future()

    def run_task() -> None:
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run_task, daemon=True).start()
    return future


def get_host(url: str) -> str:
    """Return the host that `fetch_url` would contact first, or "" if `url` has none."""
    try:
        return urlparse(_list_candidate_urls(url)[0]).hostname or ""
    except ValueError:
        return ""


class _Deadline:
    """Shuts down a download's sockets on close. A socket timeout restarts with every byte."""

    def __init__(self, timeout: float) -> None:
        self._end_time = time.monotonic() + timeout
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()

    def get_remaining_seconds(self) -> float:
        if (seconds := self._end_time - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def register_socket(self, connection: socket.socket) -> socket.socket:
        with self._lock:
            if time.monotonic() >= self._end_time:
                connection.close()
                raise TimeoutError
            # A duplicate, because TLS detaches the original socket.
            self._sockets.append(connection.dup())
        return connection

    def close(self) -> None:
        with self._lock:
            self._end_time = time.monotonic()
            for connection in self._sockets:
                with connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


def _list_candidate_urls(url: str) -> list[str]:
    """Return the absolute URLs that `url` may denote, in order of preference."""
    url = re.sub(r"^(?:feed:)?(?://)?", "", url.strip(), flags=re.IGNORECASE)
    return [url] if _SCHEME.match(url) else [f"https://{url}", f"http://{url}"]


def _fetch_with_fallback(url: str, deadline: _Deadline) -> Download:
    *preferred_urls, fallback_url = _list_candidate_urls(url)
    for preferred_url in preferred_urls:
        with suppress(requests.ConnectionError):
            return _fetch_with_redirects(preferred_url, deadline)
    return _fetch_with_redirects(fallback_url, deadline)


def _fetch_with_redirects(url: str, deadline: _Deadline) -> Download:
    for _ in range(limits.REDIRECTS + 1):
        request = requests.Request("GET", url, headers=_HEADERS).prepare()
        timeout = deadline.get_remaining_seconds()
        with (
            closing(_create_adapter(str(request.url), deadline)) as adapter,
            adapter.send(request, stream=True, timeout=timeout) as response,
        ):
            if not response.is_redirect:
                return Download(url, _read_body(response))
            # http.client decodes headers as Latin-1, but servers encode URLs as UTF-8.
            location = response.headers["Location"].encode("latin-1").decode(errors="replace")
            url = urljoin(url, location)
    raise _create_error("redirect-loop")


def _create_adapter(url: str, deadline: _Deadline) -> HTTPAdapter:
    """Create a transport for one request, which connects only to the IP address it validated."""
    # The adapter uses urlparse too, so the host that is checked is the host that it connects to.
    components = urlparse(url)
    scheme, host = components.scheme, components.hostname
    if scheme not in _DEFAULT_PORTS or not host:
        raise _create_error("bad-address")
    is_allowed = _is_allowed_host(host, components.port or _DEFAULT_PORTS[scheme])
    adapter = HTTPAdapter() if is_allowed else IPFilterAdapter(is_https_proto=scheme == "https")
    pool_class: Any = adapter.poolmanager.pool_classes_by_scheme[scheme]

    class Connection(pool_class.ConnectionCls):  # type: ignore[misc, unused-ignore]
        def _new_conn(self) -> socket.socket:
            return deadline.register_socket(super()._new_conn())

    class Pool(pool_class):  # type: ignore[misc, unused-ignore]
        ConnectionCls = Connection

    adapter.poolmanager.pool_classes_by_scheme = {scheme: Pool}
    return adapter


def _is_allowed_host(host: str, port: int) -> bool:
    allow_list = os.environ.get("GROUPFINDER_ALLOW_HOSTS", "").lower().split(",")
    name = f"[{host}]" if ":" in host else host
    return any(entry.strip() in (name, f"{name}:{port}") for entry in allow_list)


def _read_body(response: requests.Response) -> bytes:
    if response.status_code >= 300:
        raise _create_status_error(response)
    body = bytearray()
    for chunk in response.iter_content(64 * 1024):
        body += chunk
        if len(body) > limits.DOWNLOAD_BYTES:
            problem = f"The download is larger than {limits.DOWNLOAD_BYTES / limits.MB:g} MB."
            raise GroupfinderError("too-large", problem, "Use the address of something smaller.")
    return bytes(body)


def _create_status_error(response: requests.Response) -> HTTPStatusError:
    status, delay = response.status_code, response.headers.get("Retry-After", "").strip()
    problem, remedy = "The site reported a fault", _RETRY_LATER
    if status in (404, 410):
        problem, remedy = "There is nothing at this address", _CHECK_URL
    elif status in (401, 403):
        problem, remedy = "The site does not let us in", "Save the file and upload it instead."
    elif status == 429:
        problem = "The site has had too many requests"
    error = HTTPStatusError("site-error", f"{problem} (error {status}).", remedy)
    error.status, error.retry_after = status, float(delay) if delay.isdecimal() else 0.0
    return error


def _translate_error(error: Exception) -> GroupfinderError:
    if isinstance(error, GroupfinderError):
        return error
    # While reading a body, requests reports a timeout as a ConnectionError.
    if isinstance(error.__context__, urllib3.exceptions.ReadTimeoutError):
        return _create_error("too-slow")
    codes = {
        InvalidIPAddress: "private-address",
        TimeoutError: "too-slow",
        requests.Timeout: "too-slow",
        requests.exceptions.SSLError: "insecure",
        requests.ConnectionError: "unreachable",
        ValueError: "bad-address",
    }
    matches = (code for error_type, code in codes.items() if isinstance(error, error_type))
    return _create_error(next(matches, "broken-download"))


def _create_error(code: str) -> GroupfinderError:
    return GroupfinderError(code, *_ERROR_MESSAGES[code])
