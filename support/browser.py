"""A Playwright driver for the dashboard."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CHROMIUM_PATH = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
# With an empty numba cache, the first chart waits for the kernels to compile.
TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)

_PROTOCOL = {
    "rerunRequestField": BackMsg.RERUN_SCRIPT_FIELD_NUMBER,
    "runStartedField": ForwardMsg.NEW_SESSION_FIELD_NUMBER,
    "runFinishedField": ForwardMsg.SCRIPT_FINISHED_FIELD_NUMBER,
    "successStatus": ForwardMsg.FINISHED_SUCCESSFULLY,
}
_MONITOR_FUNCTION = Path(__file__).with_name("rerun_monitor.js").read_text()


def launch_chromium(playwright):
    """Launch a browser that resolves no host except 127.0.0.1."""
    resolver_rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=[resolver_rules])


class BrowserSession:
    """One browser context. Requests outside `base_url` are aborted and logged in `blocked_hosts`.

    An action that reruns the script returns once that run has finished and is rendered.
    """

    def __init__(self, browser, base_url):
        self.base_url = base_url
        self.blocked_hosts = []
        self.context = browser.new_context(viewport={"width": 1400, "height": 900})
        self.context.route(re.compile(f"^(?!{re.escape(base_url)})"), self._block_request)
        self.context.add_init_script(f"({_MONITOR_FUNCTION})({json.dumps(_PROTOCOL)})")
        self.page = self.context.new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.main = self.page.get_by_test_id("stMain")
        self.map = self.page.frame_locator("iframe[title*=folium]")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _block_request(self, route):
        self.blocked_hosts.append(urlsplit(route.request.url).hostname)
        route.abort()

    def get_rerun_count(self):
        """Return the number of script runs that the current document has requested."""
        return self.page.evaluate("rerunMonitor.requestCount")

    def wait_until_idle(self, min_rerun_count=1):
        """Wait until `min_rerun_count` runs have been requested and the last one is rendered."""
        self.page.wait_for_function(
            "count => rerunMonitor.waitUntilIdle(count)", arg=min_rerun_count
        )
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    @contextmanager
    def expect_rerun(self):
        """On exit, wait until the block has caused a script run and that run is rendered."""
        rerun_count = self.get_rerun_count()
        yield
        self.wait_until_idle(rerun_count + 1)

    def load_page(self, path=""):
        """Load `path` as a new document, which starts a new Streamlit session."""
        self.page.goto(f"{self.base_url}/{path}")
        expect(self.main.locator("h1")).to_be_visible()
        self.wait_until_idle()

    def get_navigation_link(self, title):
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)

    def switch_page(self, title):
        with self.expect_rerun():
            self.get_navigation_link(title).click()
            self.page.wait_for_function(
                "expected => document.title == expected", arg=f"{title} · Groupfinder"
            )

    def click_button(self, label):
        with self.expect_rerun():
            self.page.get_by_role("button", name=label).click()

    def click_text(self, text):
        """Click a control that is identified by its text, such as a segmented control's option."""
        with self.expect_rerun():
            self.main.get_by_text(text, exact=True).click()

    def click_marker(self, marker):
        marker.hover(force=True)
        expect(self.main.locator(".hovertext")).to_be_visible()
        with self.expect_rerun():
            marker.click(force=True)

    def select_option(self, label, option):
        field = self.page.get_by_role("combobox", name=label)
        # An unchanged value causes no rerun.
        if field.input_value() != option:
            with self.expect_rerun():
                field.click()
                self.page.get_by_role("option", name=option, exact=True).click()

    def get_number_input(self, label):
        return self.page.get_by_role("spinbutton", name=label)

    def enter_number(self, label, number):
        field = self.get_number_input(label)
        # An unchanged value causes no rerun.
        if field.input_value() != str(number):
            with self.expect_rerun():
                field.fill(str(number))
                field.press("Enter")

    def rename_cluster(self, cluster_number, name):
        """Use only the keyboard, which also checks the focus order."""
        self.page.get_by_role("button", name="Rename").nth(cluster_number - 1).press("Enter")
        field = self.page.get_by_role("textbox", name=f"Name of group {cluster_number}")
        field.wait_for()
        self.page.keyboard.press("Tab")
        expect(field).to_be_focused()
        with self.expect_rerun():
            field.fill(name)
            field.press("Enter")
            expect(field).to_be_hidden()

    def fetch_feeds(self, urls):
        self.page.get_by_role("tab", name="Feeds").click()
        self.page.get_by_role("textbox", name="Addresses").fill("\n".join(urls))
        self.click_button("Fetch the feeds")

    def upload_file(self, name, content):
        """`content` is bytes or, for a large file, a path."""
        field = self.page.locator("input[type=file]")
        old_input = field.element_handle()
        payload = {"name": name, "mimeType": "text/plain", "buffer": content}
        with self.expect_rerun():
            field.set_input_files(payload if isinstance(content, bytes) else content)
            # The uploader is replaced once the server has processed its file.
            self.page.wait_for_function("input => !input.isConnected", arg=old_input)

    def download_file(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return download.value.path().read_bytes()

    def read_chart(self):
        """Return the traces and layout of the page's only chart, once it is drawn."""
        plot = self.main.locator(".js-plotly-plot")
        expect(plot.locator(".scatterlayer .point").first).to_be_visible()
        return plot.evaluate("""plot => ({
            traces: plot._fullData.map(({name, mode, x, y, hovertext}) =>
                ({name, mode, hovertext, x: Array.from(x), y: Array.from(y)})),
            layout: plot.layout,
        })""")

    def read_leaf_labels(self):
        self.read_chart()
        return self.main.locator(".ytick text").all_text_contents()
