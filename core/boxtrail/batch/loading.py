"""The boxes that a command is given: a project, or annotation files in any format."""

from pathlib import Path
from typing import NamedTuple

from boxtrail.document.locate import is_project, read_copy, scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import ProjectError
from boxtrail.formats.importing import Imported, import_annotations
from boxtrail.formats.questions import Answers
from boxtrail.formats.scene import Scene
from boxtrail.video import Video


class Loaded(NamedTuple):
    project: Project  # in memory
    imported: Imported


def load_boxes(path: Path, video: Video, answers: Answers) -> Loaded:
    if is_project(path):
        project = read_copy(path)
        if project.store.link().fingerprint != video.fingerprint():
            project.close()
            raise ProjectError(f"{path} was made for a different video than {video.path}.")
        return Loaded(project, Imported(project.document, Scene.of(video), [], files=[path]))
    imported = import_annotations(path, Scene.of(video), answers)
    project = scratch_project(video.fingerprint(), len(video))
    project.edit("Import", imported.document)
    return Loaded(project, imported)
