"""Short ways to read and write annotation files."""

from boxtrail.document.document import Document
from boxtrail.document.edits import keyed
from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing
from boxtrail.formats.scene import Scene


def read_boxes(path, video, form=None):
    imported = import_annotations(path, Scene.of(video), Answers(form, Missing.UNLABELLED))
    [track] = imported.document.tracks.values()
    return track.labels()


def write_boxes(path, boxes):
    """A bare ALOV file."""
    document = Document().with_tracks([keyed(boxes)])
    Export(path, FORMATS["alov"], noting=False).write(document, Scene(length=max(boxes) + 1))
