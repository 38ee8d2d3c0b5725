import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore.formats import Acf, read_acf, read_aof, write_matlab
from aamcore.model import AppearanceSettings
from aamcore.support.errors import FileError, FormatError, LimitError

VALUES = [2, 3, 1, 0, 1, 0, 1, 0, 0, 90, -1, -2, 4, 2]
AOF = '# sizes\n10 5 # format "deviation steps"\n.1 3\n\n3 7\n'


def saved(folder, content):
    path = folder / "settings"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def acf_text(values):
    return "# a model\n\n" + "".join(f"{value}\tremark 7 # é\n" for value in values)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda t: t.encode("utf-8-sig"),
        lambda t: t.encode("cp1252"),
        lambda t: t.encode("utf-16"),
        lambda t: t.replace("\n", "\r").encode(),
    ],
)
def test_an_acf_gives_its_settings_however_it_was_saved(tmp_path, save):
    acf = read_acf(saved(tmp_path, save(acf_text(VALUES))))
    assert acf == Acf(*VALUES)
    assert AppearanceSettings.from_acf(acf) == AppearanceSettings(
        90, -1, -2, tangent=False, hull=True, extents=3, reduction=2, learning="regression", subsampling=4, band=0
    )


@pytest.mark.parametrize(
    ("position", "value", "words"),
    [
        (0, 0, "reduction"),
        (0, 1.5, "whole"),
        (2, 2, "0 or 1"),
        (9, 0.95, "percentage"),
        (10, -2, "texture"),
        (4, "yes", "number"),
    ],
)
def test_a_bad_value_is_named_with_its_line(tmp_path, position, value, words):
    values = [*VALUES[:position], value, *VALUES[position + 1 :]]
    with pytest.raises(FormatError, match=words) as caught:
        read_acf(saved(tmp_path, acf_text(values)))
    assert caught.value.line == position + 3


def test_an_older_acf_is_refused(tmp_path):
    with pytest.raises(FormatError, match="has 12 values"):
        read_acf(saved(tmp_path, acf_text(VALUES[:12])))


@pytest.mark.parametrize("text", [AOF, AOF.replace(".1", "0,1"), AOF.replace("10 5", "10%, 5"), AOF.replace(" ", "\t")])
def test_the_thesis_aof(tmp_path, text):
    aof = read_aof(saved(tmp_path, text))
    assert aof.sizes == pytest.approx([0.9, 0.95, 1, 1.05, 1.1])
    assert aof.angles == pytest.approx([-0.1 * math.pi, 0, 0.1 * math.pi])
    assert aof.modes == (pytest.approx([-3, -2, -1, 0, 1, 2, 3]),)


@pytest.mark.parametrize(
    ("content", "error", "words"),
    [
        ("10 5\n", FormatError, "rotation"),
        ("10 5\n15 3\n", FormatError, "line 2: the rotation"),
        ("100 5\n0 1\n", FormatError, "line 1: the size"),
        ("10,5\n.1,3\n", FormatError, "steps"),
        ("10 0\n0 1\n", FormatError, "steps"),
        ("10 1e9\n0 1\n", LimitError, "combinations"),
        ("1" * 10**6 + "x 3", FormatError, "as a number"),
        ("#" * 2**21, LimitError, "larger"),
    ],
    ids=range(8),
)
def test_a_bad_aof_says_why(tmp_path, content, error, words):
    with pytest.raises(error, match=words):
        read_aof(saved(tmp_path, content))


@given(st.lists(st.sampled_from(["1", "0", "-1", "1e999", ".5 3", "9 2", "nan", "#", "é", ""]), max_size=16))
def test_any_text_is_read_or_refused_cleanly(tmp_path_factory, lines):
    path = saved(tmp_path_factory.getbasetemp(), "\n".join(lines))
    for read in (lambda: AppearanceSettings.from_acf(read_acf(path)), lambda: read_aof(path)):
        try:
            assert read()
        except FileError as error:
            assert error.path == str(path)


@pytest.mark.parametrize(("values", "rows"), [([[1, 2.5], [3, 4]], "1 2.5;\n3 4;\n"), ([1, 2], "1;\n2;\n"), ([], "")])
def test_matlab_layout(tmp_path, values, rows):
    write_matlab(tmp_path / "a.m", "a", values)
    assert (tmp_path / "a.m").read_text() == f"a=[\n{rows}];\n"
