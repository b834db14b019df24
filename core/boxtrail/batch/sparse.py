"""One video with its sparse boxes, from reading them to filling them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from boxtrail.assist.crossings import with_tracks_crossed
from boxtrail.assist.line import interpolate
from boxtrail.assist.plan import Leg, plan_filling
from boxtrail.assist.unattended import Done, carry_out_recorded, legs_to_fill
from boxtrail.batch.loading import load_boxes
from boxtrail.document.document import Document
from boxtrail.document.project import Project
from boxtrail.formats.importing import Imported
from boxtrail.formats.questions import Answers, Missing, Unclear
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video
from boxtrail.video.base import Progress, no_progress

REPORT_COLUMNS = "clip", "frame", "track", "source", "doubt"
USUAL_KEYS = "alov", "otb"
"""A file of keyframes that may be in one of these formats is taken to be."""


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
    imported: Imported

    @classmethod
    def read(cls, video: Video, keys: Path, format_name: str | None = None) -> Self:
        try:
            answers = Answers(format_name, Missing.UNLABELLED)
            return cls(video, keys, *load_boxes(keys, video, answers))
        except Unclear as question:
            if question.choices[0] not in USUAL_KEYS:
                raise
            return cls.read(video, keys, question.choices[0])

    def legs(self, method: Method) -> dict[int, list[Leg]]:
        return legs_to_fill(self.project.document, len(self.video), method.extend, self.keys.name)

    def fill(self, method: Method, progress: Progress = no_progress) -> Done:
        project, document = self.project, self.project.document
        work = [(document.tracks[number], legs) for number, legs in self.legs(method).items()]
        if method.choice and work:
            plans = [plan_filling(*each) for each in work]
            return carry_out_recorded(project, self.video, plans, method.choice, progress)
        lines = [interpolate(*each) for each in work]
        project.edit("Interpolate", with_tracks_crossed(document, lines))
        return Done(sum(len(leg.frames) for _, legs in work for leg in legs if leg.far), [])


def report_rows(clip: str, document: Document) -> list[dict[str, object]]:
    """One for each filled frame."""
    return [
        dict(zip(REPORT_COLUMNS, (clip, frame, track.id, entry.source, entry.doubt), strict=True))
        for track in document.tracks.values()
        for frame in track.labels()
        if not (entry := track.entries[frame]).is_mark
    ]
