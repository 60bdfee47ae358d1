"""Fixtures for the preprocessing tests."""

import pytest

from tests.preprocessing.synthetic_data import build_numeric_table


@pytest.fixture
def numeric_table():
    return build_numeric_table()
