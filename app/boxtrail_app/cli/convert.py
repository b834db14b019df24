"""`boxtrail convert` and `boxtrail render`: the same boxes in another form."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from boxtrail.batch.loading import Loaded, load_boxes
from boxtrail.document.locate import is_project, scratch_project, video_of
from boxtrail.errors import BoxtrailError
from boxtrail.formats.format import Holes
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing, Unclear
from boxtrail.formats.scene import Scene
from boxtrail_app.cli.output import Force, FormatName, FromName, Output
from boxtrail_app.cli.terminal import bar, check_output, opened, say

Annotations = Annotated[Path, Argument(help="A project, or a file, folder or zip in any format.")]
FirstFrame = Annotated[
    int | None, Option(min=0, help="The number that the files give the video's first frame.")
]


def convert(
    annotations: Annotations,
    output: Annotated[Path, Option("--output", "-o", help="A file, a folder or a project.")],
    video: Annotated[Path | None, Option(help="The video or folder of images.")] = None,
    from_name: FromName = None,
    format_name: FormatName = None,
    missing: Annotated[
        Missing | None, Option(case_sensitive=False, help="What a frame with no box means.")
    ] = None,
    first_frame: FirstFrame = None,
    complete: Annotated[
        bool, Option("--complete", help="Every object is labelled on every frame.")
    ] = False,
    images: Annotated[bool, Option("--images", help="Write the frames as images too.")] = False,
    every: Annotated[int, Option(min=1, metavar="N", help="Only every Nth frame.")] = 1,
    force: Force = False,
) -> None:
    """Write annotations in another format."""
    out = Output.of(output, format_name, images, every)
    video = video or (video_of(annotations) if is_project(annotations) else None)
    if not (video or out.export):
        raise BoxtrailError("A project belongs to a video. Add --video.")
    source, answers = opened(video) if video else None, Answers(from_name, missing, first_frame)

    def read(answers: Answers) -> Loaded:
        if source:
            return load_boxes(annotations, source, answers)
        imported = import_annotations(annotations, Scene(), answers)
        project = scratch_project("", imported.scene.length or 0)
        project.edit("Import", imported.document)
        return Loaded(project, imported)

    try:
        project, imported = read(answers)
    except Unclear as question:
        if not (
            question.topic == "missing" and out.export and out.export.form.holes is Holes.EITHER
        ):
            raise
        # The output leaves the same question open.
        project, imported = read(answers._replace(missing=Missing.UNLABELLED))
        out = replace(out, export=replace(out.export, noting=False))
    with closing(project):
        if complete:
            whole = range(imported.scene.length or 0)
            project.edit("Mark complete", replace(project.document, complete=(whole,)))
        out.check(project.document, [*imported.files, *(source.files() if source else ())], force)
        if not is_project(annotations):
            say(imported.report(annotations.name))
        say(out.write(project, source, imported))


def render(
    video: Annotated[Path, Argument(help="A video or a folder of images.")],
    annotations: Annotations,
    output: Annotated[Path, Option("--output", "-o", help="An .mp4 file.")],
    from_name: FromName = None,
    first_frame: FirstFrame = None,
    force: Force = False,
) -> None:
    """Write the video with its boxes drawn on."""
    from boxtrail.formats import render as rendering

    with opened(video) as source:
        check_output(output, [annotations, *source.files()], force)
        answers = Answers(from_name, Missing.UNLABELLED, first_frame)
        project, imported = load_boxes(annotations, source, answers)
        project.close()
        for remark in imported.remarks:
            say(remark)
        with bar("Rendering") as progress:
            say(rendering.render(imported.document, source, output, progress))
