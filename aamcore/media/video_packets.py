"""Packets that do not hold exactly one picture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, cast

import av

if TYPE_CHECKING:
    Packet = av.Packet[av.VideoStream]

_MPEG4_PICTURE = b"\x00\x00\x01\xb6"
_B_FRAME = 2
_PLACEHOLDER_BYTES = 19


def is_never_shown(codec: str, packet: Packet) -> bool:
    """True for VP8's alternative reference frames, and the single bytes with which Xvid fills its delay."""
    if codec == "vp8":
        return not memoryview(packet)[0] & 0x10
    return codec == "mpeg4" and packet.size == 1


def unpacked(packets: Iterable[Packet]) -> Iterator[Packet]:
    """MPEG-4 with a packet for each picture. Those that were split off have no position and no timestamp.

    Xvid and DivX pack a B-frame behind the picture that it is built from, and later store a placeholder for it.
    FFmpeg's `mpeg4_unpack_bframes` takes any packet of up to 19 bytes for that, and so loses B-frames of a still scene.
    """
    placeholders, behind = 0, list[bytes]()
    for packet in packets:
        # FFmpeg gives these only when another packet follows, and other tools' frame numbers are FFmpeg's.
        yield from (_packet(_MPEG4_PICTURE + picture) for picture in behind)
        head, *pictures = bytes(packet).split(_MPEG4_PICTURE)
        if behind := pictures[1:]:
            placeholders, first = len(behind), _packet(head + _MPEG4_PICTURE + pictures[0])
            first.pts, first.dts, first.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
            yield first
        elif placeholders and packet.size <= _PLACEHOLDER_BYTES and not _is_b_frame(b"".join(pictures)):
            placeholders -= 1
        else:
            yield packet


def _packet(content: bytes) -> Packet:
    packet = cast("Packet", av.Packet(len(content)))  # made from bytes, it would lack the padding that decoders read
    packet.update(content)
    return packet


def _is_b_frame(picture: bytes) -> bool:
    return bool(picture) and picture[0] >> 6 == _B_FRAME
