from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest

from aamcore.media import host_size, open_frames, write_video
from aamcore.support.errors import MediaError
from tests.aamcore.media.makers import number_on, numbered, write_clip, write_fields

COUNT = 70
B_FRAMES = {"x264-params": "keyint=16:bframes=3:b-adapt=0:scenecut=0"}
OPEN_GOP = {"x264-params": "keyint=15:bframes=3:b-adapt=0:scenecut=0:open-gop=1"}
UNEVEN = np.cumsum(np.random.default_rng(0).integers(5, 200, COUNT))
CLIPS = {
    "b.mp4": {"options": B_FRAMES},
    "open.mp4": {"options": OPEN_GOP},
    "uneven.mov": {"options": B_FRAMES, "stamps": UNEVEN},
    "uneven.mkv": {"options": B_FRAMES, "stamps": UNEVEN},
    "b.avi": {"options": B_FRAMES},
    "open.avi": {"options": OPEN_GOP},
    "b.ts": {"options": B_FRAMES},
    "raw.h264": {"options": B_FRAMES},
    "b.flv": {"options": B_FRAMES},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2", "g": "12"}},
    "two.mpg": {"codec": "mpeg2video", "options": {"bf": "2", "g": "12"}},
    "hevc.mp4": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "keyint=15:log-level=none"}},
    "nine.webm": {"codec": "libvpx-vp9", "options": {"g": "20", "deadline": "realtime", "cpu-used": "8"}},
    "motion.avi": {"codec": "mjpeg", "layout": "yuvj420p"},
    "microsoft.asf": {"codec": "wmv2"},
}


def clip(tmp_path, name="b.mp4", **changes):
    return write_clip(tmp_path / name, map(numbered, range(COUNT)), **CLIPS[name] | changes)


def decoded_in_order(path):
    with av.open(str(path)) as container:
        return [number_on(picture.to_ndarray(format="gray")) for picture in container.decode(video=0)]


def assert_exact(frames, expected):
    assert len(frames) == len(expected)
    for index in np.random.default_rng(1).permutation(len(frames))[:40]:
        frames.close()  # so that no cached picture hides a bad seek
        assert number_on(frames[index]) == expected[index]
    for index in np.random.default_rng(2).permutation(len(frames)):
        assert number_on(frames[index]) == expected[index]
    for indices in (
        range(len(frames)),
        range(len(frames) - 1, -1, -1),
        range(3, len(frames), 17),
        range(len(frames) - 1, 0, -19),
    ):
        streamed = [(index, number_on(image)) for index, image in frames.stream(indices, grey=True)]
        assert streamed == [(index, expected[index]) for index in indices]


@pytest.mark.parametrize("name", CLIPS)
def test_any_order_gives_the_frames_that_were_encoded(tmp_path, name):
    assert_exact(open_frames(clip(tmp_path, name)), range(COUNT))


@pytest.mark.parametrize("name", ["a.m2ts", "a.mp4", "a.h264"])
@pytest.mark.parametrize("reorders", [False, True])
def test_the_two_fields_of_a_camcorders_frame_count_once(tmp_path, name, reorders):
    path = write_fields(tmp_path / name, [numbered(number) for number in range(20)], reorders)
    frames = open_frames(path)
    assert_exact(frames, decoded_in_order(path))
    assert (len(frames), round(frames.fps)) == (20, 25)


def test_interlaced_frames_at_twice_their_stated_rate_are_not_taken_for_fields(tmp_path):
    path = clip(tmp_path, options={"x264-params": "tff=1:fps=25:force-cfr=1"}, stamps=20 * np.arange(COUNT))
    assert_exact(open_frames(path), range(COUNT))


def test_awkward_videos(real_data):
    paths = sorted((real_data / "awkward-video").iterdir())
    assert paths
    for path in paths:
        frames = open_frames(path)
        assert (len(frames), bool(frames.renumbering(0))) == (120, path.stem in ("packed", "cut-hevc"))
        for index in [*np.random.default_rng(0).permutation(120), *range(120)]:
            assert ((frames[index][32, 8::16, 0] > 127) << np.arange(8)).sum() == index


def test_a_header_that_claims_twice_the_frames_is_not_believed(real_data):
    frames = open_frames(real_data / "clips" / "lips" / "002_cal" / "002_cal.avi")
    assert (len(frames), round(frames.fps), frames[-1].shape) == (364, 60, (240, 320, 3))


def test_times_follow_a_variable_frame_rate(tmp_path):
    frames = open_frames(clip(tmp_path, "uneven.mov"))
    np.testing.assert_allclose([frames.time(index) for index in range(COUNT)], (UNEVEN - UNEVEN[0]) / 1000, atol=1e-6)


