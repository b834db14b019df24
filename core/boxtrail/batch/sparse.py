"""One video with its sparse boxes, from reading them to writing them filled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from boxtrail.assist.line import interpolate
from boxtrail.assist.plan import Leg, plan_filling
from boxtrail.assist.replay import record
from boxtrail.assist.unattended import Done, carry_out, legs_to_fill
from boxtrail.document import edits
from boxtrail.document.locate import is_project, read_copy, scratch_project
from boxtrail.document.project import Project
from boxtrail.document.track import Track
from boxtrail.errors import ProjectError
from boxtrail.formats import Original, import_rows, recognised
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video
from boxtrail.video.base import Progress, no_progress

REPORT_COLUMNS = "clip", "frame", "track", "source", "doubt"


@dataclass(frozen=True)
class Method:
    choice: Choice | None
    """None is linear interpolation."""
    extend: bool = False


@dataclass(frozen=True)
class Sparse:
    video: Video
    keys: Path
    project: Project  # in memory
    originals: Mapping[int, Original] = field(default_factory=dict)

    @classmethod
    def read(cls, video: Video, keys: Path) -> Self:
        if is_project(keys):
            project = read_copy(keys)
            if project.store.link().fingerprint != video.fingerprint():
                raise ProjectError(f"{keys} was made for a different video than {video.path}.")
            return cls(video, keys, project)
        originals = import_rows(keys, recognised(keys), video)
        project = scratch_project(video.fingerprint(), len(video))
        boxes = {frame: original.box for frame, original in originals.items()}
        project.edit("Import", edits.replace_all(project.track, boxes))
        return cls(video, keys, project, originals)

    def legs(self, method: Method) -> list[Leg]:
        return legs_to_fill(self.project.track, len(self.video), method.extend, self.keys.name)

    def fill(self, method: Method, progress: Progress = no_progress) -> Done:
        project, track, legs = self.project, self.project.track, self.legs(method)
        if not (method.choice and legs):
            project.edit("Interpolate", change := interpolate(track, legs))
            return Done(len(change.entries), [])
        plan, tracker = plan_filling(track, legs), method.choice.load()
        project.add_run(run := record(project.new_run_id(), plan, method.choice, tracker))
        return carry_out(project, self.video, plan, tracker, run.id, progress)


def report_rows(clip: str, track: Track) -> list[dict[str, object]]:
    """One for each filled frame."""
    return [
        dict(zip(REPORT_COLUMNS, (clip, frame, track.id, entry.source, entry.doubt), strict=True))
        for frame in track.labels()
        if not (entry := track.entries[frame]).is_mark
    ]
