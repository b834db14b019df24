"""A decoder that knows which frame it is at."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av

from boxtrail.video.index import Index, decode
from boxtrail.video.source import Source

BYTE_SEEKERS = {"mpegts", "mpeg", "h264", "hevc", "mpegvideo", "m4v"}


class Decoder:
    def __init__(self, path: Path, index: Index) -> None:
        self._path, self._index = path, index
        self._source = Source(path)
        self._frames: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._at: int | None = None  # the number of the frame last given

    def frames_to(self, number: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Numbered frames on the way to `number`, which comes last unless it is damaged."""
        index = self._index
        key = index.start_for(number)
        first = index.numbers.get(key, 0)
        if self._at is None or not first - 1 <= self._at < number:
            packets = islice(self._packets_from(key), len(index.packets) - key)
            self._frames = decode(self._source, packets, key)
        self._at = None
        for ordinal, frame in self._frames:
            found = index.numbers.get(ordinal, -1)
            if found >= first:  # Earlier ones of an open GOP lack their references.
                self._at = found
                yield found, frame
                if found >= number:
                    return

    def close(self) -> None:
        self._frames, self._at = iter(()), None
        self._source.close()

    def _packets_from(self, key: int) -> Iterator["av.Packet[av.VideoStream]"]:
        """A seek is trusted only once the very packet turns up; else the file is read anew."""
        index = self._index
        wanted = index.packets[key]
        at = bisect_left(index.keys, key)
        for aim in reversed(index.keys[max(at - 2, 0) : at + 1] if at else []):
            with suppress(av.FFmpegError):
                if not self._seek(aim):
                    break
                packets = self._source.packets()
                for packet in packets:
                    if (packet.pos, packet.size) == (wanted.position, wanted.size):
                        return chain([packet], packets)
                    if packet.pos is not None and packet.pos > (wanted.position or 0):
                        break
        self._source.close()
        self._source = Source(self._path)
        return islice(self._source.packets(), key, None)

    def _seek(self, ordinal: int) -> bool:
        packet, container = self._index.packets[ordinal], self._source.container
        time = packet.dts if packet.pts is None else packet.pts
        if packet.position is None:
            return False
        if container.format.name in BYTE_SEEKERS:
            container.seek(packet.position, unsupported_byte_offset=True)
        elif time is not None:
            container.seek(time, stream=self._source.stream)
        else:
            return False
        return True
