from math import nan

import openpyxl
import pytest

from aamcore.morphometry import Variable, attributes_from_names, attributes_from_table
from aamcore.support.errors import FormatError

TABLES = {
    "plain": b"image,species\n000_slim.png,cod\n001_wide.png,h\xc3\xa5\n",
    "excel": "\ufeffspecies;Bild\r\ncod;000_SLIM\r\n hå ;001_wide\r\n;\r\n".encode(),
    "title": "Survey\n\nfile\tspecies\n./000_slim.png\tcod\n001_wide.png\thå\nother.png\tling\n".encode("utf-16"),
    "commas in cells": "image;species;seen\n000_slim;cod;north, deep\n001_wide;hå;1,5\n".encode(),
    "from a Mac": "image,species\n000_slim,cod\n001_wide,ha\u030a\n".encode(),
    "from R": '"","species"\n"000_slim","cod"\n"001_wide","hå"\n'.encode(),
}


def species(labels):
    return [labels.snapshot.attributes(index).get("species") for index in range(3)]


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_is_read_as_people_save_it(labels, tmp_path, kind):
    (tmp_path / "table.csv").write_bytes(TABLES[kind])
    edit, remarks = attributes_from_table(labels, tmp_path / "table.csv")
    labels.apply(edit)
    assert species(labels) == ["cod", "hå", None] and "2 of 8 files described." in remarks


def test_a_column_in_another_case_is_the_same_attribute(labels, tmp_path):
    for text in "image,species\n000_slim,cod\n", "Image,SPECIES,Person\n001_wide,ling,Ann\n":
        (tmp_path / "table.csv").write_text(text)
        labels.apply(attributes_from_table(labels, tmp_path / "table.csv").edit)
    assert species(labels) == ["cod", "ling", None]
    assert [example.group for example in labels.examples()[:2]] == ["", "Ann"]


def test_a_short_value_in_an_unknown_code_page_is_refused(labels, tmp_path):
    (tmp_path / "table.csv").write_bytes("image,species\n000_slim,baş\n".encode("cp1254"))
    with pytest.raises(FormatError, match=r"line 2: .*encoding"):
        attributes_from_table(labels, tmp_path / "table.csv")


def test_an_attributes_numbers_are_read_as_a_spreadsheet_wrote_them():
    for texts in ["1,234.5", "87.25", "NA"], ["1.234,5", "87,25", ""], ["1\u00a0234,5", "87,25", "-"]:
        assert Variable.of_texts("mass", texts).numbers.tolist() == pytest.approx([1234.5, 87.25, nan], nan_ok=True)
    assert Variable.of_texts("mass", ["1,234", "950"]).numbers is None


def test_a_workbook_is_matched_by_an_attribute_that_lost_its_zeros_and_gives_a_scale(labels, tmp_path):
    labels.apply(attributes_from_names(labels, "number", 1).edit)
    book = openpyxl.Workbook()
    for row in ("no.", "species", "scale"), (0, "cod", 0.25), (2, "ling", None):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    labels.apply(attributes_from_table(labels, tmp_path / "table.xlsx").edit)
    assert species(labels) == ["cod", None, "ling"]
    assert (labels.snapshot.scale(0), labels.snapshot.scale(2)) == ((0.25, 0.25), None)


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.csv", "image,species\n000_slim,cod\n000_slim.png,ling\n", "other values on line 2"),
        ("a.csv", "000_slim,cod\n001_wide,ling\n", "needs a header"),
        ("a.csv", "image,species\nx,cod\n", "names this set's images"),
        ("a.csv", "image,scale\n000_slim,-1\n", "not a scale"),
        ("a.xlsx", "image,species\n", "Excel workbook"),
    ],
)
def test_a_table_that_is_ambiguous_is_refused_with_the_cause(labels, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match=cause):
        attributes_from_table(labels, tmp_path / name)
