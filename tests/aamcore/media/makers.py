"""Small media files whose content is known."""

import re
from fractions import Fraction

import av
import numpy as np
import PIL.Image
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, SecondaryCaptureImageStorage, generate_uid

BARS = 16
PATIENT = "Quillfeather^Zebedee"
# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).T,
    8: lambda a: np.rot90(a, -1),
}


def save(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(np.zeros((60, 80), np.uint8) if pixels is None else pixels).save(path, **options)
    return path


def numbered(number, height=32):
    """Shows `number` in binary, as bars 8 px wide."""
    bars = (255 * (number >> np.arange(BARS) & 1)).astype(np.uint8)
    return np.tile(bars.repeat(8), (height, 1))


def number_on(image):
    return int(((image.reshape(*image.shape[:2], -1)[8, 4::8, 0] > 127) << np.arange(BARS)).sum())


def write_clip(
    path, images, codec="libx264", layout="yuv420p", options=None, stamps=None, rotation=0, mirrored=False, muxing=None
):
    """`stamps` are in milliseconds."""
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, 25, options=options or {})
        stream.codec_context.thread_count = 1
        for number, image in enumerate(images):
            if not number:
                stream.height, stream.width, stream.pix_fmt = *image.shape[:2], layout
                if stamps is not None:
                    stream.codec_context.time_base = Fraction(1, 1000)
                if rotation or mirrored:
                    stream.set_display_rotation(rotation, hflip=mirrored)
            source = "rgb24" if image.ndim == 3 else "gray" if image.dtype == np.uint8 else layout
            picture = av.VideoFrame.from_ndarray(image, format=source)
            picture.pts = number if stamps is None else int(stamps[number])
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def write_dicom(path, pixels, photometric="MONOCHROME2", bits=12, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dataset.SOPClassUID, dataset.SOPInstanceUID = SecondaryCaptureImageStorage, generate_uid()
    dataset.PatientName = PATIENT
    dataset.set_pixel_data(pixels, photometric, bits)
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_fields(path, images, reorders=False):
    """Uncompressed H.264 with a packet for each field, as camcorders record it and no encoder at hand does."""

    def golomb(*values):
        return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)

    def packed(bits):
        return np.packbits(list(map(int, bits))).tobytes()

    def unit(kind, payload):
        return b"\0\0\0\1" + bytes([0x60 | kind]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)

    columns = images[0].shape[1] // 16
    timing = f"100001{1:032b}{50:032b}100011{golomb(0, 0, 8, 8, int(reorders), 2)}"
    sequence = f"{77:08b}{30:016b}{golomb(0, 0, 0, 4, 2)}0{golomb(columns - 1, 0)}0010{timing}1"
    parameters = unit(7, packed(sequence)) + unit(
        8, packed(f"{golomb(0, 0)}00{golomb(0, 0, 0)}000{golomb(0, 0, 0)}0001")
    )
    # Frames 1 and 2 of each eight may be stored the other way round.
    order = [number + {1: 1, 2: -1}.get(number % 8, 0) * reorders for number in range(len(images))]
    stream = b""
    for stored, number in enumerate(order):
        for bottom in 0, 1:
            is_key = number % 8 == 0 and not bottom
            head = f"{golomb(0, 7, 0)}{stored % 8:04b}1{bottom}{golomb(number) * is_key}{2 * (number % 8) + bottom:08b}"
            head += "0" * (1 + is_key) + golomb(0)
            blocks = np.hsplit(images[number][bottom::2].clip(16, 235), columns)
            body = b"".join(
                packed(head * (not place) + golomb(25)) + block.tobytes() + b"\x80" * 128
                for place, block in enumerate(blocks)
            )
            stream += parameters * is_key + unit(5 if is_key else 1, body + b"\x80")
    raw = path.with_suffix(".h264")
    raw.write_bytes(stream)
    if path != raw:
        with av.open(str(raw)) as source, av.open(str(path), "w") as target:
            copy = target.add_stream_from_template(source.streams.video[0])
            for field, packet in enumerate(filter(lambda packet: packet.size, source.demux())):
                packet.pts = (2 * order[field // 2] + field % 2) * packet.duration
                packet.dts = (field - 2) * packet.duration
                packet.stream = copy
                target.mux(packet)
    return path
