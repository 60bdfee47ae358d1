"""An HTTP server on the loopback interface, for tests of code that downloads.

with start_http_server(directory=DATA / "feeds") as server:
    monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
    read_feeds([server.get_url("/cooking-1.rss")])
"""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

# Seconds until a test stops waiting for a condition and fails. A passing test never reaches it.
WAIT_TIMEOUT = 30


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path)
        self.server.requests.append(path)
        self.server.headers.append(self.headers)
        route = self.server.routes.get(path)
        # Clients disconnect on a timeout or at the size limit.
        with suppress(OSError):
            if route is None:
                self.send_reply(status=404)
            elif callable(route):
                route(self)
            else:
                self.send_reply(route)

    def send_reply(self, body=b"", status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to bytes or to a function of the Handler, and is mutable.

    `requests` and `headers` record each request's path and headers. `closing` is set at shutdown.
    """

    request_queue_size = 64

    def __init__(self, routes, tls, address):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.scheme = "https" if tls else "http"
        self.host = f"{address}:{self.server_port}"
        self.routes = routes
        self.requests = []
        self.headers = []
        self.closing = threading.Event()

    def get_url(self, path="/"):
        return f"{self.scheme}://{self.host}{path}"


@contextmanager
def start_http_server(routes=None, *, directory=None, tls=None, address="127.0.0.1"):
    """Serve `routes` and the files in `directory`, over HTTPS if `tls` is an SSLContext."""
    paths = Path(directory).iterdir() if directory else ()
    files = {f"/{path.name}": path.read_bytes() for path in paths if path.is_file()}
    with Server(files | (routes or {}), tls, address) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def create_redirect_route(url):
    return lambda handler: handler.send_reply(status=302, headers={"Location": url})


def stall_response(handler):
    handler.server.closing.wait()
