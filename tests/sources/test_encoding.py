"""Character encoding detection."""

import pytest

from clustering.sources.encoding import detect_encoding

CYRILLIC = "Москва, Новосибирск и Казань — крупные города России."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_the_result_is_a_python_codec_name(encoding):
    assert detect_encoding(CYRILLIC.encode(encoding)) == encoding


def test_candidates_restrict_the_result():
    assert detect_encoding(CYRILLIC.encode("cp1251"), ["utf-8", "cp1252"]) == "cp1252"


@pytest.mark.parametrize("preferred", ["cp1250", "cp1252"])
def test_weights_decide_between_valid_candidates(preferred):
    content = "price\n£5\n£7\n".encode("cp1252")
    assert detect_encoding(content, ["cp1250", "cp1252"], {preferred: 100}) == preferred


@pytest.mark.parametrize("weights", [None, {"cp1252": 2}])
def test_binary_content_has_no_encoding(weights):
    assert detect_encoding(b"\x89PNG\r\n\x1a\n" + bytes(50), weights=weights) is None
