import pickle
import random
import threading

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail.errors import Cancelled, VideoError
from boxtrail.geometry import Box, Size
from boxtrail.tracking.windows import Window
from boxtrail.video import decoded, file, open_video
from boxtrail.video.cache import FrameCache
from boxtrail.video.decoder import Decoder
from boxtrail.video.pixels import Lazy, shrunk
from boxtrail.video.prefetch import prefetched


@pytest.fixture(scope="module")
def cases(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    return folder, awkward.videos(folder) | awkward.folders(folder) | awkward.broken(folder)


@pytest.fixture(params=[0, file.CACHE_BYTES], ids=["uncached", "cached"])
def cache_cap(request, monkeypatch):
    monkeypatch.setattr(file, "CACHE_BYTES", request.param)
    monkeypatch.setattr(file, "BACKWARD_BYTES", request.param)


def orders(count):
    return [*random.Random(1).sample(range(count), count), *range(count), *reversed(range(count))]


@pytest.mark.usefixtures("cache_cap")
def test_every_awkward_video_has_its_expected_outcome(awkward, cases):
    folder, expected = cases
    assert len(expected) == 34
    for name, case in expected.items():
        if case["outcome"] == awkward.REFUSE:
            with pytest.raises(VideoError, match=name):
                open_video(folder / name)
            continue
        with open_video(folder / name) as video:
            assert (len(video), *video.size) == (case["frames"], case["width"], case["height"]), (
                name
            )
            assert bool(video.damage) == (case["outcome"] == awkward.DAMAGED), name
            for number in orders(len(video)):
                picture = video[number]
                assert picture.shape == (case["height"], case["width"], 3), name
                assert awkward.frame_number(picture) == number, name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.mp4", "is empty"),
        ("text.mp4", "is not a video"),
        ("truncated_no_index.mp4", "cut off before its index"),
        ("audio_only.mp4", "no picture"),
        ("missing.mp4", "No such file"),
    ],
)
def test_a_refusal_names_its_cause(cases, name, cause):
    with pytest.raises(VideoError, match=cause):
        open_video(cases[0] / name)


@pytest.mark.usefixtures("cache_cap")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cut.mkv", {}),
        ("cut.ts", {}),
        ("cut.mp4", {"muxer": {"movflags": "faststart"}}),
        ("cut.webm", {"codec": "libvpx-vp9"}),
    ],
)
def test_a_file_cut_anywhere_shows_no_wrong_frame(awkward, tmp_path, name, options):
    path = tmp_path / name
    awkward.video(path, **options)
    whole = path.read_bytes()
    for share in np.linspace(0.65, 0.9, 15):
        path.write_bytes(whole[: int(len(whole) * share) | 1])
        with open_video(path) as video:
            assert 0 < len(video) < awkward.FRAMES
            assert [awkward.frame_number(picture) for picture in video] == list(range(len(video)))
            assert video.damage


@pytest.mark.parametrize(("name", "codec"), [("a.mpg", "mpeg2video"), ("a.flv", "libx264")])
@pytest.mark.usefixtures("cache_cap")
def test_other_containers_are_frame_exact(awkward, tmp_path, name, codec):
    awkward.video(tmp_path / name, codec)
    with open_video(tmp_path / name) as video:
        assert len(video) == awkward.FRAMES
        assert all(awkward.frame_number(video[n]) == n for n in orders(len(video)))


def test_a_tag_that_is_not_utf_8_does_no_harm(awkward, tmp_path):
    awkward.video(path := tmp_path / "old.mkv")
    whole = path.read_bytes()
    assert b"Lavf" in whole
    path.write_bytes(whole.replace(b"Lavf", b"L\xe0vf"))
    with open_video(path) as video:
        assert awkward.frame_number(video[3]) == 3


def test_a_playlist_does_not_open_other_files(cases):
    playlist = cases[0] / "list.mp4"
    playlist.write_text("ffconcat version 1.0\nfile h264_b_frames.mp4\n")
    with av.open(str(playlist)) as container:
        assert container.streams.video
    with pytest.raises(VideoError, match="not a video"):
        open_video(playlist)


def test_anamorphic_video_reports_its_stretch(cases):
    assert open_video(cases[0] / "wide_pixels.mp4").stretch == pytest.approx((4 / 3, 1))


def test_a_picture_is_the_callers_own(awkward, tmp_path):
    awkward.video(tmp_path / "rgb.mov", "png", "rgb24")
    with open_video(tmp_path / "rgb.mov") as video:
        video[3][:] = 0
        assert awkward.frame_number(video[3]) == 3


