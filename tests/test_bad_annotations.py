"""Files that are malformed, too large or ambiguous get a message that says where and why."""

import pytest

from annotations import SCENE
from boxtrail.errors import FormatError
from boxtrail.formats import found, markup
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Unclear

TRACK = '<annotations>\n<track id="0" label="a">\n<box {}/></track></annotations>'
BOX = 'frame="1" xtl="1" ytl="1" xbr="9" ybr="9"'
COCO = '{{"categories": [{{"id": 1, "name": "a"}}], "images": [{{"id": 1, "frame_id": 0}}], {}}}'
VOC = "<annotation>\n<object><bndbox><xmin>1</xmin></bndbox></object></annotation>"
LAUGHS = (
    '<!DOCTYPE annotations [\n<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><annotations>&b;</annotations>'
)
OUTSIDER = '<!DOCTYPE annotations [<!ENTITY a SYSTEM "secret.txt">]><annotations>&a;</annotations>'
CASES = [
    ("a.xml", LAUGHS, "a.xml, line 2: XML entities are not read"),
    ("a.xml", OUTSIDER, "a.xml, line 1: XML entities are not read"),
    ("a.xml", TRACK.format(BOX)[:-9], "a.xml, line 3: This is not well-formed"),
    ("a.xml", TRACK.format(BOX.replace('"9"', '"nan"')), "a.xml, line 3: .*xbr 'nan' is not"),
    ("a.xml", TRACK.format(BOX.replace('e="1"', 'e="30"')), "line 3: Frame 30 is past"),
    ("a.xml", TRACK.format(BOX[10:]), "line 3: This box's frame is missing"),
    ("a.xml", "<annotations>" + "<a>" * 9999, "nested over 40 deep"),
    ("a.xml", "<annotations><image/></annotations>", "CVAT for images"),
    ("a.xml", "<svg/>", "neither CVAT's nor"),
    ("frame_1.xml", VOC, "frame_1.xml, line 2: .*ymin is missing"),
    ("a.json", '{"images": [],\n"categories": [}', "a.json, line 2: This is not JSON"),
    ("a.json", "[" * 99999, "nested too deep"),
    ("a.json", "7", "neither COCO's nor"),
    (
        "a.json",
        COCO.format('"annotations": [{"image_id": 2}]'),
        "annotation 1: 2 is missing or unknown",
    ),
    (
        "a.json",
        COCO.format('"annotations": [{"image_id": 1, "category_id": 1, "bbox": [1]}]'),
        "annotation 1: A value",
    ),
    (
        "a.json",
        COCO.format('"annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, NaN, 1]}]'),
        "annotation 1: A box is four numbers",
    ),
    (
        "a.json",
        '[{"result": [{"value": {"sequence": [{"frame": 1}]}}]}]',
        "result 1: 'x' is missing",
    ),
    ("gt.txt", "1,1,5,5,9,9,1,1,1\n2,1,5,5,9,9,1,1\n", "gt.txt, line 2: This row has 8"),
    ("gt.txt", "1,1,5,5,9,9,1,1,1\n1,1,6,5,9,9,1,1,1\n", "gt.txt, line 2: .*another box"),
    ("gt.txt", "1;1;1 201,5;5;9;9;1;1;1\n", "line 1: '1 201,5' is not a number"),
    ("gt.txt", "1,1,5,5,9,9,1,1e9,1\n", "line 1: An id and a class"),
    ("gt.txt", "1,1,900,5,9,9,1,1,1\n", "line 1: .*off the 200×100 picture"),
    ("frame_1.txt", "0 0.5 0.5 0.1 0.1\n0 50 50 10 10\n", "frame_1.txt, line 2: YOLO's figures"),
    ("frame_1.txt", "0 0.5 0.5 0.1 0.1\n0 0.5 0.5 0.1 0.1 0.9\n", "line 2: This format has 5"),
    ("cat.txt", "0 0.5 0.5 0.1 0.1\n", "not named like the frames"),
]


@pytest.mark.parametrize(("name", "text", "message"), CASES, ids=lambda value: value[:30])
def test_a_malformed_file_is_refused_by_its_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match=message):
        import_annotations(tmp_path / name, SCENE)


def test_input_past_the_limits_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "a.xml").write_text(TRACK.format(BOX))
    monkeypatch.setattr(found, "MAX_BOXES", 9)  # Its one box holds to the video's end.
    with pytest.raises(FormatError, match="over 9 boxes"):
        import_annotations(path, SCENE)
    monkeypatch.setattr(markup, "MAX_BYTES_OF_MANY", 9)
    with pytest.raises(FormatError, match="too large"):
        import_annotations(path, SCENE)


def test_what_the_content_leaves_open_is_asked(tmp_path):
    (rows := tmp_path / "boxes.txt").write_text("5,5,9,9\n" * 30)
    with pytest.raises(Unclear, match="--from otb or vot or got10k or lasot"):
        import_annotations(rows, SCENE)
    origins = [
        import_annotations(rows, SCENE, Answers(f)).document.tracks[1] for f in ("OTB", "vot")
    ]
    assert [track.labels()[0].x for track in origins] == [4, 5]
    (labels := tmp_path / "000005.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    with pytest.raises(Unclear, match="--first-frame 0 or 1"):
        import_annotations(labels, SCENE)
    assert import_annotations(labels, SCENE, Answers(first=1)).document.tracks[1].keyframes == [4]


def test_an_import_says_what_it_skipped(tmp_path):
    rows = ["1,1,5,5,9,9,1,1,1", "2,1,5,5,9,9,1,1,1", "1,2,5,5,9,9,0,1,1", "1,3,5,5,0,9,1,1,1"]
    (path := tmp_path / "gt.txt").write_text("\n".join(rows))
    assert import_annotations(path, SCENE).report("gt.txt") == (
        "Imported 2 keyframes from gt.txt. Skipped: rows marked to be ignored (1); "
        "boxes that are empty or off the picture (1)."
    )
