import csv
import unicodedata

import numpy as np
import openpyxl
import pytest

from voxdecode.errors import InputError
from voxdecode.inputs import cells
from voxdecode.inputs.tables import read_table

CLEAN = "subject\ttrial_type\tonset\n01\tNA\t1.5\n02\tnull\tn/a\n03\tGröße é\t12.25\n"
SEMICOLONS = CLEAN.replace("\t", ";").replace(".", ",")
ORDINARY = {
    "clean": CLEAN.encode(),
    "commas": CLEAN.replace("\t", ",").encode(),
    "spaced commas": CLEAN.replace("\t", ", ").encode(),
    "semicolons, decimal commas": SEMICOLONS.encode(),
    "excel's hint": f"sep=;\n{SEMICOLONS}".encode(),
    "quoted": "".join(
        f'"{line}"\n' for line in SEMICOLONS.replace(";", '","').split("\n")
    ).encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "empty rows": CLEAN.replace("\n", "\n\t\t\n\n").encode(),
    "title": f"Events, by subject; final\nExported today\n\n{CLEAN}".encode(),
    "header case": CLEAN.replace("subject\ttrial_type", " Subject ID\tTrial Type ").encode(),
    "header twice": CLEAN.replace("02", "subject\ttrial_type\tonset\n02").encode(),
    "trailing separators": CLEAN.replace("\n", "\t\t\n").encode(),
}


def read(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, ["trial_type", "onset"], ["subject"])


def assert_clean(table):
    assert table["subject"] == ["01", "02", "03"]
    assert table["trial_type"] == ["NA", "null", "Größe é"]
    np.testing.assert_array_equal(table.numbers("onset"), [1.5, np.nan, 12.25])


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_files_read_as_the_clean_one(tmp_path, kind):
    assert_clean(read(tmp_path, ORDINARY[kind]))


def test_workbook_with_a_cover_sheet_a_title_and_padded_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["Events"], [], ["Subject", "trial_type", "onset"]]:
        sheet.append(row)
    for row in [[1, "NA", 1.5], ["02", "null"], ["03", "Größe é", 12.25]]:
        sheet.append(row)
    sheet["A4"].number_format = sheet["XFD20000"].number_format = "00"
    book.save(tmp_path / "table.xlsx")
    table = read_table(tmp_path / "table.xlsx", ["trial_type", "onset"], ["subject"])
    assert_clean(table)
    assert table.lines == [4, 5, 6]


def test_names_that_differ_by_case_or_spaces_take_the_first_spelling(tmp_path):
    table = read(tmp_path, "trial_type,onset\nGo left,1\n go  LEFT ,2\nstop,3\n")
    assert table.names("trial_type") == ["Go left", "Go left", "stop"]


def test_the_header_decides_the_separator(tmp_path):
    table = read(tmp_path, "Final; really\nonset,trial_type\n1,a;b\n2,c;d\n")
    assert table["trial_type"] == ["a;b", "c;d"]


@pytest.mark.parametrize(
    "words",
    [
        ['"Hello', "you", 'there."', "end"],
        ['"Hello', "you", "there", "end"],
        ['"Hello,"', '"she" said', '"', '"'],
        ['"', "", '"', 'a "b"'],
    ],
)
@pytest.mark.parametrize("place", range(3))
def test_quotation_marks_in_a_tsv_lose_no_row(tmp_path, words, place):
    rows = [["onset", "trial_type"], *([str(i), "ab"[i % 2]] for i in range(4))]
    for row, word in zip(rows, ["word", *words], strict=True):
        row.insert(place, word)
    table = read(tmp_path, "".join("\t".join(row) + "\n" for row in rows))
    assert (table["onset"], table["trial_type"]) == (list("0123"), list("abab"))


def test_a_quotation_across_two_columns_shifts_none(tmp_path):
    table = read(tmp_path, 'one\ttwo\tonset\ttrial_type\n"Oh\tno"\t1\ta\nI\tsee\t2\tb\n')
    assert (table["onset"], table["trial_type"]) == (["1", "2"], ["a", "b"])


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("note", ["two\nlines", "a\n\nb\nc", 'say "no"', "a\tb", "a,b;c"])
@pytest.mark.parametrize("order", [1, -1])
def test_cells_that_a_spreadsheet_quotes(tmp_path, separator, note, order):
    rows = [["onset", "trial_type", "note"], [1, "a", note], [2, "b", note], [3, "a", "fine"]]
    with (tmp_path / "t.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(row[::order] for row in rows)
    table = read_table(tmp_path / "t.tsv", ["onset", "trial_type"])
    assert (table["onset"], table["note"]) == (list("123"), [note, note, "fine"])


def test_an_exact_header_wins_over_a_similar_one(tmp_path):
    table = read(tmp_path, "TrialType,onset,trial_type,Onset\n0,1,go,9\n")
    assert (table["trial_type"], table["TrialType"], table["onset"]) == (["go"], ["0"], ["1"])


def test_paths_start_at_the_table(tmp_path):
    (tmp_path / "t.tsv").write_text("path\nmy maps\\é.nii\n/data/b.nii\n")
    paths = read_table(tmp_path / "t.tsv", ["path"]).paths("path")
    assert paths == [f"{tmp_path}/my maps/é.nii", "/data/b.nii"]


def test_another_cell_settles_what_a_comma_means(tmp_path):
    table = read(tmp_path, "trial_type;onset\na;0,000\nb;1,250\n")
    assert list(table.numbers("onset")) == [0, 1.25]


@pytest.mark.parametrize("cell", ["1,200.5", "1.200,5", "1\xa0200,5"])
def test_thousands_beside_decimals(tmp_path, cell):
    assert list(read(tmp_path, f"trial_type;onset\na;{cell}\n").numbers("onset")) == [1200.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("onset,trial_typ\n1,a\n", "line 1: there is no column 'trial_type'.*mean 'trial_typ'"),
        ("onset,trial_type,subjct\n1,a,1\n", "'subjct' is not known. Did you mean 'subject'"),
        ("ONSET,Onset,trial_type\n1,2,a\n", "two columns 'onset'"),
        ("onset;trial_type\n\n1;a;b\n", "line 3: 3 cells under 2 headers"),
        ('onset,trial_type\n1,"a\n2,b\n', "line 2: a quotation mark"),
        ('onset,trial_type,word\n1,a,"Oh\n2,b,no"\n', "line 2: a quotation mark"),
        ('onset\ttrial_type\n1\t"a\n2\tb\n', "line 2: a quotation mark opens in 'trial_type'"),
        ("onset,trial_type\n1,a\n2 s,b\n", "line 3: 'onset' is '2 s', which is not a finite"),
        ('onset,trial_type\n"1,250",a\n', "line 2: .* may mark decimals or thousands"),
        ("onset;trial_type\n0,5;a\n1.250;b\n", "line 3: .* may mark decimals or thousands"),
        (b"\xd0\xcf\x11\xe0\0\0\0", "not a text table"),
    ],
)
def test_refusals_name_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(tmp_path, content).numbers("onset")


def test_files_that_cannot_be_tables(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="workbook is damaged"):
        read(tmp_path, CLEAN, "table.xlsx")
    with pytest.raises(InputError, match=r"no such file. Did you mean 'table\.xlsx'"):
        read_table(tmp_path / "tabel.xlsx")
    with pytest.raises(InputError, match="this is a folder"):
        read_table(tmp_path)
    monkeypatch.setattr(cells, "MAX_TABLE_BYTES", 10)
    with pytest.raises(InputError, match="the limit for such a table"):
        read(tmp_path, CLEAN)