def test_frames_that_a_trimmed_phone_clip_hides_are_not_counted(tmp_path):
    path = clip(tmp_path, stamps=40 * np.arange(-6, COUNT - 6))
    assert decoded_in_order(path)[0] == 6
    assert_exact(open_frames(path), range(6, COUNT))


@pytest.mark.parametrize("name", ["b.mp4", "uneven.mkv", "b.avi"])
def test_a_video_with_its_tail_cut_off_has_its_true_count(tmp_path, name):
    path = clip(tmp_path, name, muxing={"movflags": "faststart"} if name == "b.mp4" else {})
    with av.open(str(path)) as container:
        packet = list(container.demux(video=0))[49]
        cut = packet.pos + packet.size // 2
    path.write_bytes(path.read_bytes()[:cut])
    assert_exact(open_frames(path), range(49))


@pytest.mark.parametrize("name", ["b.ts", "two.mpg"])
def test_a_stream_that_begins_in_mid_sequence(tmp_path, name):
    path = clip(tmp_path, name)
    path.write_bytes(path.read_bytes()[188 * 12 if name == "b.ts" else 2048 :])
    expected = [number_on(image) for image in open_frames(path)]
    assert 0 < expected[0] < COUNT - 20
    assert_exact(open_frames(path), range(expected[0], COUNT))


