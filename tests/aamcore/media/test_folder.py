import numpy as np
import PIL.Image
import pytest

from aamcore.formats import label_name
from aamcore.media import IGNORE_MARK, open_frames
from aamcore.media.video_decoder import Decoder
from aamcore.support.errors import MediaError
from tests.aamcore.media.makers import number_on, numbered, save, write_clip, write_dicom


def names(frames):
    return [frames.name(index) for index in range(len(frames))]


def labels(frames):
    return [label_name(frames, index).as_posix() for index in range(len(frames))]


def test_natural_order_with_subfolders_and_without_hidden_files(tmp_path):
    expected = ["a/1.png", "a 2/1.png", "f1.png", "F2.JPG", "f3.png", "f10.png"]
    for name in [*expected, ".hidden/1.png", "._f1.png", "__MACOSX/f1.png", "export/1.png"]:
        save(tmp_path / name)
    (tmp_path / "export" / IGNORE_MARK).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "README").write_text("not an image")
    assert names(open_frames(tmp_path)) == expected


def test_images_that_share_a_stem_get_labels_of_their_own(tmp_path):
    for name in "a/1.png", "b/1.png", "a/1.jpg":
        save(tmp_path / name)
    assert labels(open_frames(tmp_path)) == ["a/1.jpg.asf", "a/1.png.asf", "b/1.asf"]
    assert labels(open_frames(tmp_path / "a" / "1.png")) == ["1.png.asf"]


def test_dicom_without_a_suffix_keeps_its_whole_name(tmp_path):
    for name in "1.2.840.7", "1.2.840.8", "IM3", "DICOMDIR":
        write_dicom(tmp_path / name, np.zeros((4, 5), np.uint16))
    assert labels(open_frames(tmp_path)) == ["1.2.840.7.asf", "1.2.840.8.asf", "IM3.asf"]


def test_bad_files_among_good_ones_are_frames_that_fail(tmp_path):
    save(tmp_path / "good.png")
    (tmp_path / "empty.png").touch()
    (tmp_path / "moved.png").symlink_to(tmp_path / "nowhere")
    (tmp_path / "cut.mp4").write_bytes(write_clip(tmp_path / "cut.mp4", [numbered(0)]).read_bytes()[:300])
    (tmp_path / "cut.0000.asf").touch()
    frames = open_frames(tmp_path)
    assert names(frames) == ["cut.mp4", "empty.png", "good.png", "moved.png"]
    assert frames[2].shape == (60, 80)
    for index in 0, 1, 3:
        with pytest.raises(MediaError, match=frames.name(index)):
            frames[index]


def test_a_folder_of_one_video_is_that_video(tmp_path):
    path = write_clip(tmp_path / "clip.mp4", map(numbered, range(3)))
    frames = open_frames(tmp_path)
    assert (frames.path, frames.is_sequence, labels(frames)[2]) == (path, True, "clip.0002.asf")


def test_videos_in_a_folder_run_end_to_end(tmp_path):
    write_clip(tmp_path / "a.mp4", map(numbered, range(3)))
    write_clip(tmp_path / "a.avi", map(numbered, range(10, 14)))
    frames = open_frames(tmp_path)
    assert not frames.is_sequence
    assert [number_on(frames[index]) for index in range(7)] == [10, 11, 12, 13, 0, 1, 2]
    assert [(index, number_on(image)) for index, image in frames.stream(range(6, -1, -2))] == [
        (6, 2),
        (4, 0),
        (2, 12),
        (0, 10),
    ]
    assert labels(frames)[3:5] == ["a.avi.0003.asf", "a.mp4.0000.asf"]


def test_an_unlabelled_video_does_not_swamp_a_folder_of_images(tmp_path):
    write_clip(tmp_path / "clip.mp4", map(numbered, range(3)))
    save(tmp_path / "still.png")
    assert names(open_frames(tmp_path)) == ["still.png"]


def test_a_frame_saved_as_an_image_does_not_take_the_videos_label(tmp_path):
    write_clip(tmp_path / "clip.mp4", map(numbered, range(2)))
    save(tmp_path / "clip.0001.png")
    (tmp_path / "clip.0001.asf").touch()
    assert labels(open_frames(tmp_path)) == ["clip.0000.asf", "clip.0001.asf", "clip.0001.png.asf"]


def test_pictures_of_results_are_not_frames(tmp_path):
    for name in (
        "a.jpg",
        "a.jpg_opt.bmp",
        "a_exp3_init.bmp",
        "a.ann.bmp",
        "lens_opt.bmp",
        "modelvar.bmp",
        "Rc_image01.bmp",
    ):
        save(tmp_path / name)
    assert names(open_frames(tmp_path)) == ["a.jpg", "lens_opt.bmp"]


def test_nothing_to_open(tmp_path):
    with pytest.raises(MediaError, match="no images or videos"):
        open_frames(tmp_path)
    with pytest.raises(MediaError, match="does not exist"):
        open_frames(tmp_path / "gone")


def test_previews_of_large_jpegs_are_small_and_upright_and_the_rest_are_whole(tmp_path):
    photo, turned = np.zeros((400, 800), np.uint8), PIL.Image.Exif()
    photo[:, :400], turned[PIL.Image.ExifTags.Base.Orientation] = 200, 6
    PIL.Image.fromarray(photo).save(tmp_path / "a.jpg", exif=turned)
    PIL.Image.fromarray(photo).save(tmp_path / "b.png")
    with open_frames(tmp_path) as frames:
        previews = dict(frames.previews(range(2), 100))
        assert np.abs(previews[0].astype(int) - frames[0][::4, ::4]).max() < 8
        assert np.array_equal(previews[1], photo)


def test_a_job_that_reads_elsewhere_does_not_make_the_frames_in_view_seek(tmp_path, monkeypatch):
    for name, first in ("a", 0), ("b", 40):
        write_clip(tmp_path / f"{name}.mp4", map(numbered, range(first, first + 40)))
    starts, start = [], Decoder._start
    monkeypatch.setattr(Decoder, "_start", lambda decoder, key: starts.append(key) or start(decoder, key))
    with open_frames(tmp_path) as frames:
        for step, elsewhere in enumerate([0, 1, 2, 3, 40, 41, 42, 43]):
            assert number_on(frames[30 + step]) == 30 + step
            assert number_on(frames.read_in_background(elsewhere)) == elsewhere
    assert len(starts) == 3
