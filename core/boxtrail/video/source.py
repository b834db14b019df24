"""Opening a video file's picture stream, and saying why where there is none."""

import os
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer

from boxtrail.errors import VideoError

# Playlists and concat scripts are left out: whatever their suffix, they open other files and URLs.
DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,h264,hevc,av1,obu,ivf,flv,asf,ogg,mxf,nut,dv,rm,"
    "gif,apng,mjpeg,yuv4mpegpipe,wtv,vc1,h263,dhav"
)
OPTIONS = {"protocol_whitelist": "file", "format_whitelist": DEMUXERS}
MAX_PIXELS = 16384 * 8192
MAX_THREADS = 16


class Source:
    """An open container and the first video stream in it that is not cover art."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            head = file.read(12)
        try:
            self.container: InputContainer = av.open(f"file:{path}", options=OPTIONS)
        except av.FFmpegError as error:
            raise VideoError(f"{path.name} {_diagnose(head)}") from error
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self.container.streams.video if not s.disposition & cover]
        if problem := _unusable(streams):
            self.container.close()
            raise VideoError(f"{path.name} {problem}")
        self.stream = streams[0]
        self.stream.codec_context.thread_type = "AUTO"
        # FFmpeg would take one more, which gains nothing and crowds out the tracker.
        self.stream.codec_context.thread_count = min(os.cpu_count() or 1, MAX_THREADS)

    def packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        """The stream's packets from the current position, as far as the file can be read."""
        try:
            yield from (packet for packet in self.container.demux(self.stream) if packet.size)
        except (av.InvalidDataError, av.EOFError):
            return

    def close(self) -> None:
        self.container.close()


def _unusable(streams: list[av.VideoStream]) -> str | None:
    if not streams:
        return "has no picture, only sound or data. Open a video file."
    if (codec := streams[0].codec_context) is None:
        return "is in a codec that FFmpeg cannot decode. Convert it to H.264."
    if codec.width * codec.height > MAX_PIXELS:
        return "has frames larger than 16384×8192 pixels. Scale it down."
    return None


def _diagnose(head: bytes) -> str:
    if not head:
        return "is empty. Copy or download it again."
    if head[4:8] == b"ftyp":
        return "is an MP4 that was cut off before its index. Copy or download it again."
    return "is not a video that Boxtrail can read. Open a video file or a folder of images."
