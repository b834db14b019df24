import pytest

import datasets
from boxtrail import BoxtrailError
from boxtrail.clips import find_clips
from boxtrail.geometry import Box
from datasets import LENGTH, images, rows, table, write
from scripted import number_of, truth

SEEN = [frame for frame in range(LENGTH) if frame not in (7, 8)]


@pytest.mark.parametrize(
    ("layout", "protocol", "frames", "attributes"),
    [
        (datasets.otb, "otb", range(LENGTH), ["IV", "SV"]),
        (datasets.vot, "vot", range(LENGTH), ["occlusion"]),
        (datasets.got10k, "otb", SEEN, []),
        (datasets.lasot, "otb", SEEN, []),
        (datasets.mot, "otb", SEEN, []),
        (datasets.alov, "alov", range(2, LENGTH, 5), ["01-Light"]),
    ],
)
def test_each_layout_gives_the_same_boxes(tmp_path, layout, protocol, frames, attributes):
    layout(tmp_path)
    [clip] = find_clips([tmp_path, tmp_path])
    assert clip.truth == {frame: truth(frame) for frame in frames}
    assert (clip.protocol, list(clip.attributes)) == (protocol, attributes)
    assert number_of(clip.open()[17]) == 17


def test_otbs_oddities(tmp_path):
    images(tmp_path / "David/img", [255] * 299 + [*range(LENGTH)])
    write(tmp_path / "David/groundtruth_rect.txt", table(rows(1)))
    images(tmp_path / "Two/img")
    for number, text in enumerate(("", table(rows(1)), table(rows(1))), 1):
        write(tmp_path / f"Two/groundtruth_rect.{number}.txt", text)
    clips = find_clips([tmp_path])
    assert [clip.name for clip in clips] == ["David", "Two-2", "Two-3"]
    assert number_of(clips[0].open()[clips[0].skipped + 5]) == 5


def test_the_public_samples(shared):
    [lasot], [vot] = (find_clips([shared / "formats" / name]) for name in ("lasot", "vot"))
    assert (lasot.length - len(lasot.truth), lasot.truth[0]) == (42, Box(196, 215, 106, 39))
    assert vot.truth[0] == pytest.approx(Box(291.827, 124.711, 150.346, 139.578))
    assert len(find_clips([shared / "data/train-mot"])) == 28


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("groundtruth.txt", table(rows(1)[:-1]), "has 40 flags for 39 rows"),
        ("groundtruth.txt", "1,2,3,4\n1,2,3\n", r"Cat.groundtruth.txt, line 2: .* no rows of 3"),
        ("groundtruth.txt", "#REF!,2,3,4\n1,2,3,4\n", "line 1: '#REF!' is not a number"),
        ("groundtruth.txt", "", "has no rows of numbers"),
        ("gt/gt.txt", "1,1,2,3,4,5,1,-1,-1,-1\n2,1,2,,4,5,1,-1,-1,-1", "line 2: This row has 9"),
        ("img/extra.png", "", "covers 40 frames, but .* has 41"),
    ],
)
def test_files_that_do_not_fit_each_other_are_named(tmp_path, file, text, message):
    datasets.lasot(tmp_path)
    write(tmp_path / "cats/Cat" / file, text)
    with pytest.raises(BoxtrailError, match=message):
        find_clips([tmp_path])[0].open()


def test_clips_of_one_name_are_told_apart_and_a_loop_of_links_ends(tmp_path):
    datasets.otb(tmp_path / "a")
    datasets.otb(tmp_path / "b")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert [clip.name for clip in find_clips([tmp_path])] == ["Cat", "Cat~2"]
    with pytest.raises(BoxtrailError, match="no labelled clips"):
        find_clips([tmp_path / "b/Cat/img"])
