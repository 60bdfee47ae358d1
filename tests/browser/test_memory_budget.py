import numpy as np
import pandas as pd
from playwright.sync_api import expect

from support.browser import BrowserSession
from support.dashboard_server import start_streamlit_server
from support.polling import wait_until


def test_an_upload_over_the_memory_budget_is_rejected_until_the_other_session_ends(browser):
    values = np.random.default_rng(0).normal(size=(40_000, 10))
    content = pd.DataFrame(values).add_prefix("m").to_csv(index=False).encode()
    environment = {"GROUPFINDER_MEMORY_MB": 100, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": 4}

    def is_upload_accepted(session):
        session.upload_file("large.csv", content)
        return "40,000 rows" in session.main.inner_text()

    with (
        start_streamlit_server(**environment) as server,
        BrowserSession(browser, server.url) as second_session,
    ):
        with BrowserSession(browser, server.url) as first_session:
            first_session.load_page("data")
            assert is_upload_accepted(first_session)
            second_session.load_page("data")
            assert not is_upload_accepted(second_session)
            expect(second_session.main).to_contain_text("too little memory free")
            expect(second_session.main).to_contain_text("142 rows")
        wait_until(lambda: is_upload_accepted(second_session), "the second upload is accepted")
