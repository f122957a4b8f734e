"""Small tables for the tests of files, training and ranking."""

import csv
import json
import zipfile
from pathlib import Path

import numpy as np

from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.read import read_table

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


def cases(key):
    return [name for name, expected in EXPECTED.items() if key in expected]


def write_rows(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def save_workbook(path, merge=None, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(path)
    return path


def save_open_document(path, rows, empty_rows=1, below=()):
    """Rows of plain text, then a run of empty rows as LibreOffice writes one, then ``below``."""

    def cell(text):
        filled = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        return "<table:table-cell" + (filled if text else "/>")

    def xml(some):
        return "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in some)

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{xml(rows)}'
            f'<table:table-row table:number-rows-repeated="{empty_rows}"><table:table-cell/>'
            f"</table:table-row>{xml(below)}</table:table>"
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_text(folder, text, name="table.csv", **options):
    path = folder / name
    path.write_text(text, encoding="utf-8", newline="")
    return read_table(path, ReadOptions(**options))


def cells(column):
    """The values of a column, with None for a gap."""
    values = column.values.tolist()
    if column.has_labels:
        return [None if code < 0 else column.labels[code] for code in values]
    return [None if np.isnan(value) else value for value in values]


def contents(table):
    return {column.name: cells(column) for column in table.columns}


def orders(rows, seed=1):
    """A header and invented rows of text, with gaps in a label, a number and the class."""
    generator = np.random.default_rng(seed)
    table = [["id", "depot", "packing", "km", "kg", "late"]]
    for row in range(rows):
        late = int(generator.random() < 0.3)
        depot = generator.choice(["03", "10", "25"], p=[[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]][late])
        packing = generator.choice(["box", "crate", "sleeve", ""], p=[0.4, 0.3, 0.2, 0.1])
        km = "" if generator.random() < 0.1 else f"{generator.normal(200 + 60 * late, 50):.1f}"
        label = "" if generator.random() < 0.03 else ["no", "yes"][late]
        kg = generator.integers(1, 40)
        table.append([f"A{row:06}", str(depot), str(packing), km, str(kg), label])
    return table
