"""Awkward images, all the way from the folder to the model."""

import numpy as np
import PIL.Image
import pytest

import aamcore
from aamcore.labelset import Edit, LabelSet
from aamcore.shapes import LandmarkPath, Scheme, Shape
from tests.aamcore.media.makers import STORED, save, write_dicom

CORNERS = np.array([[30, 20], [85, 20], [85, 60], [30, 60]]) - 0.5
SHAPE = Shape(CORNERS, Scheme((LandmarkPath(4, closed=True),)))
PICTURE = np.pad(np.full((40, 55), 200, np.uint8), ((20, 40), (30, 48)), constant_values=30)


def test_every_kind_of_image_shows_the_model_the_same_object(tmp_path):
    for orientation, stored in STORED.items():
        exif = PIL.Image.Exif()
        exif[0x0112] = orientation
        save(tmp_path / f"turned{orientation}.jpg", np.ascontiguousarray(stored(PICTURE)), exif=exif, quality=95)
    for mode in "RGB", "RGBA", "LA", "P", "CMYK":
        PIL.Image.fromarray(PICTURE).convert(mode).save(tmp_path / f"{mode}.tif")
    deep, holed = PICTURE.astype(np.uint16) * 16, PICTURE.astype(np.float32) / 255
    holed[0, 0] = np.nan
    save(tmp_path / "deep.png", deep)
    save(tmp_path / "float.tif", holed)
    write_dicom(tmp_path / "IM1", 4095 - deep, "MONOCHROME1")
    with LabelSet.open(tmp_path) as labels:
        labels.apply(Edit(labels=dict.fromkeys(range(len(labels)), SHAPE)))
        model = aamcore.train(labels.examples())
        assert len(labels.examples()) == 16
        for image in labels.frames:
            assert aamcore.fit(model, image, start=CORNERS + np.array([3, -2])).points == pytest.approx(CORNERS, abs=1)


def test_labels_stay_with_their_files_when_one_is_added_and_the_folder_is_moved(tmp_path):
    for name in "f1", "f2", "f10":
        save(tmp_path / "é 图" / f"{name}.png", PICTURE)
    with LabelSet.open(tmp_path / "é 图") as labels:
        labels.apply(Edit(labels={2: SHAPE}))
    save((tmp_path / "é 图").rename(tmp_path / "moved") / "f3.png", PICTURE)
    with LabelSet.open(tmp_path / "moved") as labels:
        assert (labels.labelled, labels.frames.name(3)) == ([3], "f10.png")
