"""Waiting for a condition that can only be polled."""

import time


def wait_until(condition, description, timeout_seconds=120, interval_seconds=0.05):
    """Call `condition` until it returns a true value. `description` names it in the error."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Timed out after {timeout_seconds} s waiting until {description}.")
        time.sleep(interval_seconds)
