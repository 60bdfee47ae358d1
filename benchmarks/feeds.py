"""Time from 100 slow feeds to a word table, against feedparser: `python -m benchmarks.feeds`.

The feeds are the captures in GROUPFINDER_DATA, or else the small synthetic demo feeds.
"""

import argparse
import multiprocessing
import os
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import feedparser
import pandas as pd

from benchmarks.timing import print_row
from clustering.preprocessing.text.word_counts import DEFAULT_FREQUENCY_RANGE, build_word_table
from clustering.runtime import limits
from clustering.runtime.paths import DASHBOARD
from clustering.sources.feeds import read_feeds
from support.http_server import start_http_server

FEED_COUNT = 100
RESPONSE_DELAY_SECONDS = 0.3


def list_feed_files() -> list[Path]:
    """Exclude OPML lists and JSON Feed, which feedparser does not parse."""
    captures = Path(os.environ.get("GROUPFINDER_DATA", "no-such-directory")) / "feeds"
    directory = captures if captures.is_dir() else DASHBOARD / "data" / "feeds"
    return sorted(path for path in directory.iterdir() if path.suffix not in (".json", ".opml"))


def reply_after_delay(content: bytes, handler: Any) -> None:
    time.sleep(RESPONSE_DELAY_SECONDS)
    handler.send_reply(content)


def run_servers(host_count: int, parent: Connection) -> None:
    """Run in a child process, so that the servers do not compete with the reader for the GIL."""
    files = enumerate(islice(cycle(list_feed_files()), FEED_COUNT))
    routes = {f"/{index}": partial(reply_after_delay, path.read_bytes()) for index, path in files}
    with ExitStack() as stack:
        servers = [
            stack.enter_context(start_http_server(routes, address=f"127.0.0.{index + 1}"))
            for index in range(host_count)
        ]
        urls = [server.get_url(path) for path, server in zip(routes, cycle(servers))]
        parent.send(([server.host for server in servers], urls))
        parent.recv()


def read_with_groupfinder(urls: list[str]) -> pd.DataFrame:
    return build_word_table(read_feeds(urls, refresh=True), DEFAULT_FREQUENCY_RANGE).table


def read_with_feedparser(urls: list[str]) -> pd.DataFrame:
    counts = []
    for url in urls:
        entries = feedparser.parse(url).entries
        text = " ".join(f"{entry.get('title', '')} {entry.get('summary', '')}" for entry in entries)
        counts.append(Counter(re.findall(r"[^\W\d_]+", re.sub("<[^>]+>", " ", text).lower())))
    document_counts = Counter(word for feed_counts in counts for word in feed_counts)
    low, high = DEFAULT_FREQUENCY_RANGE
    words = [word for word, count in document_counts.items() if low < count / len(counts) < high]
    rows = [[feed_counts[word] for word in words] for feed_counts in counts]
    return pd.DataFrame(rows, columns=words)


def measure_reader(read: Callable[[list[str]], pd.DataFrame], host_count: int) -> float:
    connection, child_connection = multiprocessing.Pipe()
    server_process = multiprocessing.get_context("spawn").Process(
        target=run_servers, args=(host_count, child_connection), daemon=True
    )
    server_process.start()
    child_connection.close()
    allowed_hosts, urls = connection.recv()
    os.environ["GROUPFINDER_ALLOW_HOSTS"] = os.environ["no_proxy"] = ",".join(allowed_hosts)
    start = time.perf_counter()
    table = read(urls)
    seconds = time.perf_counter() - start
    connection.send("stop")
    server_process.join()
    assert len(table) == FEED_COUNT
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", default=[4, 5, 10])
    host_counts = parser.parse_args().hosts
    file_count, delay = len(list_feed_files()), RESPONSE_DELAY_SECONDS
    print(f"{FEED_COUNT} feeds from {file_count} files, each answered after {delay:g} s;")
    print(f"at most {limits.CONCURRENT_DOWNLOADS_PER_HOST} downloads at once from a host.\n")
    print("| Hosts | Groupfinder, s | feedparser loop, s | Times faster |\n|--:|--:|--:|--:|")
    # The feedparser loop is sequential, so its time does not depend on the host count.
    peer_seconds = measure_reader(read_with_feedparser, host_counts[0])
    for host_count in host_counts:
        seconds = measure_reader(read_with_groupfinder, host_count)
        ratio = peer_seconds / seconds
        print_row(host_count, f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{ratio:.1f}")


if __name__ == "__main__":
    main()
