import pytest

from tests.exports.cases import CASES


@pytest.fixture(params=CASES)
def result(request, tmp_path, monkeypatch):
    """Each analysis of CASES, with cluster 1 renamed to text that needs escaping."""
    monkeypatch.chdir(tmp_path)
    return CASES[request.param]().renamed({1: "=cmd|'/c' <b>&{{7*7}}"})
