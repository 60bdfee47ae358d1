"""Geocodes postal addresses, with one rate limiter and one cache for all sessions."""

import json
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from cachetools import TTLCache
from geopy.adapters import BaseSyncAdapter
from geopy.exc import GeopyError
from geopy.geocoders import Nominatim, OpenCage, Photon

from clustering.core import Dataset, GroupfinderError, Role, Settings
from clustering.core.formatting import deduplicate_names
from clustering.runtime import limits
from clustering.sources import http_client

# After HTTP 429 or 5xx, all sessions back off for 2, 4, 8, then 16 intervals, or for Retry-After.
_MAX_ATTEMPTS = 4
_MAX_PAUSE_SECONDS = 3600.0
# During a longer pause, a request fails instead of blocking its session.
_MAX_WAIT_SECONDS = 60.0
_MAX_ADDRESS_LENGTH = 200
_MATCH_DTYPES = {"Matched address": "str", "Latitude": "float64", "Longitude": "float64"}
_RESULTS_KEPT = "What was found so far is kept."
_RETRY_LATER = f"{_RESULTS_KEPT} Try again later."


@dataclass(frozen=True)
class Service:
    """A geopy geocoder. It must send any API key in the URL: `http_client` sets the headers."""

    geocoder_class: Any
    url: str
    attribution: str
    requires_key: bool = False


_OSM = "© OpenStreetMap contributors"
SERVICES = {
    "photon": Service(Photon, "https://photon.komoot.io", f"Photon, {_OSM}"),
    "nominatim": Service(Nominatim, "https://nominatim.openstreetmap.org", f"Nominatim, {_OSM}"),
    "opencage": Service(OpenCage, "https://api.opencagedata.com", "OpenCage", requires_key=True),
}


class Match(NamedTuple):
    address: str
    latitude: float
    longitude: float


class RateLimiter:
    """Grants one request permit per GEOCODE_INTERVAL_SECONDS, in FIFO order."""

    def __init__(self) -> None:
        self._queue: deque[object] = deque()
        self._next_permit_time = -math.inf
        self._lock = threading.Lock()

    def acquire_permit(self, on_wait: Callable[[], None]) -> None:
        """Block until a request may start. `on_wait` runs at each poll, and may raise to cancel."""
        self._queue.append(ticket := object())
        try:
            while not self._try_acquire_permit(ticket):
                on_wait()
                time.sleep(min(0.25, max(0.02, self._next_permit_time - time.monotonic())))
        finally:
            with self._lock:
                self._queue.remove(ticket)

    def pause_requests(self, seconds: float) -> None:
        with self._lock:
            resume_time = time.monotonic() + min(seconds, _MAX_PAUSE_SECONDS)
            self._next_permit_time = max(self._next_permit_time, resume_time)

    def _try_acquire_permit(self, ticket: object) -> bool:
        with self._lock:
            delay = self._next_permit_time - time.monotonic()
            if delay > _MAX_WAIT_SECONDS:
                problem = "The address service has asked for a pause."
                remedy = f"{_RESULTS_KEPT} Try again in {math.ceil(delay / 60)} minutes."
                raise GroupfinderError("geocoder-busy", problem, remedy)
            if delay > 0 or self._queue[0] is not ticket:
                return False
            self._next_permit_time = time.monotonic() + limits.GEOCODE_INTERVAL_SECONDS
            return True


_rate_limiter = RateLimiter()
_cache: TTLCache[tuple[str, str], Match | None] = TTLCache(
    limits.GEOCODE_CACHE_ENTRIES, limits.GEOCODE_CACHE_SECONDS
)
_cache_lock = threading.Lock()


class _HTTPClientAdapter(BaseSyncAdapter):
    """Applies the deadline, size limit and IP filter of `http_client` to geopy's requests."""

    def get_text(self, url: str, *, timeout: float, headers: object) -> str:
        return http_client.fetch_url(url, timeout).content.decode(errors="replace")

    def get_json(self, url: str, *, timeout: float, headers: object) -> object:
        return json.loads(self.get_text(url, timeout=timeout, headers=headers))


