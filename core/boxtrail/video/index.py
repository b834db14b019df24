"""Which packet holds which frame. Timestamps and frame rates alone give wrong frames."""

import re
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av

from boxtrail.errors import VideoError
from boxtrail.video.base import Progress
from boxtrail.video.source import Source

CHECKED_FRAMES = 32
REPORT_EVERY = 64
TS_BLOCKS = 188, 192


class Packet(NamedTuple):
    pts: int | None
    dts: int | None
    duration: int | None
    position: int | None
    size: int
    key: bool
    hidden: bool  # Edit-list pre-roll: the decoder needs it, and players do not show it.
    corrupt: bool


@dataclass(frozen=True)
class Index:
    """A packet's ordinal is its place in the file, which is decode order."""

    packets: list[Packet]
    order: list[int]  # frame number to ordinal
    numbers: dict[int, int]  # ordinal to frame number
    keys: list[int]  # ordinals where decoding can start
    damaged: bool

    def start_for(self, number: int) -> int:
        """The last key packet that precedes the frame in both decode and display order."""
        at = bisect_right(self.keys, self.order[number]) - 1
        while at > 0 and self.numbers.get(self.keys[at], -1) > number:
            at -= 1
        return self.keys[max(at, 0)]


def decode(
    source: Source, packets: Iterable["av.Packet[av.VideoStream]"], first: int
) -> Iterator[tuple[int, av.VideoFrame]]:
    """Frames in display order, each with the ordinal of its packet; the first is `first`."""
    codec = source.stream.codec_context

    def feed(packet: "av.Packet[av.VideoStream] | None") -> list[tuple[int, av.VideoFrame]]:
        try:
            return [(frame.pts, frame) for frame in codec.decode(packet) if frame.pts is not None]
        except av.FFmpegError:
            return []  # The frame is missed by whoever asks for it; those after it may be whole.

    for ordinal, packet in enumerate(packets, first):
        packet.pts = ordinal
        yield from feed(packet)
    yield from feed(None)


def build_index(path: Path, progress: Progress) -> Index:
    with closing(Source(path)) as source:
        packets = _scan(source, path.stat().st_size, progress)
        damaged = bool(packets) and (packets[-1].corrupt or _ends_early(source, packets))
        # AVI stores no display times, so FFmpeg's guesses hold only without reordering.
        guessed = source.container.format.name == "avi" and source.stream.codec_context.has_b_frames
    cut = packets.pop() if damaged else None
    keys = [ordinal for ordinal, packet in enumerate(packets) if packet.key] or [0]
    order = [] if guessed else _order_by_time(packets, keys[0])
    with closing(_decoded(path, len(packets))) as decoded:
        checked = list(islice(decoded, CHECKED_FRAMES))
        if not order or order[:CHECKED_FRAMES] != checked:
            order = checked
            for ordinal in decoded:
                order.append(ordinal)
                progress(len(order) / len(packets))
    if cut and cut.pts is not None and not guessed:
        # Lost frames may lie before those shown after the cut packet, and shift their numbers.
        order = [ordinal for ordinal in order if (packets[ordinal].pts or 0) < cut.pts]
    if not order:
        raise VideoError(f"{path.name} has no frame that can be decoded. Copy it again.")
    numbers = {ordinal: number for number, ordinal in enumerate(order)}
    return Index(packets, order, numbers, keys, damaged)


def _scan(source: Source, size: int, progress: Progress) -> list[Packet]:
    packets = []
    for p in source.packets():
        flags = p.is_keyframe, p.is_discard, p.is_corrupt
        packets.append(Packet(p.pts, p.dts, p.duration, p.pos, p.size, *flags))
        if len(packets) % REPORT_EVERY == 0:
            progress((p.pos or 0) / size)
    return packets


def _ends_early(source: Source, packets: list[Packet]) -> bool:
    """By the length that MP4 and Matroska state for the stream itself, or TS's fixed blocks."""
    container, stream = source.container, source.stream
    if container.format.name == "mpegts":
        return all((container.size or 0) % block for block in TS_BLOCKS)
    last = max(packets, key=lambda packet: packet.pts or 0)
    if stream.time_base is None or last.pts is None or not last.duration:
        return False
    end = last.pts + 2 * last.duration  # with a frame to spare, for rounding
    if "mov" in container.format.name:
        promised = (stream.start_time or 0) + (stream.duration or 0)
        return len(packets) < stream.frames and promised > end
    clock = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    if clock is None or "matroska" not in container.format.name:
        return False
    hours, minutes, seconds = map(float, clock.groups())
    return bool((hours * 60 + minutes) * 60 + seconds > end * stream.time_base)


def _order_by_time(packets: list[Packet], first_key: int) -> list[int]:
    """Display order by the timestamps, or nothing where they are missing or repeat."""
    times = {n: p.pts for n, p in enumerate(packets) if n >= first_key and p.pts is not None}
    if not times or len(set(times.values())) < len(packets) - first_key:
        return []
    shown = [n for n, time in times.items() if time >= times[first_key] and not packets[n].hidden]
    return sorted(shown, key=times.__getitem__)


def _decoded(path: Path, packets: int) -> Generator[int]:
    """Display order by the decoder, which is right where the timestamps are not."""
    with closing(Source(path)) as source:
        seen = set()
        for ordinal, _ in decode(source, islice(source.packets(), packets), 0):
            if ordinal not in seen:
                seen.add(ordinal)
                yield ordinal
