import csv
import io
from pathlib import Path

import pytest

from tests.aamcore.morphometry.specimens import make_specimens, shapes


@pytest.fixture(autouse=True)
def fish(aamc):
    make_specimens(Path("fish"))


def test_a_scale_attributes_and_a_saved_measurement_reach_the_table(aamc):
    aamc("scale fish 10 --between 0 0 30 40")
    aamc("attributes fish --name-part species -1 --group-by species")
    aamc("measure fish --distance length Snout 1 --length back dorsum --save")
    first, *rest = csv.DictReader(io.StringIO(aamc("measure fish")))
    assert (len(rest), first["unit"], first["species"], first["time"]) == (7, "mm", "slim", "")
    assert float(first["length"]) == pytest.approx(0.2 * abs(complex(*(shapes()[0, 0] - shapes()[0, 1]))), rel=1e-5)
    assert "no point 'fin'" in aamc("measure fish --distance a fin 1", 1)


def test_the_analysis_writes_its_tables_figures_and_images(aamc):
    aamc("attributes fish --name-part species 2")
    aamc("analyse fish --out out --modes 1 --by species --between slim wide --slide --mean-images --figures png")
    assert {path.name for path in Path("out").iterdir()} >= {
        *("procrustes.csv", "scores.csv", "variances.csv", "scatter.png", "between.png", "mode1.png"),
        *("mean.png", "mean-2-wide.png", "mode1+3sd.png"),
    }
    assert aamc("repeat fish fish --json")["shape"] == 1


def test_a_tps_export_names_its_sliders_from_one(aamc):
    aamc("export fish out --format tps")
    assert Path("out/sliders.csv").read_text().split() == ["before,slide,after", "4,5,6", "5,6,7", "6,7,8"]
    assert aamc("import out fish --replace") and aamc("repeat fish fish --json")["names"][-1] == "007_wide.png"
