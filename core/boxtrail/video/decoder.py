"""A decoder that knows which frame it is at."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av

from boxtrail.video.index import Index, decode
from boxtrail.video.source import Source

BYTE_SEEKERS = {"mpegts", "mpeg", "h264", "hevc", "mpegvideo", "m4v"}
SKIPPERS = {"h264"}
"""Codecs in which no frame ever depends on one that is marked as no reference. HEVC's can."""


class Decoder:
    def __init__(self, path: Path, index: Index) -> None:
        self._path, self._index = path, index
        self._source = Source(path)
        self._frames: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self.at = -1
        """The number of the frame last given, if the decoder can go on from there."""
        self._needed = 0

    def frames_to(self, number: int, before: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Numbered frames on the way to `number`, which comes last unless it is damaged.

        Those that lie more than `before` frames before it may be left out.
        """
        index = self._index
        key = index.start_for(number)
        first = index.numbers.get(key, 0)
        self._needed = number - before
        if not max(first - 1, 0) <= self.at < number:
            packets = islice(self._packets_from(key), len(index.packets) - key)
            self._frames = decode(self._source, self._thinned(packets, key), key)
        self.at = -1
        for ordinal, frame in self._frames:
            found = index.numbers.get(ordinal, -1)
            if found >= first:  # Earlier ones of an open GOP lack their references.
                self.at = found
                yield found, frame
                if found >= number:
                    return

    def close(self) -> None:
        self._frames, self.at = iter(()), -1
        self._source.close()

    def _thinned(
        self, packets: Iterable["av.Packet[av.VideoStream]"], first: int
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """Has the codec pass over those that neither the reader nor another frame needs."""
        codec = self._source.stream.codec_context
        for ordinal, packet in enumerate(packets, first):
            if codec.name in SKIPPERS:
                early = self._index.numbers.get(ordinal, self._needed) < self._needed
                codec.skip_frame = "NONREF" if early else "DEFAULT"
            yield packet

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
