"""Small media files whose content is known."""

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
