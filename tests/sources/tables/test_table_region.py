"""Titles, headers, footers and row lengths."""

import pytest

from clustering.core import GroupfinderError
from clustering.sources.tables.table_region import make_names_unique
from tests.sources.tables.helpers import (
    CLEAN,
    HEADER,
    PEOPLE,
    ROWS,
    get_columns,
    get_notice_codes,
    read_text,
)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Staff, spring 2024\n\n" + CLEAN, "title-skipped"),
        ("Staff\n" + CLEAN, "title-skipped"),
        ("2024\n" + CLEAN, "title-skipped"),
        ("Staff,,\n,,\n" + CLEAN, "title-skipped"),
        (",Staff,\n" + CLEAN, "title-skipped"),
        ("Exported,2024-01-31\nRows,3\n" + CLEAN, "title-skipped"),
        ("Exported by,Ann\nRows,3\n\n" + CLEAN, "title-skipped"),
        ("Staff by age, score, and site, 2024\n\n" + CLEAN, "title-skipped"),
        ("# one, two, three, four\n# five\n" + CLEAN, "title-skipped"),
        ("Logger setting\n" * 40 + CLEAN, "title-skipped"),
        ("Staff, by age\n" + CLEAN.replace(",", ";"), "title-skipped"),
        ("Staff in 2024\n" + CLEAN.replace(",", " "), "title-skipped"),
        (CLEAN + "Source: payroll,,\n", "notes-skipped"),
        (CLEAN + "\nFigures are rounded\nAsk Ann\n", "notes-skipped"),
        (CLEAN + "\nFigures are rounded, provisional, and private, as ever\n", "notes-skipped"),
        (CLEAN + ",,\nSource,payroll,\n", "notes-skipped"),
        (CLEAN + "(3 rows)\n", "notes-skipped"),
        (CLEAN + "Total,104,6.75\n", "totals-skipped"),
        (CLEAN + "Sum,104,\nAverage,34.7,2.25\n", "totals-skipped"),
        (CLEAN.replace("Bob", HEADER + "Bob"), "header-repeated"),
        ("```csv\n" + CLEAN + "```\n", "notes-skipped"),
        (
            "| name | age | score |\n|---|---:|---|\n| Ann | 31 | 1.5 |\n| Bob | 45 | 2.25 |\n"
            "| Cy | 28 | 3 |\n",
            "header-rows",
        ),
    ],
)
def test_titles_notes_and_totals_are_skipped_and_reported(text, code):
    dataset = read_text(text)
    assert get_columns(dataset) == PEOPLE
    assert code in get_notice_codes(dataset)


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        ("1\n4\n5", ["Column 1"], 3),
        ("x\n1\n4\n5", ["x"], 3),
        ("Heights\n\nheight\n1\n4\n5", ["height"], 3),
        ("height\n1,75\n1,82\n1,6", ["height"], 3),
        ("net price\n12 500\n9 000\n750", ["net price"], 3),
        ("city\nNew York\nLos Angeles\nSan Diego", ["city"], 3),
        ("room\nRoom 1\nRoom 2\nRoom 3", ["room"], 3),
        ("answer\nGood, but slow\nFine\nLate, cold, and dear\nYes, fine\nNo", ["answer"], 5),
        ("a,b\n1,2", ["a", "b"], 1),
        ("1,2", ["Column 1", "Column 2"], 1),
        ("1,2,3\n4,5,6\n7,8,9", ["Column 1", "Column 2", "Column 3"], 3),
        ("1,2,3\n5,1,2\n2,4,1\n1,1,5", ["Column 1", "Column 2", "Column 3"], 4),
        ("1,5;2,5\n3,5;4,25\n1,5;0,5", ["Column 1", "Column 2"], 3),
        (ROWS, ["Column 1", "Column 2", "Column 3"], 3),
        ("Al,,2\n" + ROWS, ["Column 1", "Column 2", "Column 3"], 4),
        ("Al,NA,2\n" + ROWS, ["Column 1", "Column 2", "Column 3"], 4),
        ("Al,1950,1990\nBo,1961,2001\nCy,1940,2020", ["Column 1", "Column 2", "Column 3"], 3),
        ("Staff\n\n" + ROWS, ["Column 1", "Column 2", "Column 3"], 3),
        (",age,score\n" + ROWS, ["Name", "age", "score"], 3),
        ("age,score\n" + ROWS, ["Name", "age", "score"], 3),
        (",age\nAnn,31\nBob,45", ["Name", "age"], 2),
        ("age\nAnn,31\nBob,45", ["Name", "age"], 2),
        ('"age"\n"Ann" 31\n"Bob" 45', ["Name", "age"], 2),
        ("name,,score\n" + ROWS, ["name", "Column 2", "score"], 3),
        ("x,x,x (2)\n" + ROWS, ["x", "x (3)", "x (2)"], 3),
        ("name,Na,K\n" + ROWS, ["name", "Na", "K"], 3),
        ("land,2019,2020\n" + ROWS, ["land", "2019", "2020"], 3),
        ("land,2020,2010\n" + ROWS, ["land", "2020", "2010"], 3),
        ("land,2020\nA,1.5\nB,2.5", ["land", "2020"], 2),
        ("land,2019,2020,All\nA,1,2,3\nB,4,1,5", ["land", "2019", "2020", "All"], 2),
        ("land,2024-01-31,2024-02-29\n" + ROWS, ["land", "2024-01-31", "2024-02-29"], 3),
        ("gene,0,10,20\na,1.5,0.2,3\nb,2.5,1,0.1", ["gene", "0", "10", "20"], 2),
        (",0,1\n0,1.5,2.5\n1,0.5,0.25", ["Name", "0", "1"], 2),
        ("0,1,2\n1.5,0.5,2.5\n0.5,0.25,0.1", ["0", "1", "2"], 2),
        (HEADER + ",years,points\n" + ROWS, ["name", "age / years", "score / points"], 3),
        (HEADER + "-,(y),(%)\n" + ROWS, ["name / -", "age / (y)", "score / (%)"], 3),
        ("x,y\ncm,kg\n1,2\n3,1\n5,6", ["x / cm", "y / kg"], 3),
        (HEADER + "Al,absent,absent\n" + ROWS, list(PEOPLE), 4),
        (HEADER + "Al,sick,absent\n" + ROWS * 4, list(PEOPLE), 13),
        (
            ",Size,,Cost,\nid,w,h,net,tax\na,1,2,3,4\nb,4,3,2,1",
            ["id", "Size / w", "Size / h", "Cost / net", "Cost / tax"],
            2,
        ),
        (
            "land,GDP,,Jobs,\n,2019,2020,2019,2020\na,1,2,3,4\nb,4,3,2,1",
            ["land", "GDP / 2019", "GDP / 2020", "Jobs / 2019", "Jobs / 2020"],
            2,
        ),
        ("Rows,3\nBy,Ann\n\nname,age\nAnn,31\nBob,45\nCy,28", ["name", "age"], 3),
        ("who,likes\nAnn,tea\nBob,tea\nCy,milk", ["who", "likes"], 3),
        ("Tastes\n\nwho,likes\nAnn,tea\nBob,tea\nCy,", ["who", "likes"], 3),
        ("who,likes,why\nAnn,tea,\nBob,tea,\nCy,milk,cold", ["who", "likes", "why"], 3),
        ("y,n,y\nn,n,y\ny,y,n", ["Column 1", "Column 2", "Column 3"], 3),
        ("name,note\nItem 1,5\nItem 2,7\nItem 3,9", ["name", "note"], 3),
        ("name;town\nLee, A;Paris, TX\nRoy, B;Rome, GA", ["name", "town"], 2),
        ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i", ["id", "tags"], 3),
        ("id,tags\n" + "1,a|b|c\n2,d|e|f\n" * 20, ["id", "tags"], 40),
        ("id,Which?,Age\n,Tea,Years\n7,Tea,30\n8,Tea,41", ["id", "Which? / Tea", "Age / Years"], 2),
        (HEADER + ",-,-\n" + ROWS, list(PEOPLE), 3),
        ("who,1,2,3,4,5\nAnn,1,0,1,1,0\nBob,0,0,1,0,1", ["who", *"12345"], 2),
        ("who,101,205,310\nAnn,5,3,\nBob,4,,2", ["who", "101", "205", "310"], 2),
        (",a,b,c\na,0,,\nb,1,0,\nc,2,3,0", ["Name", "a", "b", "c"], 3),
        (
            "        mpg cyl\nMazda RX4 21   6\nFiat 128  32   4\nFord 9 8",
            ["Name", "mpg", "cyl"],
            3,
        ),
        ("1.5\t2\t3\n4.5\t\t5\t1\n2.5\t9\t2", ["Column 1", "Column 2", "Column 3"], 3),
        ('18   8\t"a b"\n15   4\t"c d e"', ["Column 1", "Column 2", "Column 3"], 2),
        ("address\n1 Main St, Bend, OR\n5 Oak Ave, Salem, OR\n7 Elm St, Bend, OR", ["address"], 3),
        ("10 Main Street\n5 Oak Avenue\n77 Elm Road", ["Column 1"], 3),
        ("phone,v\n555 123 456,1\n555 123 457,2", ["phone", "v"], 2),
        (",a,b\n0,True,False\n1,False,False", ["Name", "a", "b"], 2),
        (CLEAN + "Dee,,\n", list(PEOPLE), 4),
        (CLEAN + "Total,30,2\n", list(PEOPLE), 4),
        (CLEAN + "\nDee,50,1\n", list(PEOPLE), 4),
    ],
)
def test_the_header_and_the_data_rows_are_detected(text, names, row_count):
    dataset = read_text(text)
    assert list(dataset.table) == names
    assert len(dataset.table) == row_count
    assert (dataset.reading.header_rows == 0) == (names[0] == "Column 1")


