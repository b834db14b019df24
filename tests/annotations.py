"""Short ways to read and write annotation files."""

from boxtrail.document.document import Document
from boxtrail.document.edits import keyed
from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE, Entry, Source
from boxtrail.document.track import Track
from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box, Size
from scripted import NumberedVideo

LABEL, VISIBLE = 'a<b&"猫"', [*range(10), *range(20, 30)]
SCENE = Scene("clip.mp4", 30, Size(200, 100), 25.0, at_hand=True)


def read_boxes(path, video, form=None):
    imported = import_annotations(path, Scene.of(video), Answers(form, Missing.UNLABELLED))
    [track] = imported.document.tracks.values()
    return track.labels()


def write_boxes(path, boxes):
    """A bare ALOV file."""
    document = Document().with_tracks([keyed(boxes)])
    Export(path, FORMATS["alov"], noting=False).write(document, Scene(length=max(boxes) + 1))


def video_of(length=SCENE.length, size=SCENE.size, stretch=(1.0, 1.0)):
    video = NumberedVideo(length)
    video.size, video.stretch = size, stretch
    return video


def box_on(frame):
    return Box(10.0 + frame**2 // 8, 20.0 + frame % 3, 40.0, 30.0)


def interrupted(number=1):
    """In view on frames 0–9 and 20–29, with a keyframe at each end and tracked boxes between."""
    entries = {frame: Entry(box_on(frame), Source.TRACKED) for frame in VISIBLE}
    entries |= {frame: Entry(box_on(frame)) for frame in (0, 9, 20, 29)} | {10: OUTSIDE}
    return Track(number, LABEL, Entries.of(entries))


def document_of(*tracks, **parts):
    return Document(**parts).with_tracks(tracks)


def exported(path, form, document, scene=SCENE, **options):
    """Returns where it went."""
    export = Export(path, FORMATS[form], **options)
    export.write(document, scene, video_of(scene.length, scene.size))
    return export.target(document)