class Geocoder:
    """A client of the service that the environment configures. `host` receives the addresses."""

    def __init__(self) -> None:
        name = os.environ.get("GROUPFINDER_GEOCODER", "").strip().lower() or "photon"
        if name not in SERVICES:
            raise _create_config_error(f"set GROUPFINDER_GEOCODER to one of {', '.join(SERVICES)}")
        service, api_key = SERVICES[name], os.environ.get("GROUPFINDER_GEOCODER_KEY", "").strip()
        if service.requires_key and not api_key:
            raise _create_config_error("set GROUPFINDER_GEOCODER_KEY")
        self._url = os.environ.get("GROUPFINDER_GEOCODER_URL", "").strip() or service.url
        self.host, self.attribution = http_client.get_host(self._url), service.attribution
        if not (self.host and self._url.startswith(("http://", "https://"))):
            raise _create_config_error("set GROUPFINDER_GEOCODER_URL to a full web address")
        components = urlsplit(self._url)
        self._geocoder = service.geocoder_class(
            scheme=components.scheme,
            domain=components.netloc + components.path,
            timeout=limits.GEOCODE_SECONDS,
            user_agent="Groupfinder",
            adapter_factory=_HTTPClientAdapter,
            **({"api_key": api_key} if service.requires_key else {}),
        )

    def find_match(self, address: str, on_wait: Callable[[], None] = lambda: None) -> Match | None:
        """Return None if the service has no match. A failure raises, and is not cached."""
        address = " ".join(address.split())[:_MAX_ADDRESS_LENGTH]
        key = (self._url, address.casefold())
        with _cache_lock:
            if key in _cache:
                return _cache[key]
        match = self._geocode_with_retries(address, on_wait)
        with _cache_lock:
            _cache[key] = match
        return match

    def _geocode_with_retries(self, address: str, on_wait: Callable[[], None]) -> Match | None:
        # No error quotes or chains the service's response, which can contain the API key.
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            _rate_limiter.acquire_permit(on_wait)
            try:
                return _convert_location(self._geocoder.geocode(address))
            except http_client.HTTPStatusError as error:
                if (status := error.status) != 429 and status < 500:
                    problem = f"The address service refused the request (error {status})."
                    remedy = f"{_RESULTS_KEPT} If it happens again, tell whoever runs this site."
                    raise GroupfinderError("geocoder-refused", problem, remedy) from None
                backoff = limits.GEOCODE_INTERVAL_SECONDS * 2**attempt
                _rate_limiter.pause_requests(max(error.retry_after, backoff))
            except GroupfinderError as error:
                if error.code == "private-address":
                    raise _create_config_error("list its host in GROUPFINDER_ALLOW_HOSTS") from None
                problem = f"The address service failed. {error.problem}"
                raise GroupfinderError("geocoder-failed", problem, _RETRY_LATER) from None
            except (GeopyError, ValueError, LookupError, TypeError, AttributeError):
                problem = "The address service gave an answer that could not be understood."
                raise GroupfinderError("geocoder-failed", problem, _RETRY_LATER) from None
        problem = f"The address service is busy or out of order (error {status})."
        raise GroupfinderError("geocoder-busy", problem, _RETRY_LATER)


class GeocodingJob:
    """Geocodes a table's addresses for one session. It can be interrupted and resumed."""

    def __init__(self, source: Dataset, columns: Sequence[str]) -> None:
        self.source, self.columns = source, list(columns)
        self.addresses = _join_columns(source.table, columns)
        self.results: dict[str, Match | None] = {}
        # The addresses whose coordinates the user entered, and those whose request failed.
        self._manual: set[str] = set()
        self._failed: set[str] = set()

    def list_distinct_addresses(self) -> list[str]:
        return self.addresses[self.addresses != ""].unique().tolist()

    def list_eligible_addresses(self) -> list[str]:
        """Addresses with manual coordinates do not count towards GEOCODE_ADDRESSES."""
        distinct = self.list_distinct_addresses()
        queries = [address for address in distinct if address not in self._manual]
        return queries[: limits.GEOCODE_ADDRESSES] + list(self._manual.intersection(distinct))

    def list_pending_addresses(self) -> list[str]:
        """Failed addresses sort last, so that a persistent failure does not block the others."""
        eligible = sorted(self.list_eligible_addresses(), key=self._failed.__contains__)
        return [address for address in eligible if address not in self.results]

    def geocode_pending(self, geocoder: Geocoder, progress: Callable[[int, int], None]) -> None:
        """`progress(done, total)` also runs while rate-limited, and may raise to interrupt."""
        pending = self.list_pending_addresses()
        for done_count, address in enumerate(pending):
            report_progress = partial(progress, done_count, len(pending))
            report_progress()
            try:
                self.results[address] = geocoder.find_match(address, report_progress)
            except GroupfinderError:
                self._failed.add(address)
                raise

    def correct_address(
        self, row: int, text: str, coordinates: tuple[float, float] | None = None
    ) -> None:
        """Replace the address in all rows that share it. With `coordinates`, it is never sent."""
        previous, address = self.addresses[row], " ".join(text.split())
        self.addresses[(self.addresses == previous) if previous else row] = address
        if coordinates:
            self._manual.add(address)
            self.results[address] = Match("Typed in", *coordinates)

    def build_match_table(self) -> pd.DataFrame:
        """Return one row per source row, with missing values where there is no match."""
        matches = {address: match for address, match in self.results.items() if match}
        table = pd.DataFrame(list(matches.values()), list(matches), list(_MATCH_DTYPES))
        return table.astype(_MATCH_DTYPES).reindex(self.addresses).reset_index(drop=True)

    def build_dataset(self, attribution: str) -> Dataset:
        """Append the matched address and its coordinates to every source row."""
        table, matches = self.source.table, self.build_match_table()
        matches.columns = deduplicate_names([*table, *matches])[-len(_MATCH_DTYPES) :]
        roles = dict(zip(matches, (Role.TEXT, Role.LATITUDE, Role.LONGITUDE), strict=True))
        return Dataset(
            self.source.title,
            pd.concat([table, matches], axis=1),
            description=f"Coordinates from {attribution}.",
            defaults=Settings(distance="great-circle", roles=roles),
            read_raw_cells=self.source.read_raw_cells,
        )


def _join_columns(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Return one address per row, which is "" if all its cells are missing."""
    addresses = pd.Series("", table.index, "str")
    for name in columns:
        cells = table[name].astype("str")
        if table[name].dtype == np.float64:
            cells = cells.str.removesuffix(".0")
        addresses += (", " + cells).fillna("")
    return addresses.str.replace(r"\s+", " ", regex=True).str.strip(", ")


def _convert_location(location: Any) -> Match | None:
    if location is None:
        return None
    # geopy repeats the street when it formats a Photon result.
    address = ", ".join(dict.fromkeys(location.address.split(", ")))
    return Match(address[:_MAX_ADDRESS_LENGTH], location.latitude, location.longitude)


def _create_config_error(action: str) -> GroupfinderError:
    problem = "The address service is not set up correctly."
    remedy = f"Whoever runs this site should {action}."
    return GroupfinderError("geocoder-settings", problem, remedy)