def test_an_ambiguous_header_is_reported():
    assert get_notice_codes(read_text("name,score\nAnn,1,5\nBob,2,5")) == ["header-short"]
    dataset = read_text("gene,0,10,20\na,1.5,0.2,3\nb,2.5,1,0.1")
    assert get_notice_codes(dataset) == ["header-of-numbers"]
    assert get_notice_codes(read_text("land,2019,2020\n" + ROWS)) == []


def test_short_rows_are_padded_and_reported():
    dataset = read_text(CLEAN.replace(",2.25", ""))
    assert get_columns(dataset)["score"] == [1.5, None, 3]
    assert get_notice_codes(dataset) == ["short-rows"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("Bob", "Bob, Jr"),
        CLEAN.replace("\n", ",\n").replace("Bob", "Bob, Jr"),
        CLEAN.replace(",", " ").replace("Bob", "Bob Jr"),
        CLEAN.replace(",", " ").replace("45 ", ""),
    ],
)
def test_a_misaligned_row_is_rejected_with_its_row_number(text):
    with pytest.raises(GroupfinderError, match=r"Row 3 \(“Bob") as error:
        read_text(text)
    assert error.value.code == "uneven-rows"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a", "", "a"], ["a", "Column 2", "a (2)"]),
        (["Column 2", ""], ["Column 2", "Column 2 (2)"]),
        (["", "Column 1"], ["Column 1 (2)", "Column 1 (3)"]),
    ],
)
def test_generated_column_names_match_those_in_saved_files(names, expected):
    unique_names, notices = make_names_unique(names)
    assert unique_names == expected
    assert [notice.code for notice in notices] == ["names-repeated"]
