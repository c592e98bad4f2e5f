import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.platform.waiting import wait_for


class Server:
    """A real `fcweb serve`, with its workers, on the tests' database."""

    def __init__(self, log):
        self.log = log

    def start(self):
        command = [Path(sys.executable).with_name("fcweb"), "serve", "--port", "0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_for(lambda: "Ctrl+C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.address = re.search(r"http://[\d.:]+", self.log.read_text())[0]

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


@pytest.fixture(scope="session")
def running_server(django_db_setup, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server") / "log")
    server.start()
    server.setup_path = re.search(r"/setup/\S+", server.log.read_text())[0]
    yield server
    server.stop()


@pytest.fixture
def server(running_server, transactional_db):
    return running_server
