import shutil
from pathlib import Path

import numpy as np
import pytest

import aamcore
from aamcore import Origin, media
from aamcore.cli.outputs import RECORD
from aamcore.evaluation import point_to_point
from aamcore.geometry import Similarity
from tests.aamcore import blobs
from tests.aamcore.cli.small_set import EXAMPLES, names


def matrix(path):
    return np.array([row.rstrip(";").split() for row in Path(path).read_text().splitlines()[1:-1]], float)


def test_build_and_info(aamc):
    assert "Model reduction     : 2" in Path("blob.txt").read_text()
    info = aamc("info blob --json")
    assert (info["examples"], info["points"], info["shape_modes"]) == (4, 14, 1)
    assert len(info["texture_variance_percent"]) == 3 > info["texture_modes"]
    assert [sum(info[f"{kind}_variance_percent"]) for kind in ("shape", "combined")] == pytest.approx([100, 100])


@pytest.mark.parametrize(
    ("line", "model"),
    [
        ("set m.v2", "m.v2.amf"),
        ("set .PNG m.amf", "m.amf"),
        ("set m quick.acf --out to", "to/m.amf"),
        ("set --out m", "m.amf"),
    ],
)
def test_the_ways_to_name_a_model(aamc, line, model):
    aamc(f"build {line}")
    assert len(aamcore.load_model(model).exemplars) == 4


def test_an_acf_can_ask_for_documentation(aamc):
    Path("all.acf").write_text("\n".join(map(str, [1, 0, 0, 1, 1, 1, 1, 1, 1, 100, 95, -2, 1, 1])))
    assert "Tangent space" in aamc("b set out/m all.acf")
    expected = "registration.avi modelvar.bmp meanshape.asf ts_pose.txt eigen_image01.bmp Rc_image01.bmp Rt_image04.bmp"
    assert set(expected.split()) <= set(names("out"))
    assert matrix("out/shapes.m")[:, 0] == pytest.approx(EXAMPLES[0].shape.points.T.ravel(), abs=1e-4)
    assert matrix("out/shape_pc.m").var(axis=1, ddof=1) == pytest.approx(matrix("out/shape_ev.m")[:, 0], rel=1e-4)


@pytest.mark.parametrize(
    "command", ["b set m", "e blob.amf set", "loo set quick.acf", "s blob.amf set", "r blob.amf set", "t blob.amf set"]
)
def test_a_bad_file_is_named_and_does_not_stop_the_rest(aamc, command):
    cut = Path("set/blob01.png")
    cut.write_bytes(cut.read_bytes()[:200])
    before = set(Path().rglob("*"))
    error = aamc(command, 1)
    assert error.count("\n") == 1 and "blob01.png" in error
    assert len(set(Path().rglob("*")) - before) > 1


def test_layouts_that_are_not_known_get_a_message(aamc):
    Path("old.amf").write_bytes(np.float64(0.99).tobytes() * 9)
    assert "not known" in aamc("s old.amf set/blob00.png", 1)
    for line in ("b set hips m", "c scan.hips scan.bmp", "s blob.amf scan.hips", "w scan.hips 1"):
        assert "HIPS" in aamc(line, 1)
    for label in Path("set").glob("*.asf"):
        label.rename(label.with_suffix(".m"))
    for line in ("b set m", "w set/blob00.png 1"):
        assert "MATLAB" in aamc(line, 1)


def test_evaluate_writes_the_thesis_files(aamc):
    figures = aamc("e blob.amf set png both pseudo 2 0 --json")
    rows = [line.split("\t") for line in Path("set/results.txt").read_text().splitlines() if "\t" in line]
    assert rows[0] == ["Exp", "Pt.pt.", "Pt.crv.", "Overlap", "Iter", "Maha", "Error", "Time"]
    assert np.mean([float(row[1]) for row in rows[1:33]]) == pytest.approx(float(rows[34][1]), rel=1e-4)
    assert figures["summary"]["point_to_point"]["max"] < 1
    endings = ".asf _b_g.m _b_s.m _c.m _init.bmp _opt.bmp _search.avi"
    assert names("set", "blob03_exp8*") == [f"blob03_exp8{ending}" for ending in endings.split()]
    assert aamcore.read_shape("set/blob03_exp8.asf").origin is Origin.PROPOSAL
    assert aamc("b set again --json")["examples"] == 4


def test_no_command_replaces_a_label_or_a_persons_own_text(aamc):
    label = shutil.copy("set/blob00.asf", "set/blob00.png_opt.asf")
    before = Path(label).read_bytes()
    assert "is a label" in aamc("s blob.amf set/blob00.png", 1)
    assert Path(label).read_bytes() == before
    for path in ("set/results.txt", "m.txt"):
        Path(path).write_text("mine")
    Path(label).unlink()
    assert "left alone" in aamc("e blob.amf set", 1)
    aamc("b set m")
    assert Path("set/results.txt").read_text() == Path("m.txt").read_text() == "mine"
    assert "replace the input" in aamc("c set/blob00.png set/blob00.png 2", 2)


