"""A fake clock, so that tests of deadlines and rate limits do not depend on machine speed."""

import threading
from concurrent.futures import Future, wait

from support.http_server import stall_response


class FakeClock:
    """Replaces the `time` module. Only `sleep` advances it."""

    def __init__(self):
        self.now = 0.0
        self.thread_state = threading.local()

    def monotonic(self):
        self.thread_state.last_reading = now = self.now
        return now

    def sleep(self, seconds):
        self.now += seconds


def install_fake_clock(monkeypatch, server):
    """Measure download deadlines on `server.clock`, which the server's routes can advance."""
    clock = server.clock = FakeClock()

    class FakeClockFuture(Future):
        def result(self, timeout=None):
            # The caller computed `timeout` from its last reading; a route may have slept since.
            end_time = clock.thread_state.last_reading + timeout
            while clock.now < end_time and not self.done():
                wait([self], 0.01)
            return super().result(0)

    monkeypatch.setattr("clustering.sources.http_client.time", clock)
    monkeypatch.setattr("clustering.sources.http_client.Future", FakeClockFuture)
    return clock


def create_delayed_route(seconds, route=stall_response):
    """Advance the server's fake clock by `seconds`, then run `route`."""

    def handle_request(handler):
        handler.server.clock.sleep(seconds)
        route(handler)

    return handle_request
