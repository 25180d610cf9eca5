import csv

import pyarrow as pa
import pytest

from wildact.storage.spreadsheet import write_csv


def written(tmp_path, table):
    write_csv(tmp_path / "out.csv", table)
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "＝1", '"=1'])
def test_text_cannot_start_a_formula(tmp_path, text):
    column = pa.array([text])
    table = pa.table({text: column, "coded": column.dictionary_encode()})
    assert written(tmp_path, table) == [[f"'{text}", "coded"], [f"'{text}"] * 2]


@pytest.mark.parametrize("delimiter", ";\t\r\n")
def test_nor_can_text_after_another_delimiter(tmp_path, delimiter):
    rows = written(tmp_path, pa.table({"label": [f"a{delimiter}=1"]}))
    assert rows[1] == [f"a{delimiter}'=1"]


def test_ordinary_text_and_negative_numbers_are_unchanged(tmp_path):
    table = pa.table({"label": ['é, "sit-up"', None], "score": [-1.5, 2.0]})
    assert written(tmp_path, table)[1:] == [['é, "sit-up"', "-1.5"], ["", "2"]]