@pytest.mark.parametrize("options", ["", "--search classic", "--measure lorentzian --tuning 4", "--aof grid.aof"])
def test_search(aamc, options):
    Path("grid.aof").write_text("10 3\n.05 3\n1 3\n")
    aamc(f"s blob.amf set/blob02.png steps.avi {options}")
    found = aamcore.read_shape("set/blob02.png_opt.asf")
    assert found.origin is Origin.PROPOSAL and point_to_point(found.points, EXAMPLES[2].shape) < 3
    assert names("set", "*.bmp") == ["blob02.png_init.bmp", "blob02.png_opt.bmp"]
    assert len(aamcore.open_frames("steps.avi")) > 1


def test_a_second_search_of_a_folder_passes_over_the_first_ones_pictures(aamc):
    for _ in range(2):
        assert len(aamc("s blob.amf set --json")["searches"]) == 4


def test_results_elsewhere_still_lead_to_their_image(aamc):
    aamc("search blob.amf set --out far/away --no-stills")
    assert point_to_point(aamcore.read_shape("far/away/blob01.png_opt.asf").points, EXAMPLES[1].shape) < 3


@pytest.mark.parametrize(
    "line",
    [
        "e blob.amf set 3",
        "e blob.amf set 0 6",
        "e blob.amf set stills",
        "e blob.amf set 1 --search default",
        "b set",
        "b set .",
        "b set xyz m",
    ],
)
def test_misuse_is_refused_before_any_work(aamc, line):
    aamc(line, 2)
    assert len(names("set")) == 8


def test_track_then_split(aamc):
    shots = [blobs.blob(pose=Similarity(1, complex(55 + 3 * i, 64))) for i in range(5)]
    media.write_video("clip.avi", [image for image, _ in shots], 25)
    assert aamc("t blob.amf clip.avi --json")["lost"] == []
    assert names("clip.track") == [
        media.IGNORE_MARK,
        RECORD,
        *(f"clip.000{i}.asf" for i in range(5)),
        "clip.track.avi",
        "init.bmp",
        "tracking_results.txt",
    ]
    last = aamcore.read_shape("clip.track/clip.0004.asf")
    assert last.origin is Origin.PROPOSAL and point_to_point(last.points, shots[4][1]) < 3
    assert np.loadtxt("clip.track/tracking_results.txt")[:, 3] == pytest.approx([55, 58, 61, 64, 67], abs=1)
    aamc("sm clip.avi png")
    assert np.array_equal(aamcore.read_image("clip.0003.png"), aamcore.open_frames("clip.avi")[3])


def test_loo(aamc):
    figures = aamc("loo set png quick.acf none pseudo --search classic --json")
    assert figures["images"] == 4 and figures["summary"]["point_to_point"]["median"] < 2
    assert {"blob00", "blob03", "lbs.txt", "loo_results.txt"} <= set(names("set/loo_results"))
    assert "Shapes              : 3" in Path("set/loo_results/blob00/model.txt").read_text()
    aamc("loo set --folds 2 --out two")
    assert names("two", "fold*") == ["fold01", "fold02"]


def test_modes(aamc):
    aamc("m blob.amf all 1 4 --scores")
    assert names(".", "*.avi") == ["combined01.avi", "shape01.avi", "texture01.avi"]
    assert len(aamcore.open_frames("shape01.avi")) == 4
    assert len(Path("shape_scores.csv").read_text().splitlines()) == 5


def test_predict_quality_and_convergence(aamc):
    aamc("r blob.amf set png")
    assert matrix("set/fds.m")[[0, -1], 0].tolist() == [0.85, 1.15]
    assert matrix("set/fdrtheta.m").shape == (11, 4)
    assert (np.diff(matrix("set/fdrx.m")[3:8], axis=0) > 0).all()
    assert aamc("quality blob.amf --json")["generalisation"][1] < 0.1
    assert aamc("convergence blob.amf set --search classic --json")["converged_percent"][0] == 100
    assert names(".", "*.svg") == ["convergence.svg", "quality.svg"]


def test_plot_puts_the_points_on_the_reduced_image(aamc):
    aamc("w set/blob00.png 2")
    picture = aamcore.read_image("set/blob00.ann.bmp").astype(int)
    x, y = np.rint(EXAMPLES[0].shape.points / 2 - 0.25).astype(int).T
    assert picture.shape == (64, 64, 3) and (picture[y, x, 1] - picture[y, x, 0] > 100).all()


def test_convert_keeps_the_depth_that_the_format_can(aamc):
    deep = EXAMPLES[0].image.astype(np.uint16) * 100
    media.write_image("deep.png", deep)
    aamc("c deep.png same.tif")
    aamc("c deep.png small.bmp 2")
    assert np.array_equal(aamcore.read_image("same.tif"), deep)
    small = aamcore.read_image("small.bmp")
    assert small.shape == (64, 64) and np.ptp(small) > 250
