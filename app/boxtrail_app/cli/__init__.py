"""The `boxtrail` command. It imports Qt only to open the window."""

import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from boxtrail.errors import BoxtrailError
from boxtrail_app.cli.convert import convert, render
from boxtrail_app.cli.doctor import doctor
from boxtrail_app.cli.evaluate import evaluate
from boxtrail_app.cli.fill import fill
from boxtrail_app.cli.track import track
from boxtrail_app.cli.train import train

app = typer.Typer(
    help="Label objects in video. `boxtrail` alone, or with a VIDEO or PROJECT, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("track")(track)
app.command("fill")(fill)
app.command("convert")(convert)
app.command("render")(render)
app.command("eval")(evaluate)
app.command("train")(train)
app.command("doctor")(doctor)


@app.command("open")
def open_window(
    path: Annotated[
        Path | None, typer.Argument(help="A video, a folder of images, a project or a review list.")
    ] = None,
) -> None:
    """Open the window."""
    from boxtrail_app.window import launch

    raise typer.Exit(launch(path))


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"Boxtrail {metadata.version('boxtrail')}")
        sys.exit(0)
    commands = [command.name for command in app.registered_commands]
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        arguments.insert(0, "open")
    try:
        app(arguments, prog_name="boxtrail")
    except BoxtrailError as error:
        sys.exit(f"Error: {error}")
