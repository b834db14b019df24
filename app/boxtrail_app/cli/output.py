"""Where a command's boxes go, also when its run or the writing fails."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Annotated, Self

from typer import Option

from boxtrail.document.document import Document
from boxtrail.document.locate import is_project, save_copy
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder
from boxtrail.formats import FORMATS, format_for, report
from boxtrail.formats.exporting import Export
from boxtrail.formats.importing import Imported
from boxtrail.formats.scene import Scene
from boxtrail.video import Video
from boxtrail_app.cli.terminal import bar, check_output, say

FormatName = Annotated[
    str | None, Option("--format", help=f"For other suffixes: {', '.join(FORMATS)}.")
]
FromName = Annotated[
    str | None, Option("--from", help="The input's format, where its content leaves it open.")
]
Force = Annotated[bool, Option("--force", help="Replace an existing output.")]


@dataclass(frozen=True)
class Output:
    path: Path
    export: Export | None
    """None for a project."""

    @classmethod
    def of(cls, path: Path, name: str | None, images: bool = False, every: int = 1) -> Self:
        if name or not is_project(path):
            return cls(path, Export(path, format_for(path, name), images, every))
        if images or every > 1:
            raise BoxtrailError("A project has every frame and no images. Choose a --format.")
        return cls(path, None)

    def check(self, document: Document, inputs: Iterable[Path], force: bool) -> None:
        if self.export:
            check_output(
                self.export.target(document), inputs, force, self.export.is_folder(document)
            )
        else:
            check_output(self.path, inputs, force)

    def write(self, project: Project, video: Video | None, imported: Imported | None = None) -> str:
        """Without a video, `imported` tells what is known of it."""
        document = project.document
        if self.export:
            export = replace(
                self.export, path=self.path, originals=imported.originals if imported else {}
            )
            scene = Scene.of(video) if video else imported.scene if imported else Scene()
            with bar("Writing") as progress:
                return export.write(document, scene, video, progress)
        assert video
        save_copy(project, self.path, video.path)
        counts = [int(track.labelled.sum()) for track in document.tracks.values()]
        return " ".join(
            [report.wrote(counts, self.path.name), *report.left_out(document, len(video))]
        )

    @contextmanager
    def delivering(
        self, project: Project, video: Video, imported: Imported | None = None
    ) -> Iterator[None]:
        """Around the work that changes the project."""
        before = project.document
        try:
            yield
        except BaseException:
            if project.document is not before:
                spare = self._spare(self.path.parent)
                say(f"Stopped early. {spare.write(project, video, imported)}")
            raise
        try:
            say(self.write(project, video, imported))
        except BoxtrailError:
            with suppress(BoxtrailError, OSError):  # The data folder may be on another disk.
                data_folder().mkdir(parents=True, exist_ok=True)
                (spare := self._spare(data_folder())).write(project, video, imported)
                say(f"The boxes are kept in {spare.path}.")
            raise

    def _spare(self, folder: Path) -> Self:
        path = folder / self.path.name
        names = (path.with_stem(f"{path.stem}.partial{number or ''}") for number in count())
        free = (
            name
            for name in names
            if not (name.exists() or (name.suffix == path.suffix and name.with_suffix("").exists()))
        )
        return replace(self, path=next(free))
