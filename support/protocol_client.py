"""A client for Streamlit's WebSocket protocol.

Load tests use it because twenty browsers would take the CPU from the server under test.
"""

import time
from contextlib import suppress

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

TIMEOUT_SECONDS = 240
# Simulated latency before a download is fetched. The server must retain the file meanwhile.
DOWNLOAD_LATENCY_SECONDS = 0.5


class ProtocolClient:
    """One dashboard session. It resumes `session_id` if the server still holds that session."""

    def __init__(self, base_url, session_id=""):
        self.base_url = base_url
        self.session_id = session_id
        self.received_bytes = bytearray()
        # The text of every alert in every run so far.
        self.alerts = set()
        self._page_name = self._query_string = ""
        self._elements = {}
        # A browser sends all widget states with each request. The server relies on that when it
        # replaces a queued request with a newer one.
        self._widget_states = {}

        self._http = requests.Session()
        self._http.trust_env = False
        # The server may close an idle connection just as it is reused, and requests does not retry.
        self._http.headers["Connection"] = "close"
        self._http.get(f"{base_url}/_stcore/health")
        self._http.headers["X-Xsrftoken"] = token = self._http.cookies["_streamlit_xsrf"]
        self._socket = connect(
            base_url.replace("http", "ws") + "/_stcore/stream",
            subprotocols=["streamlit", token, *([session_id] if session_id else [])],
            max_size=None,
            ping_interval=None,
            open_timeout=TIMEOUT_SECONDS,
            proxy=None,
        ).__enter__()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()
        self._http.close()

    def switch_page(self, page_name):
        self._page_name = page_name
        self._widget_states.clear()
        self.request_rerun()
        self.wait_for_run_end()

    def request_rerun(self, *changed_states):
        self._widget_states |= {state.id: state for state in changed_states}
        request = BackMsg()
        request.rerun_script.page_name = self._page_name
        request.rerun_script.query_string = self._query_string
        request.rerun_script.widget_states.widgets.extend(self._widget_states.values())
        self._socket.send(request.SerializeToString())

    def wait_for_run_start(self):
        self._wait_for_message("new_session")

    def wait_for_run_end(self, heading_suffix=""):
        """Wait for a new run that is not interrupted and whose heading has `heading_suffix`."""
        self.wait_for_run_start()
        while True:
            status = self._wait_for_message("script_finished").script_finished
            is_complete = status == ForwardMsg.FINISHED_SUCCESSFULLY
            if is_complete and self.get_heading().endswith(heading_suffix):
                return

    def receive_messages(self, duration_seconds):
        deadline = time.monotonic() + duration_seconds
        with suppress(TimeoutError):
            while True:
                self._receive_message(max(0, deadline - time.monotonic()))

    def list_elements(self, element_type):
        elements = self._elements.values()
        return [getattr(item, element_type) for item in elements if item.HasField(element_type)]

    def get_heading(self):
        """Return the first heading without its Markdown escapes."""
        return self.list_elements("heading")[0].body.replace("\\", "")

    def get_widget(self, widget_type, label):
        widgets = self.list_elements(widget_type)
        return next(widget for widget in widgets if widget.label.startswith(label))

    def has_received_alert(self, text):
        return any(text in alert for alert in self.alerts)

    def create_number_state(self, label, value):
        return WidgetState(id=self.get_widget("number_input", label).id, double_value=value)

    def create_selectbox_state(self, label, option):
        return WidgetState(id=self.get_widget("selectbox", label).id, string_value=option)

    def upload_file(self, name, content):
        request = BackMsg()
        request.file_urls_request.session_id = self.session_id
        request.file_urls_request.request_id = name
        request.file_urls_request.file_names.append(name)
        self._socket.send(request.SerializeToString())
        (urls,) = self._wait_for_message("file_urls_response").file_urls_response.file_urls
        response = self._http.put(self.base_url + urls.upload_url, files={"file": (name, content)})
        response.raise_for_status()
        state = WidgetState(id=self.list_elements("file_uploader")[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.request_rerun(state)
        self.wait_for_run_end()
        # The page replaces its uploader, and a browser sends no state for a removed widget.
        del self._widget_states[state.id]

    def download_file(self, label):
        request = BackMsg()
        operation = request.backend_operation_request
        operation.request_id, operation.session_id = label, self.session_id
        operation.deferred_file.file_id = self.get_widget("download_button", label).deferred_file_id
        self._socket.send(request.SerializeToString())
        result = self._wait_for_message("backend_operation_response").backend_operation_response
        assert not result.error_msg, result.error_msg
        time.sleep(DOWNLOAD_LATENCY_SECONDS)
        response = self._http.get(self.base_url + result.deferred_file.url)
        response.raise_for_status()
        return response.content

    def _wait_for_message(self, message_type):
        while not (message := self._receive_message(TIMEOUT_SECONDS)).HasField(message_type):
            pass
        return message

    def _receive_message(self, timeout_seconds):
        content = self._socket.recv(timeout_seconds)
        self.received_bytes += content
        message = ForwardMsg.FromString(content)
        if message.HasField("new_session"):
            self.session_id, self._elements = message.new_session.initialize.session_id, {}
        elif message.HasField("page_info_changed"):
            self._query_string = message.page_info_changed.query_string
        elif message.delta.HasField("new_element"):
            element = message.delta.new_element
            assert not element.HasField("exception"), f"Page {self._page_name!r} raised an error."
            self._elements[tuple(message.metadata.delta_path)] = element
            self.alerts.add(element.alert.body)
            self._store_server_value(element.number_input, "value", "double_value")
            self._store_server_value(element.selectbox, "raw_value", "string_value")
        return message

    def _store_server_value(self, widget, widget_field, state_field):
        """Adopt a widget value that the script has set, as a browser does."""
        if widget.set_value and widget.HasField(widget_field):
            value = getattr(widget, widget_field)
            self._widget_states[widget.id] = WidgetState(id=widget.id, **{state_field: value})
