import csv
import io
import json

import pandas as pd

from connector.terminal.tables import print_table, print_tables, to_csv
from spanmend.measure.table import Table


def test_csv_cells_cannot_become_formulas():
    frame = pd.DataFrame({"=name": ["=1+1", "+1", "-x", " @SUM(A1)", "\tx", 'a,"b"\nc'], "n": [-1, 2, 3, 4, 5, 6]})
    names, numbers = zip(*csv.reader(io.StringIO(to_csv(frame))), strict=True)
    assert names == ("'=name", "'=1+1", "'+1", "'-x", "' @SUM(A1)", "'\tx", 'a,"b"\nc')
    assert numbers[1] == "-1"


def test_json_has_a_named_index_and_null_for_what_is_missing(capsys):
    frame = pd.DataFrame(
        {"rate": [0.5, None], "time": pd.to_datetime(["2024-01-02", None])}, index=pd.Index(["a", "b"], name="key")
    )
    print_table(frame, "json")
    assert json.loads(capsys.readouterr().out) == [
        {"key": "a", "rate": 0.5, "time": "2024-01-02T00:00:00"},
        {"key": "b", "rate": None, "time": None},
    ]


def test_text_is_aligned_by_width_and_holds_no_control_codes(capsys):
    print_table(pd.DataFrame({"word": ["北京", "\x1b[2J\n"], "line": [12345, 1], "count": [12345, 1]}))
    assert capsys.readouterr().out.splitlines() == [
        "word    line   count",
        "-----  -----  ------",
        "北京   12345  12,345",
        "\ufffd[2J       1       1",
    ]


def test_an_empty_frame_prints_its_header(capsys):
    print_table(pd.DataFrame(columns=["word", "count"]), title="Words")
    assert capsys.readouterr().out.splitlines()[:2] == ["Words", "word  count"]


def test_markup_stays_text(capsys):
    table = Table(None, ["Type"], [["WORK_OF_ART"], [r"<b>a|b [c](d) \input{e} $f"]])
    print_tables([table], "markdown")
    assert capsys.readouterr().out.splitlines()[2:] == ["| WORK_OF_ART |", r"| \<b\>a\|b [c\](d) \\input{e} \$f |"]
    print_tables([table], "latex")
    latex = capsys.readouterr().out
    assert r"WORK\_OF\_ART \\" in latex
    assert r"\textbackslash{}input\{e\} \$f" in latex
