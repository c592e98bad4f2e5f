"""How long do large files take to import, and how quickly are those past the limits refused?

Each case runs in a fresh process, so that its peak memory is its own. The answers are random.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import xlsxwriter

from forcedchoice import tables
from forcedchoice.bank import Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.responses import Responses
from forcedchoice.tables.limits import MAX_BYTES

PEOPLE, COLUMNS = 100_000, 200
Work = Callable[[], object]


def form_of(blocks: int, size: int) -> Form:
    return Form(
        tuple(
            Block(
                f"B{block}", tuple(Statement(f"s{block}x{at}", f"T{at}", loading=0.6) for at in range(size))
            )
            for block in range(blocks)
        )
    )


PAIRS, QUADS = form_of(COLUMNS, 2), form_of(COLUMNS // 4, 4)


def graded(people: int) -> Responses:
    answers = np.random.default_rng(1).integers(0, 6, (people, COLUMNS), np.int8)
    return Responses(ids=tuple(f"p{number}" for number in range(people)), answers=answers, categories=5)


def write_files(folder: Path) -> None:
    tables.write_table(tables.response_columns(PAIRS, graded(PEOPLE), "graded"), folder / "graded.csv")
    tables.write_table(tables.response_columns(PAIRS, graded(1000), "graded"), folder / "small.csv")
    tables.write_table(tables.response_columns(PAIRS, graded(5000), "graded"), folder / "graded.xlsx")
    orders = np.broadcast_to(np.arange(1, 5, dtype=np.int8), (PEOPLE, COLUMNS // 4, 4))
    ranks = np.random.default_rng(2).permuted(orders, axis=2).reshape(PEOPLE, COLUMNS)
    items = [statement.item for statement in QUADS.statements]
    tables.write_table(dict(zip(items, ranks.T, strict=True)), folder / "ranks.csv")

    with (folder / "bytes.csv").open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)
    (folder / "cells.csv").write_bytes((b"1," * 299 + b"1\n") * 200_000)
    (folder / "rows.csv").write_bytes(b"1,2\n" * 5_000_000)
    with xlsxwriter.Workbook(folder / "span.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "id")
        sheet.write(99_999, 899, "stray")
    with xlsxwriter.Workbook(folder / "repeats.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row in range(1000):
            sheet.write_row(row, 0, ["x" * 32_000] * 100)
    with zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 300 * 2**20)


def library(path: Path) -> Work:
    form = QUADS if path.stem == "ranks" else PAIRS
    return lambda: tables.responses_from_table(tables.read_table(path), form)


def refusal(path: Path) -> Work:
    def refuse() -> None:
        try:
            tables.read_table(path)
        except InputError as error:
            assert "limit" in error.message, error.message
        else:
            raise AssertionError(f"{path.name} was read")

    return refuse


def export(path: Path) -> Work:
    responses = graded(PEOPLE)
    return lambda: tables.table_bytes(tables.response_columns(PAIRS, responses, "graded"))


def page(path: Path) -> Work:
    """Upload, preview, import and the new set's page, through Django's test client."""
    os.environ |= {
        "FCWEB_DATA": tempfile.mkdtemp(dir=path.parent),
        "DJANGO_SETTINGS_MODULE": "fcweb.settings",
    }
    os.environ.pop("DATABASE_URL", None)
    import django

    django.setup()
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse

    from apps.assembly.actions import create_form
    from apps.projects.actions import create_project

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark")
    form = create_form(create_project(user, "Benchmark"), user, "Pairs", PAIRS)
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    start = reverse("uploads:start", args=["responses", form.pk])

    def walk(file: Path) -> None:
        with file.open("rb") as stream:
            review = client.post(start, {"file": stream})["Location"]
        assert b"What respondent" in client.get(review).content
        assert client.get(client.post(review, {"confirm": 1})["Location"]).status_code == 200

    walk(path.with_name("small.csv"))  # loads the templates, as a running server has
    return lambda: walk(path)


def measure(prepare: Callable[[Path], Work], path: Path) -> str:
    work = prepare(path)
    clock, before = time.perf_counter(), os.times()
    work()
    seconds, cpu = time.perf_counter() - clock, sum(os.times()[:4]) - sum(before[:4])
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return f"{seconds:.2f} | {cpu:.2f} | {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f}"


CASES = (
    ("Read 1,000 × 200 graded pairs, CSV", library, "small.csv"),
    ("Read 100,000 × 200 graded pairs, CSV", library, "graded.csv"),
    ("Read 100,000 × 200 ranks of quads, CSV", library, "ranks.csv"),
    ("Read 5,000 × 200 graded pairs, XLSX", library, "graded.xlsx"),
    ("Pages, upload to result, 1,000 × 200", page, "small.csv"),
    ("Pages, upload to result, 100,000 × 200", page, "graded.csv"),
    ("Write 100,000 × 200, CSV", export, "graded.csv"),
    ("Refuse a file over 200 MB", refusal, "bytes.csv"),
    ("Refuse 60 million cells", refusal, "cells.csv"),
    ("Refuse 5 million rows", refusal, "rows.csv"),
    ("Refuse a workbook that spans 90 million cells", refusal, "span.xlsx"),
    ("Refuse a workbook that repeats a text to 3 GB", refusal, "repeats.xlsx"),
    ("Refuse a workbook that unpacks to 300 MB", refusal, "packed.xlsx"),
)


def main() -> None:
    print("| Case | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as name, fresh:
        fresh.submit(write_files, Path(name)).result()
        for title, prepare, file in CASES:
            print(f"| {title} | {fresh.submit(measure, prepare, Path(name, file)).result()} |", flush=True)


if __name__ == "__main__":
    main()
