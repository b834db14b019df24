"""The download, against a hub that the test serves itself."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

BODY = bytes(25 * 2**20)
FIND = """
from boxtrail.tracking.weights import find_weights
shares = []
print(find_weights(None, shares.append).stat().st_size, shares)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{"b" * 64}"')
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def find(hub, cache):
    settings = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "BOXTRAIL_W"))}
    settings |= {"HF_HOME": str(cache), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    command = [sys.executable, "-c", FIND]
    return subprocess.run(command, env=settings, capture_output=True, text=True)


def test_weights_download_once_with_progress(hub, tmp_path):
    size, shares = find(hub, tmp_path).stdout.split(" ", 1)
    assert int(size) == len(BODY)
    assert shares.startswith("[0.0, 0.")
    assert shares.strip().endswith("1.0]")
    hub.requests = 0
    assert (find(hub, tmp_path).stdout, hub.requests) == (f"{size} []\n", 0)


def test_offline_without_weights_says_what_to_do(hub, tmp_path):
    hub.shutdown()
    hub.server_close()
    said = find(hub, tmp_path).stderr
    message = said.splitlines()[-1]
    assert "Retrying" not in said
    assert "Connect to the internet" in message
    assert "--weights" in message
