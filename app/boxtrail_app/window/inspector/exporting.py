"""Saving what a panel shows: its figures as PNG, or its data as CSV."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_inputs, replacing
from boxtrail.table import write_table
from boxtrail_app.window import dialogs, theme
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.session import Session

KINDS = {"Figures (*.png)": ".png", "Data (*.csv)": ".csv"}
SCALE, MARGIN = 2, 8
Rows = Callable[[], Sequence[Mapping[str, object]]]


def ask_export(
    parent: QWidget,
    session: Session,
    name: str,
    figures: Sequence[QWidget],
    rows: Rows,
    tell: Callable[[str, Tone], None],
) -> None:
    def write(path: Path) -> None:
        try:
            refuse_inputs(path, session.video.files())
            if path.suffix.lower() == ".csv":
                write_table(path, rows())
            elif path.suffix.lower() == ".png":
                _write_picture(path, figures)
            else:
                raise BoxtrailError(f"{path.name} gives no format. End the name in .png or .csv.")
        except BoxtrailError as error:
            tell(str(error), Tone.ERROR)
        else:
            tell(f"Wrote {path.name}.", Tone.NEWS)

    video = session.video.path
    dialogs.ask_save(parent, video.with_name(f"{video.stem}-{name}.png"), KINDS, write)


def _write_picture(path: Path, figures: Sequence[QWidget]) -> None:
    """Side by side, at twice their size on screen."""
    width = sum(figure.width() + MARGIN for figure in figures) + MARGIN
    height = max(figure.height() for figure in figures) + 2 * MARGIN
    image = QImage(SCALE * width, SCALE * height, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCALE)
    image.fill(theme.now().panel)
    with QPainter(image) as painter:
        left = MARGIN
        for figure in figures:
            figure.render(painter, QPoint(left, MARGIN))
            left += figure.width() + MARGIN
    encoded = QBuffer()
    image.save(encoded, "PNG")  # type: ignore[call-overload]
    with replacing(path) as draft:
        draft.write_bytes(encoded.data().data())
