"""The same table, saved as people and programs save it."""

import io
import zipfile

import pytest
import xlsxwriter

from forcedchoice import tables
from forcedchoice.errors import InputError
from forcedchoice.tables import TableOptions, limits, read_table

CLEAN = "item,trait,text,loading\n007,NA,Café – très bien,0.5\nb,Calm,I don’t fret,-0.25\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def bank(content, **given):
    options = TableOptions(**given)
    content = content.encode() if isinstance(content, str) else content
    return tables.bank_from_table(read_table(content, options), options).value


def workbook(**sheets):
    """Each sheet is a list of rows, or a function that fills it."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if callable(rows):
                rows(sheet)
            else:
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
    return stream.getvalue()


def test_identifiers_stay_text():
    first = bank(CLEAN).statements[0]
    assert (first.item, first.trait, first.text, first.loading) == ("007", "NA", "Café – très bien", 0.5)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n,,,,\r\n"),
        CLEAN.replace("-0", "−0"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("item,trait", " ITEM ,Trait"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our bank, second edition\nExported,2027\n\n" + CLEAN,
        workbook(Bank=ROWS),
        workbook(Cover=[["Read me"]], Bank=[["Our bank"], [], *ROWS]),
    ],
    ids=range(15),
)
def test_variants_read_like_the_clean_file(content):
    assert bank(content) == bank(CLEAN)


def test_utf8_full_of_symbols_is_not_taken_for_windows_text():
    text = "item,trait,loading\n" + "".join(f"s{n},T,−0.{n}\n" for n in range(1, 60))
    assert bank(text).statements[0].loading == -0.1


def test_a_late_accent_decides_the_encoding():
    text = "item,trait,text\n" + "".join(f"s{n},T,{'word ' * 300}\n" for n in range(8000)) + "z,T,Müde\n"
    assert bank(text.encode("cp1252")).statements[-1].text == "Müde"


def test_chosen_encoding():
    content = "item,trait\nа,Спокойствие\n".encode("cp1251")
    assert bank(content, encoding="cp1251").traits == ("Спокойствие",)
    with pytest.raises(InputError, match="not utf-8 text"):
        bank(content, encoding="utf-8")


def test_a_number_that_may_hold_thousands_is_asked_about():
    text = "item;trait;desirability\na;T;1,234\n"
    with pytest.raises(InputError, match=r"row 2, desirability.*decimal or thousands"):
        bank(text)
    assert bank(text, decimal="comma").statements[0].desirability == 1.234
    assert bank(text + "b;T;2,5\n").statements[0].desirability == 1.234
    with pytest.raises(InputError, match=r"row 3, desirability.*decimal or thousands"):
        bank("item;trait;desirability\na;T;2,5\nb;T;1.234\n")


@pytest.mark.parametrize("rest", ["b,T,Two\n", 'b,T,"Two\nc,T,Three\n'])
def test_a_stray_quotation_mark_swallows_no_rows(rest):
    with pytest.raises(InputError, match="row 2: A quotation mark"):
        bank('item,trait,text\na,T,"One\n' + rest)


def test_a_decimal_comma_between_commas_is_noticed():
    with pytest.raises(InputError, match="row 2: This row has 4 cells"):
        bank("item,trait,desirability\na,T,3,5\n")


def test_sheet_choice():
    content = workbook(Old=ROWS[:2], New=ROWS)
    assert len(bank(content).statements) == 1
    assert len(bank(content, sheet="new").statements) == 2
    with pytest.raises(InputError, match="It has Old, New"):
        bank(content, sheet="Other")


@pytest.mark.parametrize("count", [6, 7])
@pytest.mark.parametrize("counted", [True, False])
def test_an_spss_file_is_read_in_parts(monkeypatch, tmp_path, count, counted):
    import pandas
    import pyreadstat

    monkeypatch.setattr("forcedchoice.tables.spss.CELLS_AT_ONCE", 6)
    values = [None, *range(1, count)]
    frame = pandas.DataFrame({"id": [f"p{at}" for at in range(count)], "x": values})
    pyreadstat.write_sav(frame, tmp_path / "x.sav", row_compress=True)
    content = bytearray((tmp_path / "x.sav").read_bytes())
    if not counted:
        content[80:84] = b"\xff" * 4  # the header's number of rows
    table = read_table(bytes(content))
    expected = [["id", "x"], *([f"p{at}", str(value or "")] for at, value in enumerate(values))]
    assert [table.row(index) for index in range(len(table.cells))] == expected
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read_table(bytes(content))


def test_error_cells_are_not_taken_for_empty_ones():
    def fill(sheet):
        sheet.write_row(0, 0, ["item", "trait", "loading"])
        for row, value in enumerate(["#DIV/0!", "#N/A", 0.5], 1):
            sheet.write_row(row, 0, [f"s{row}", "T"])
            sheet.write_formula(row, 2, "=1/2", None, value)

    with pytest.raises(InputError) as caught:
        bank(workbook(Cover=[["Read me"]], Bank=fill))
    assert [(problem.row, problem.column) for problem in caught.value.problems] == [(2, "loading")]


def test_a_cell_merged_down_holds_for_each_row():
    def fill(sheet):
        sheet.write_column(0, 0, ["item", "a", "b"])
        sheet.write(0, 1, "trait")
        sheet.merge_range(1, 1, 2, 1, "Calm")

    assert [statement.trait for statement in bank(workbook(Bank=fill)).statements] == ["Calm", "Calm"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" ,,\n,,\n", "empty"),
        (b"item,trait\n", "no rows of data"),
        (b"%PDF-1.7", "not a table"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"\xd0\xcf\x11\xe0 broken", "damaged"),
        (b"$FL2 broken", "damaged"),
        (workbook(Bank=ROWS)[:-300], "damaged"),
        (workbook(Bank=[]), "empty"),
        (b"item,trait,trait\na,T,U\n", "both named"),
        (b"," * 20_000 + b"x", "10,000 columns"),
    ],
    ids=range(11),
)
def test_unusable_files_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        bank(content)


@pytest.mark.parametrize(
    ("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_CELLS", "cells"), ("MAX_BYTES", "MB")]
)
def test_limits(monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=rf"limit of \d+ {unit}"):
        bank(CLEAN)


def test_a_small_workbook_that_spans_the_whole_sheet_is_refused():
    def fill(sheet):
        sheet.write(0, 0, "item")
        sheet.write(1_048_575, 16_383, "x")

    with pytest.raises(InputError, match="expands to more than the limit"):
        bank(workbook(Bank=fill))


def test_a_workbook_that_repeats_one_long_text_is_refused():
    with pytest.raises(InputError, match="expands to more than the limit"):
        bank(workbook(Bank=[["x" * 32_000] * 100] * 200))


def test_a_workbook_that_unpacks_hugely_is_refused(monkeypatch):
    monkeypatch.setattr("forcedchoice.tables.workbooks.MAX_UNPACKED_BYTES", 2**20)
    stream = io.BytesIO(workbook(Bank=ROWS))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**21)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        bank(stream.getvalue())
