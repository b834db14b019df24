"""A virtual desktop, driven from outside the program that is tested."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from boxtrail.demo import SIZE

PICTURE = 142, 70, 717
"""The left, top and width of the demo in a new window on a screen of 1280×720."""


class Desktop:
    def __init__(self, display):
        self.display = {"DISPLAY": display}

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=os.environ | self.display, capture_output=True)

    def until(self, condition):
        end = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < end, "it did not happen"
            time.sleep(0.05)

    def await_window(self, title):
        search = "search", "--onlyvisible", "--name", title, "windowfocus"
        self.until(lambda: self.do(*search).returncode == 0)
        time.sleep(1)

    def drag_on_video(self, box):
        left, top, width = PICTURE
        x, y, w, h = box.scaled(width / SIZE.width, width / SIZE.width)
        start, end = (round(left + x), round(top + y)), (round(left + x + w), round(top + y + h))
        self.do("mousemove", *start, "mousedown", 1, "sleep", 0.1, "mousemove", *end, "mouseup", 1)

    @contextmanager
    def running(self, command, environment):
        """It must then quit by its key, and have complained of nothing."""
        options = {"env": environment | self.display, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as program:
            try:
                yield
                self.do("key", "ctrl+q")
                said = program.communicate(timeout=60)[1]
            finally:
                program.kill()
        assert (program.returncode, "Traceback" in said) == (0, False), said


@pytest.fixture
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.fail("These tests need: sudo apt-get install xvfb xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield Desktop(f":{server.stdout.readline().strip()}")
        server.terminate()