def remuxed(source, path, change):
    """`change` takes the packets, and gives (content, timestamp in frames, is a keyframe) of each new one."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        stream.time_base = Fraction(1, 25)
        for place, (content, stamp, is_key) in enumerate(change([packet for packet in old.demux() if packet.size])):
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 25), is_key
            packet.pts, packet.dts = (place, place) if stamp is None else (stamp, place - 9)
            new.mux(packet)
    return path


def test_packed_b_frames(tmp_path):
    def packed(packets):
        runs = []
        for packet in packets:
            is_b_frame = bytes(packet).partition(b"\0\0\1\xb6")[2][0] >> 6 == 2
            runs[-1].append(packet) if is_b_frame else runs.append([packet])
        for run in runs:
            contents = [b"".join(map(bytes, run[:2])), *map(bytes, run[2:])] + [b"\0\0\1\xb6\x50\x4f"] * (len(run) > 1)
            yield from ((content, None, run[0].is_keyframe and not place) for place, content in enumerate(contents))

    frames = open_frames(remuxed(clip(tmp_path, "xvid.avi"), tmp_path / "packed.avi", packed))
    assert_exact(frames, range(COUNT))
    assert frames.renumbering(0).number_today(5) is None


@pytest.mark.parametrize(("source", "name"), [("hevc.mp4", "a.mkv"), ("open.mp4", "a.mkv"), ("xvid.avi", "a.avi")])
def test_an_open_group_of_pictures_that_was_trimmed_without_encoding_again(tmp_path, source, name):
    def trimmed(packets):
        key = next(packet for packet in packets[1:] if packet.is_keyframe)
        for packet in packets[packets.index(key) :]:
            stamp = round((packet.pts - key.pts) * packet.time_base * 25)
            yield bytes(packet), None if name == "a.avi" else max(stamp, 0), packet.is_keyframe

    path = remuxed(clip(tmp_path, source), tmp_path / name, trimmed)
    assert_exact(open_frames(path), decoded_in_order(path))


def test_vp8s_hidden_reference_frames_are_not_counted(tmp_path):
    def with_hidden(packets):
        for number, packet in enumerate(packets):
            if number in (5, 30):
                yield bytes([bytes(packet)[0] & ~0x10]) + bytes(packet)[1:], number, False
            yield bytes(packet), number, packet.is_keyframe

    source = write_clip(tmp_path / "a.webm", map(numbered, range(COUNT)), "libvpx", options={"g": "20"})
    frames = open_frames(path := remuxed(source, tmp_path / "b.webm", with_hidden))
    assert_exact(frames, decoded_in_order(path))
    assert (len(frames), [frames.renumbering(0).number_today(old) for old in (4, 5, 6, 40)]) == (COUNT, [4, 4, 5, 38])
    assert open_frames(source).renumbering(0) is None


@pytest.mark.parametrize(
    ("matrix", "stored"),
    # Of R'G'B' (200, 100, 50), by the forward equations of ITU-T H.273, and with no matrix, of grey.
    [("YCgCo", (113, 117, 194)), ("bt2020c", (130, 91, 188)), ("ictcp", None), ("chroma-derived-nc", None)],
)
def test_colour_encodings_that_ffmpeg_does_not_convert(tmp_path, matrix, stored):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        options = {"x264-params": f"colormatrix={matrix.replace('ictcp', 'ICtCp')}:qp=0"}
        stream = container.add_stream("libx264", 25, options=options, width=32, height=32, pix_fmt="yuv444p")
        planes = np.tile(np.array(stored or (126, 128, 128), np.uint8)[:, None, None], (1, 32, 32))
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv444p")), *stream.encode(None)])
    frames = open_frames(tmp_path / "a.mp4")
    np.testing.assert_allclose(frames[0][9, 9], (200, 100, 50) if stored else 128, atol=3)
    assert next(frames.stream(range(1), grey=True))[1].shape == (32, 32)


def test_recordings_joined_end_to_end_repeat_their_timestamps(tmp_path):
    path = clip(tmp_path, "b.ts")
    second = write_clip(tmp_path / "second.ts", map(numbered, range(COUNT, 2 * COUNT)), options=B_FRAMES)
    path.write_bytes(path.read_bytes() + second.read_bytes())
    assert_exact(open_frames(path), range(2 * COUNT))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_tagged_clip_is_turned_once(tmp_path, rotation, mirrored):
    stored = np.zeros((32, 64), np.uint8)
    stored[:16, :16] = 255
    path = write_clip(tmp_path / "phone.mp4", [stored] * 2, rotation=rotation, mirrored=mirrored)
    upright = np.rot90(stored, rotation // 90)[:, :: -1 if mirrored else 1]
    frames = open_frames(path)
    np.testing.assert_allclose(frames[1][..., 0], upright, atol=20)
    np.testing.assert_allclose(next(frames.stream(range(1), grey=True))[1], upright, atol=20)
    assert frames.size(0) == host_size(path) == upright.shape[::-1]


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_grey_video_keeps_its_values(tmp_path, bits):
    images = np.random.default_rng(0).integers(2**bits, size=(3, 18, 33), dtype=np.uint16)
    frames = open_frames(write_clip(tmp_path / "deep.mkv", images, "ffv1", f"gray{bits}le"))
    np.testing.assert_array_equal(list(frames), images)


def test_ten_bit_colour_is_not_cut_to_eight(tmp_path):
    image = np.full((32, 34, 3), (200, 100, 50), np.uint8)
    frames = open_frames(write_clip(tmp_path / "hdr.mp4", [image], layout="yuv420p10le"))
    assert frames[0].dtype == np.uint16
    np.testing.assert_allclose(frames[0] / 257, image, atol=3)


def test_grey_streaming_matches_the_colour_frames(tmp_path):
    image = np.full((32, 64, 3), (250, 240, 230), np.uint8)
    image[:, :32] = 10, 60, 30
    frames = open_frames(write_clip(tmp_path / "a.mp4", [image]))
    np.testing.assert_allclose(
        next(frames.stream(range(1), grey=True))[1][9, [9, 50]], frames[0][9, [9, 50]] @ [0.299, 0.587, 0.114], atol=2.5
    )


def test_threads_share_a_video(tmp_path):
    frames, order = open_frames(clip(tmp_path)), np.random.default_rng(0).integers(COUNT, size=200).tolist()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda index: number_on(frames[index]), order)) == order


def test_the_cache_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr("aamcore.media.video.CACHE_BYTES", 50_000)
    frames = open_frames(clip(tmp_path))
    assert [number_on(frames[index]) for index in reversed(range(COUNT))] == list(reversed(range(COUNT)))
    assert (
        sum(plane.buffer_size for picture in frames._foreground._reader._cache.values() for plane in picture.planes)
        <= 50_000
    )


def test_a_video_that_cannot_open_says_so(tmp_path):
    path = clip(tmp_path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(MediaError, match=r"b\.mp4.*cut off"):
        open_frames(path)


def test_a_playlist_under_a_videos_name_is_not_followed(tmp_path):
    clip(tmp_path)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile b.mp4\n")
    with pytest.raises(MediaError):
        open_frames(tmp_path / "list.mp4")


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".gif"])
def test_a_written_video_reads_back(tmp_path, suffix):
    write_video(tmp_path / f"a{suffix}", (numbered(number, height=33) for number in range(9)), 20)
    frames = open_frames(tmp_path / f"a{suffix}")
    assert [number_on(image) for image in frames] == list(range(9))
    assert frames.fps == pytest.approx(20)


def test_a_failed_video_leaves_the_old_file(tmp_path):
    def failing():
        yield numbered(1)
        raise MediaError("source", "broke")

    (tmp_path / "a.mp4").write_bytes(b"old")
    with pytest.raises(MediaError):
        write_video(tmp_path / "a.mp4", failing(), 25)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