def test_copies_read_by_themselves(awkward, cases):
    with open_video(cases[0] / "open_gop.mp4") as video:
        for copy in (video.reopen(), pickle.loads(pickle.dumps(video))):
            assert (awkward.frame_number(copy[40]), awkward.frame_number(video[-1])) == (40, 59)
        with pytest.raises(IndexError, match="frames 0 to 59"):
            video[60]


def test_a_copy_takes_the_frames_that_another_holds(awkward, cases, monkeypatch):
    with open_video(cases[0] / "open_gop.mp4") as video:
        video[40]
        monkeypatch.delattr(Decoder, "frames_to")
        assert awkward.frame_number(video.reopen()[40]) == 40


@pytest.mark.parametrize("name", ["h264_b_frames.mp4", "open_gop.mp4"])
def test_a_seek_passes_over_frames_and_gives_the_same_pixels(cases, monkeypatch, name):
    pictures = list(open_video(cases[0] / name))
    monkeypatch.setattr(file, "CACHE_BYTES", 0)
    monkeypatch.setattr(file, "BACKWARD_BYTES", 0)
    with open_video(cases[0] / name) as video:
        assert all(np.array_equal(video[n], pictures[n]) for n in orders(len(video)))
        key = max(video._index.numbers.get(key, 0) for key in video._index.keys)
        ways = (Decoder(video.path, video._index).frames_to(key - 4, keep) for keep in (0, 99))
        thin, full = ([number for number, _ in way] for way in ways)
        assert set(thin) < set(full)


def noisy_video(path, pix_fmt, rotation=0, **colours):
    noise = np.random.default_rng(0).integers(0, 256, (70, 110, 3), np.uint8)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, width=330, height=210, pix_fmt=pix_fmt)
        stream.set_display_rotation(rotation)
        for name, value in colours.items():
            setattr(stream.codec_context, name, value)
        frame = av.VideoFrame.from_ndarray(cv2.resize(noise, (330, 210)))
        container.mux(stream.encode(frame) + stream.encode())


@pytest.mark.parametrize(
    "kind",
    [
        *({"pix_fmt": "yuv420p", "rotation": degrees} for degrees in (0, 90, 180, 270)),
        *({"pix_fmt": name} for name in ("yuvj420p", "yuv422p", "yuv444p", "yuv420p10le")),
        {"pix_fmt": "yuv420p", "colorspace": 1, "color_range": 2},
        {"pix_fmt": "yuv422p10le", "colorspace": 9},
    ],
    ids=str,
)
def test_a_part_of_a_large_frame_is_that_part_of_its_picture(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(decoded, "LAZY_FROM", 0)
    noisy_video(path := tmp_path / "noise.mp4", **kind)
    with open_video(path) as video:
        picture, pixels, dice = video[0], video.pixels(0), random.Random(0)
    assert isinstance(pixels, Lazy)
    assert pixels.shape == picture.shape
    for _ in range(40):
        area = tuple(slice(*sorted(dice.choices(range(side + 20), k=2))) for side in picture.shape)
        assert np.array_equal(pixels[area[:2]], picture[area[:2]])
        box = Box(*(dice.uniform(low, 400) for low in (-400, -400, 2, 2)))
        window, degrees = Window.around(box, 36, 64), dice.uniform(-60, 60)
        assert np.array_equal(window.cut(pixels, degrees), window.cut(picture, degrees))
    half = Size(*(side // 2 for side in video.size))
    assert np.abs(shrunk(pixels, half) - shrunk(picture, half).astype(int)).mean() < 8


def test_opening_can_be_cancelled(cases):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        open_video(cases[0] / "no_timestamps.h264", cancel)


def test_prefetching_keeps_the_order_and_ends_its_thread(awkward, cases):
    threads = threading.active_count()
    frames = prefetched(open_video(cases[0] / "h264_b_frames.mp4").pixels, [5, 4, 50, 0, 1, 2, 3])
    for expected in (5, 4, 50):
        number, picture = next(frames)
        assert number == awkward.frame_number(picture) == expected
    frames.close()
    assert threading.active_count() == threads


def test_bad_images_in_a_folder_are_named(tmp_path):
    with pytest.raises(VideoError, match="holds no images"):
        open_video(tmp_path)
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((8, 8, 3), np.uint8))
    cv2.imwrite(str(tmp_path / "2.png"), np.zeros((8, 9, 3), np.uint8))
    (tmp_path / "3.png").write_bytes(b"")
    video = open_video(tmp_path)
    with pytest.raises(VideoError, match=r"2\.png is 9×8"):
        video[1]
    with pytest.raises(VideoError, match=r"3\.png is not a readable image"):
        video[2]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 40))))
def test_the_cache_stays_under_its_cap(puts):
    cache = FrameCache(100)
    for number, size in puts:
        cache.put(number, f"frame {number}", size)
        assert cache.get(number) == f"frame {number}"
        assert cache.used <= 100
