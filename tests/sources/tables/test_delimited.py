"""Line endings, padding and quoting in delimited text."""

import pytest

from tests.sources.tables.helpers import CLEAN, HEADER, PEOPLE, ROWS, get_columns, read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        HEADER.replace("\n", ",\n") + ROWS,
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", " ; "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\ufeff" + CLEAN + "\x1a",
        "\n\n" + CLEAN + "\n,,\n  \n",
        ",,,\n,name,age,score\n,Ann,31,1.5\n,,,\n,Bob,45,2.25\n,Cy,28,3\n",
        "name,,age,score\nAnn,,31,1.5\nBob,,45,2.25\nCy,,28,3\n",
        '"name", "age", "score"\n"Ann", "31", 1.5\n"Bob" , 45, 2.25\n"Cy", 28, 3\n',
        "  name  age  score\n  Ann    31   1.5 \n  Bob    45   2.25\n  Cy     28   3\n",
    ],
)
def test_equivalent_dialects_give_the_same_table_without_notices(text):
    dataset = read_text(text)
    assert get_columns(dataset) == PEOPLE
    assert dataset.notices == ()


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('"Weird" Al\t1', '"Weird" Al'),
        ('"Unclosed\t1', '"Unclosed'),
        ('12" pipe\t1', '12" pipe'),
        ('"say ""hi"""\t1', 'say "hi"'),
        ('"say \\"hi\\""\t1', 'say "hi"'),
        ('"C:\\"\t1', "C:\\"),
    ],
)
@pytest.mark.parametrize("separator", ["\t", ","])
def test_standard_and_non_standard_quoting_is_parsed(line, name, separator):
    dataset = read_text(f"n\tv\n{line}\nb\t2\nc\t3\n".replace("\t", separator))
    assert get_columns(dataset) == {"n": [name, "b", "c"], "v": [1, 2, 3]}
