"""Encoding and separator detection."""

import pytest

from clustering.sources.tables.dialect import detect_separator
from tests.sources.tables.helpers import get_columns, read_text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8-sig", ["Zoë", "北京"]),
        ("utf-16", ["Zoë", "北京"]),
        ("utf-16-le", ["Zoë", "Ann"]),
        ("cp1252", ["Genève", "Besançon", "Orléans"]),
        ("cp1252", ["Müller", "Köln", "Straße"]),
        ("cp1252", ["España", "São Paulo"]),
        ("cp1252", ["Tromsø", "Århus"]),
        ("cp1252", ["Isère", "Paris"]),
        ("cp1252", ["£ sign", "20 °C"]),
        ("cp1250", ["Łódź", "Gdańsk", "Wrocław", "Białystok"]),
        ("cp1251", ["Москва", "Новосибирск", "Казань"]),
        ("gbk", ["北京市", "天津市", "河北省", "黑龙江省"]),
        ("cp932", ["東京都", "さいたま市", "ほっかいどう"]),
        ("cp949", ["서울특별시", "부산광역시", "경기도"]),
    ],
)
def test_the_encoding_is_detected(encoding, names):
    text = "name,value\r\n" + "".join(f"{name},{index}\r\n" for index, name in enumerate(names))
    assert get_columns(read_text(text, encoding))["name"] == names


def test_a_non_ascii_byte_at_the_end_of_a_long_file_is_detected():
    dataset = read_text("name,value\n" + "plain,1\n" * 40_000 + "Café,2\n", "cp1252")
    assert dataset.table["name"].iloc[-1] == "Café"


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("id,tags\n", "a,b;c;d\n", ","),
        ("id;tags\n", "a;b,c,d\n", ";"),
        ("id|tags\n", "a|b,c,d\n", "|"),
        ("", "a,b;c\na,b;c;d\n", ","),
        ("", "a,b,c,d;e\n", ","),
    ],
)
def test_the_most_consistent_of_several_separators_is_chosen(header, row, expected):
    assert detect_separator((header + row * 20).encode()) == expected
