"""The failures that users can mend."""

from pathlib import Path


class BoxtrailError(Exception):
    """A failure whose message names the cause and the cure, fit to show as it is."""


class WeightsError(BoxtrailError):
    """The backbone's weights are missing or are not the right ones."""


class VideoError(BoxtrailError):
    """A video or an image folder cannot be read."""


class ProjectError(BoxtrailError):
    """A project file cannot be opened or written."""


class UnlinkedError(ProjectError):
    """A project's video is missing, or is another one."""

    def __init__(self, message: str, project: Path) -> None:
        super().__init__(message)
        self.project = project


class FormatError(BoxtrailError):
    """An annotation file cannot be read or written."""


class Cancelled(Exception):
    """Raised from a progress callback to abandon the work that it reports on."""
