import gzip
import socket
import ssl
import subprocess
import threading
import tracemalloc

import pytest
import requests

from clustering.core import GroupfinderError
from clustering.runtime import limits
from clustering.sources.http_client import Download, HTTPStatusError, fetch_url
from support.fake_clock import create_delayed_route, install_fake_clock
from support.http_server import (
    WAIT_TIMEOUT,
    create_redirect_route,
    stall_response,
    start_http_server,
)

# For downloads on the fake clock. Their socket timeouts are real, and must never expire.
TIMEOUT = 2 * WAIT_TIMEOUT


@pytest.fixture
def server(monkeypatch):
    with start_http_server({"/": b"hello"}) as server:
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
        yield server


@pytest.fixture
def blocked_server():
    """A server that is not in the allow list, and must receive no request."""
    with start_http_server({"/": b"secret"}) as server:
        yield server
    assert server.requests == []


@pytest.fixture
def dns_records(monkeypatch):
    """A mock resolver's records, so that no DNS query leaves the machine."""
    records = {"127.0.0.1": "127.0.0.1"}
    real_getaddrinfo = socket.getaddrinfo

    def getaddrinfo(host, *args, **kwargs):
        if host not in records:
            raise socket.gaierror
        return real_getaddrinfo(records[host], *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return records


def fetch_error(url, timeout=None):
    with pytest.raises(GroupfinderError) as error_info:
        fetch_url(url, timeout)
    return error_info.value


@pytest.mark.parametrize("template", ["http://{}", "  http://{}\n", "{}", "feed://{}", "HTTP://{}"])
def test_url_is_normalised_before_fetching(server, template):
    server.routes["/café menu"] = b"soup"
    assert fetch_url(template.format(f"{server.host}/café menu")).content == b"soup"


def test_redirects_are_followed_to_the_final_url(server):
    accented = "/café".encode().decode("latin-1")
    server.routes |= {
        "/a": create_redirect_route(server.get_url("/b")),
        "/b": create_redirect_route(accented),
        "/café": b"soup",
    }
    assert fetch_url(server.get_url("/a")) == Download(server.get_url("/café"), b"soup")


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("scheme", ["http://", "https://", ""])
def test_loopback_is_rejected_in_any_notation(server, blocked_server, scheme, host):
    assert fetch_error(f"{scheme}{host}:{blocked_server.server_port}/").code == "private-address"


def test_redirect_target_is_filtered_and_not_disclosed(server, blocked_server, dns_records):
    dns_records["inner.test"] = "127.0.0.1"
    server.routes["/out"] = create_redirect_route(
        f"http://inner.test:{blocked_server.server_port}/"
    )
    error = fetch_error(server.get_url("/out"))
    assert error.code == "private-address"
    assert "127." not in str(error) and "inner" not in str(error)
    assert error.__cause__ is None and error.__suppress_context__


def test_allowed_host_in_the_userinfo_does_not_bypass_the_filter(server, blocked_server):
    assert fetch_error(f"http://{server.host}@{blocked_server.host}/").code == "private-address"
    assert fetch_error(f"http://{blocked_server.host}\\@{server.host}/").code == "private-address"


def test_allow_list_matches_exact_hosts(server, dns_records, monkeypatch):
    dns_records.update(
        dict.fromkeys(["wiki.test", "my.wiki.test", "wiki.test.other.test"], "127.0.0.1")
    )
    monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", "other.test, Wiki.test")
    for host in ("my.wiki.test", "wiki.test.other.test", "127.0.0.1"):
        assert fetch_error(f"http://{host}:{server.server_port}/").code == "private-address"
    assert server.requests == []
    assert fetch_url(f"http://wiki.test:{server.server_port}/").content == b"hello"


def test_connection_uses_the_validated_ip_address(server, dns_records, monkeypatch):
    # The IP filter resolves a host name that a second DNS lookup would fail to resolve.
    monkeypatch.setattr(
        "requests_hardened.ip_filter_adapter.filter_host", lambda *_, **__: "127.0.0.1"
    )
    assert fetch_url(f"http://rebound.test:{server.server_port}/").content == b"hello"
    assert server.headers[0]["Host"] == f"rebound.test:{server.server_port}"


def test_other_schemes_are_rejected_directly_and_after_a_redirect(server, blocked_server, tmp_path):
    (tmp_path / "file").write_text("secret")
    for url in ((tmp_path / "file").as_uri(), f"ftp://{blocked_server.host}/", "javascript:f()"):
        server.routes["/out"] = create_redirect_route(url)
        assert fetch_error(url).code == fetch_error(server.get_url("/out")).code == "bad-address"


@pytest.mark.parametrize("url", ["", "http://", "http://[", "two words", "http://a.test:x/"])
def test_malformed_url_is_rejected(dns_records, url):
    assert fetch_error(url).code == "bad-address"


def test_unknown_host_is_unreachable(dns_records):
    assert fetch_error("nowhere.test/feed").code == "unreachable"


def test_proxies_and_netrc_are_ignored(server, blocked_server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login owner password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        for variable in (name, name.upper()):
            monkeypatch.setenv(variable, "" if name == "no_proxy" else blocked_server.get_url())
    server.routes["/a"] = create_redirect_route("/")
    assert fetch_url(server.get_url("/a")).content == b"hello"
    assert [headers["Authorization"] for headers in server.headers] == [None, None]


def test_url_credentials_are_not_forwarded_to_another_host(server, monkeypatch):
    with start_http_server({"/": b"other"}) as other_server:
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", f"{server.host},{other_server.host}")
        server.routes["/out"] = create_redirect_route(other_server.get_url())
        fetch_url(f"http://me:secret@{server.host}/out")
    assert server.headers[0]["Authorization"] and not other_server.headers[0]["Authorization"]


def test_redirect_loop_stops_at_the_limit(server):
    server.routes["/"] = create_redirect_route("/")
    assert fetch_error(server.get_url()).code == "redirect-loop"
    assert len(server.requests) == limits.REDIRECTS + 1


@pytest.mark.parametrize("status", [304, 403, 404, 429, 500])
def test_error_message_includes_the_http_status(server, status):
    server.routes["/"] = lambda handler: handler.send_reply(status=status)
    assert f"error {status}" in fetch_error(server.get_url()).problem


@pytest.mark.parametrize("headers", [{"Content-Length": 99}, {"Content-Encoding": "gzip"}])
def test_truncated_or_corrupt_response_is_rejected(server, headers):
    server.routes["/"] = lambda handler: handler.send_reply(b"short and plain", headers=headers)
    assert fetch_error(server.get_url()).code == "broken-download"


def test_size_limit_is_exact(server, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 5)
    server.routes["/more"] = b"hello!"
    assert fetch_url(server.get_url()).content == b"hello"
    assert fetch_error(server.get_url("/more")).code == "too-large"


def test_response_is_never_decompressed_beyond_the_size_limit(server, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", limits.MB)
    bomb = gzip.compress(bytes(30 * limits.MB))
    gzip_headers = {"Content-Encoding": "gzip"}
    server.routes["/bomb"] = lambda handler: handler.send_reply(bomb, headers=gzip_headers)
    server.routes["/moved"] = lambda handler: handler.send_reply(
        bomb, 302, gzip_headers | {"Location": "/"}
    )
    tracemalloc.start()
    try:
        assert fetch_error(server.get_url("/bomb")).code == "too-large"
        assert fetch_url(server.get_url("/moved")).content == b"hello"
        assert tracemalloc.get_traced_memory()[1] < 5 * limits.MB
    finally:
        tracemalloc.stop()


def create_trickle_route(prefix, disconnected):
    """Send `prefix`, let TIMEOUT elapse, then send single bytes until the client disconnects."""

    def handle_request(handler):
        try:
            handler.wfile.write(prefix)
            handler.server.clock.sleep(TIMEOUT)
            for _ in range(50 * WAIT_TIMEOUT):
                handler.wfile.write(b"a")
                handler.server.closing.wait(1 / 50)
        except OSError:
            disconnected.set()

    return handle_request


@pytest.mark.parametrize("prefix", [b"HTTP/1.0 200 OK\r\nSlow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_trickling_response_is_disconnected_at_the_deadline(server, monkeypatch, prefix):
    install_fake_clock(monkeypatch, server)
    # Only the timeout argument can end this download.
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 2 * TIMEOUT)
    disconnected = threading.Event()
    server.routes["/"] = create_trickle_route(prefix, disconnected)
    assert fetch_error(server.get_url(), TIMEOUT).code == "too-slow"
    assert disconnected.wait(WAIT_TIMEOUT)


def test_stalled_response_times_out(server):
    server.routes["/"] = stall_response
    assert fetch_error(server.get_url(), 0.2).code == "too-slow"


def test_redirects_share_the_default_deadline(server, monkeypatch):
    install_fake_clock(monkeypatch, server)
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", TIMEOUT)
    server.routes["/"] = create_delayed_route(0.4 * TIMEOUT, create_redirect_route("/"))
    assert fetch_error(server.get_url()).code == "too-slow"
    assert len(server.requests) == 3


def test_stalled_dns_lookup_times_out(monkeypatch):
    release = threading.Event()

    def getaddrinfo(*_, **__):
        release.wait(WAIT_TIMEOUT)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    assert fetch_error("https://slow.test/", 0.2).code == "too-slow"
    release.set()


def test_https_verifies_the_certificate_and_enforces_the_deadline(
    tmp_path, dns_records, monkeypatch
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site.test -addext"
    options = ["subjectAltName=DNS:site.test", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    # Connect through the IP filter's adapter, as for a public host.
    monkeypatch.setattr(
        "requests_hardened.ip_filter_adapter.filter_host", lambda *_, **__: "127.0.0.1"
    )
    disconnected = threading.Event()
    routes = {"/": b"hello", "/slow": create_trickle_route(b"HTTP/1.0 200 ", disconnected)}
    with start_http_server(routes, tls=tls) as server:
        install_fake_clock(monkeypatch, server)
        host = f"site.test:{server.server_port}"
        assert fetch_error(f"https://{host}/").code == "insecure"
        monkeypatch.setattr(requests.adapters, "DEFAULT_CA_BUNDLE_PATH", str(certificate))
        assert fetch_url(f"{host}/") == Download(f"https://{host}/", b"hello")
        assert fetch_error(f"https://other.{host}/").code == "insecure"
        assert fetch_error(f"https://{host}/slow", TIMEOUT).code == "too-slow"
        assert disconnected.wait(WAIT_TIMEOUT)


@pytest.mark.parametrize(("header", "expected"), [("7", 7), ("soon", 0)])
def test_status_error_has_the_status_and_retry_after(server, header, expected):
    server.routes["/"] = lambda handler: handler.send_reply(
        status=429, headers={"Retry-After": header}
    )
    with pytest.raises(HTTPStatusError) as error_info:
        fetch_url(server.get_url())
    assert (error_info.value.status, error_info.value.retry_after) == (429, expected)
