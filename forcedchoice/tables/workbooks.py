"""Workbooks: XLSX, and the older and open formats that calamine reads too."""

import io
import json
import re
import signal
import subprocess
import sys
import tempfile
import zipfile

from forcedchoice.errors import InputError, listed
from forcedchoice.tables import unpacking
from forcedchoice.tables.cells import quoted
from forcedchoice.tables.limits import MAX_PACKED_CELLS, MAX_UNPACKED_BYTES, check_packed_shape
from forcedchoice.tables.table import Table, index_rows

DAMAGED = "This is not a workbook, or it is damaged or has a password. Save it again as XLSX or CSV."
TOO_LARGE = (
    "The workbook expands to more than the limit. Delete stray cells far from the data, or save it as CSV."
)


def read_workbook(content: bytes, sheet: str | None) -> Table:
    memory = 200 * 2**20 + 8 * _unpacked_size(content)
    request = {"sheet": (sheet or "").strip(), "cells": MAX_PACKED_CELLS, "memory": min(memory, 2**31)}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.writelines([json.dumps(request).encode(), b"\n", content])
        given.seek(0)
        command = [sys.executable, "-P", unpacking.__file__]
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=complaints) as child:
            assert child.stdout
            lines = (json.loads(line) for line in child.stdout if line.endswith(b"\n"))
            about = next(lines, None)
            if about and about["sheet"] is None:
                raise InputError(
                    f"The workbook has no sheet {quoted(sheet or '')}. It has {listed(about['sheets'])}."
                )
            if about:
                check_packed_shape(*about["shape"])
            cells = index_rows(lines)
        if child.returncode or not about:
            complaints.seek(0)
            stopped = child.returncode in (-signal.SIGABRT, -signal.SIGKILL, -signal.SIGXCPU)
            refused = re.search(rb"MemoryError|limit exceeded", complaints.read())
            raise InputError(TOO_LARGE if stopped or refused else DAMAGED)
    return Table(*cells, "workbook", tuple(about["sheets"]), {"sheet": about["sheet"]})


def _unpacked_size(content: bytes) -> int:
    if not content.startswith(b"PK"):
        return 2 * len(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise InputError(DAMAGED) from None
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV."
        )
    return size
