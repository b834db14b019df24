"""An import in the window: reading, asking what the file leaves open, and adding or replacing."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from boxtrail.formats import FORMATS
from boxtrail.formats.importing import Imported
from boxtrail.formats.questions import Answers, Missing, Unclear
from boxtrail_app.window import dialogs
from boxtrail_app.window.commands.objects import take_import
from boxtrail_app.window.session import Session, command

SUFFIXES = ".ann", ".txt", ".xml", ".json", ".yaml", ".yml", ".zip"
WORDS = {
    Missing.ABSENT: "Absent: mark it outside",
    Missing.UNLABELLED: "Unlabelled: leave gaps to fill",
    "0": "From 0",
    "1": "From 1",
}
CAREFUL = Answers(careful=True)


def ask_file(parent: QWidget, session: Session) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".csv"))
    kinds = [f"Annotations ({patterns})", "All files (*)"]
    dialogs.ask_file(
        parent, "Import", kinds, partial(start, session, parent), session.video.path.parent
    )


@command
def start(session: Session, parent: QWidget, path: Path, answers: Answers = CAREFUL) -> None:
    def answer(question: Unclear, choice: str) -> None:
        value = {"missing": Missing, "first": int, "format": str}[question.topic](choice)
        start(session, parent, path, answers._replace(**{question.topic: value}))

    def read(found: Imported | Unclear) -> None:
        if isinstance(found, Unclear):
            words = {c: FORMATS[c].title if c in FORMATS else WORDS[c] for c in found.choices}
            dialogs.ask(
                parent, found.cause, {w: partial(answer, found, c) for c, w in words.items()}
            )
        elif session.document.tracks:
            take = partial(take_import, session, found, path.name)
            text = f"Add the objects of {path.name}, or replace this video's? Undo takes it back."
            dialogs.ask(parent, text, {"Add": partial(take, True), "Replace": partial(take, False)})
        else:
            take_import(session, found, path.name, adding=False)

    session.transfers.read(path, answers, read)
