import bz2
import csv
import datetime as dt
import decimal
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core import DataError, limits, read_table
from fm_core.data.column_types import UnclearColumnError

CLEAN = "who,film,stars\nann,Up,4.5\nbo,Big,3\nann,Big,2\n"
EXPECTED = pd.DataFrame(
    {"who": ["ann", "bo", "ann"], "film": ["Up", "Big", "Big"], "stars": [4.5, 3, 2]}
)
quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(data), **options)


def column(*cells, separator="\t", **options):
    rows = "".join(f"r{i}{separator}{cell}\n" for i, cell in enumerate(cells))
    return read(f"row{separator}x\n{rows}", **options)["x"]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(far_cell=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if far_cell:
            sheet[far_cell] = "x"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def parquet(table):
    buffer = io.BytesIO()
    pq.write_table(pa.table(table), buffer)
    return buffer.getvalue()


ROWS = [list(EXPECTED), *EXPECTED.values.tolist()]
SAME_TABLE = {
    **{f"separator {s!r}": CLEAN.replace(",", s) for s in ["\t", ";", "|", "::", " ", "  ", ", "]},
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("4.5", '"4,5"'),
    "space before a quote": CLEAN.replace(",Up", ', "Up"'),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "hint for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Our films,,\n,,\n" + CLEAN,
    "title with a comma": "Our films, spring\n\n" + CLEAN,
    "group names": "about,,score\n" + CLEAN,
    "empty rows": CLEAN.replace("bo", "\n  \n,,\nbo") + ",,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "separator after data only": CLEAN.replace("\n", ",\n").replace("stars,", "stars"),
    "separator after names only": CLEAN.replace("stars", "stars,"),
    "totals": CLEAN + "Total,,9.5\n",
    "averages": CLEAN + "Average,,3.17\n",
    "notes above": "Exported,2024-01-05\nBy,Ann\n" + CLEAN,
    "dashes for units": CLEAN.replace("stars\n", "stars\n,,-\n"),
    "Markdown table": "| who | film | stars |\n|:--|---|--:|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines()[1:]),
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "joined files": CLEAN.replace("bo", "who,film,stars\nbo"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(**{"a.csv": CLEAN, "__MACOSX/._a.csv": "x"}),
    "Excel": workbook(notes=[["Read me"]], data=[["Our films"], [], *ROWS]),
    "Parquet": parquet(EXPECTED),
}


@pytest.mark.parametrize("way", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(way):
    pd.testing.assert_frame_equal(read(SAME_TABLE[way]), EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1252", ["Café Müller", "Les Misérables", "Cœur fidèle"]),
        ("cp949", ["올드보이", "살인의 추억", "똠얌꿍 이야기"]),
        ("cp932", ["七人の侍", "となりのトトロ", "東京物語"]),
        ("gb18030", ["霸王别姬", "我们的生活", "大红灯笼高高挂"]),
    ],
)
def test_windows_encodings(encoding, titles):
    text = "film,stars\r\n" + "".join(f"{title},4\r\n" for title in titles)
    assert read(text.encode(encoding))["film"].tolist() == titles


def test_paths_and_text_files(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    assert read_table(tmp_path / "a.csv").equals(read_table(io.StringIO(CLEAN)))
    with pytest.raises(DataError, match="Cannot open"):
        read_table(tmp_path / "b.csv")


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("7::31::5\n7::32::3", ["column 1", "column 2", "column 3"], 2),
        ("ann,,\nbo,Big,3\nann,Up,2\n", ["column 1", "column 2", "column 3"], 3),
        ("ann,Up,?\nbo,Big,3\nann,Up,2\n", ["column 1", "column 2", "column 3"], 3),
        ("ann,Up\nbo,Up\nann,Big\n", ["column 1", "column 2"], 3),
        ("who,film\nbo,Up\nann,Big\n", ["who", "film"], 2),
        (",Up,Big\nann,5,\nbo,,3\n", ["column 1", "Up", "Big"], 2),
        ("who,10,20,30\nann,5,,1\nbo,,3,2\n", ["who", "10", "20", "30"], 2),
        ("a,a,\n1,2,3\n", ["a", "a (2)", "column 3"], 1),
        ("01.02.2024 10:30\t5\n02.02.2024 11:00\t3\n", ["column 1", "column 2"], 2),
        ("film\nToy Story\nUp\n", ["film"], 2),
    ],
)
def test_names_are_told_from_data(text, names, n_rows):
    table = read(text)
    assert (list(table), len(table)) == (names, n_rows)


def test_header_can_be_stated():
    assert list(read("1,2\n3,4\n", header=True)) == ["1", "2"]
    assert len(read(CLEAN, header=False, as_text=["column 3"])) == 4


@pytest.mark.parametrize(
    "ids",
    [
        ["0042", "42", "7"],
        ["18446744073709551617", "18446744073709551618"],
        ["9007199254740993", "9007199254740992"],
        ["5e123456", "81e5", "12"],
        ["NA", "None", "nan", "ann"],
        ["55414", "T8H1N", "94043"],
        ["1.2.3", "1.10.0"],
        ["-1", "--2", "3-4"],
        ["0x1F", "31"],
    ],
)
def test_ids_stay_as_typed(ids):
    assert column(*ids).tolist() == ids


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["-1", "+1", "0"], [-1, 1, 0]),
        (["1e-3", "2.5E2", ".5"], [0.001, 250, 0.5]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\xa0234,5", "−2"], [1234.5, -2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["$3.50", "($2.00)"], [3.5, -2]),
        (["3 kg", "１２ kg"], [3, 12]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    assert column(*cells).tolist() == numbers


def test_a_missing_number_is_not_zero():
    values = column("3", "", "?", "#N/A", "0")
    assert pd.api.types.is_integer_dtype(values)
    assert values.isna().tolist() == [False, True, True, True, False]


def test_booleans_and_accents():
    assert column("TRUE", "false").tolist() == [True, False]
    assert column("Zoe\u0308", "Zoë").nunique() == 1
    assert column("Ann\xa0Lee", "Ann Lee").nunique() == 1


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y"]
    + ["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M", "%d/%b/%Y", "%d%b%Y"]
    + ["%A, %B %dst, %Y", "%dst %b %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y年%m月%d日"],
)
def test_dates(form):
    dates = [dt.datetime(2024, 2, 1), dt.datetime(1999, 12, 31)]
    if "%M" in form:
        dates = [date.replace(hour=15, minute=4) for date in dates]
    assert column(*(date.strftime(form) for date in dates)).tolist() == dates


@pytest.mark.parametrize(
    ("text", "value", "readings"),
    [
        ("a,x\n\nu,01/02/2024\n", "01/02/2024", [dt.datetime(2024, 2, 1), dt.datetime(2024, 1, 2)]),
        ("a;x\n\n4,5;1.234\n", "1.234", [None, 1234]),
        ("a\tx\n\nu\t1,234\n", "1,234", [1234, 1.234]),
        ("a,x\n\nu,ca. 4\nv,1.5\nw,2\n", "ca. 4", ["ca. 4"]),
        ("a,x\n\nu,about 4\nv,1\nw,2\n", "about 4", ["about 4"]),
        ("a,x\n\nu,2023-02-30\nv,2023-02-03\nw,2023-02-04\n", "2023-02-30", ["2023-02-30"]),
        ("a,x\n\nu,2023-13-01\nv,2023-02-03\nw,2023-02-04\n", "2023-13-01", ["2023-13-01"]),
    ],
)
def test_a_value_with_two_readings_is_refused_and_each_choice_settles_it(text, value, readings):
    with pytest.raises(UnclearColumnError, match=f"Line 3, column 'x': '{value}'") as refusal:
        read(text)
    for options, reading in zip(refusal.value.choices.values(), readings, strict=True):
        assert reading is None or read(text, **options)["x"][0] == reading


def test_one_column_settles_the_doubt_in_another():
    table = read("a;b;c;d\n4,5;1,234;25/12/2024;01/02/2024\n")
    assert (table["b"][0], table["d"][0].month) == (1.234, 2)
    assert read("a;b\n4,5;12\n3;1.500\n")["b"].tolist() == [12, 1500]


def test_a_first_row_that_looks_like_names_can_be_declared_data():
    assert len(read("who,floor\nann,ground\nbo,1\ncy,2\n", header=True)) == 3


def test_every_column_can_stay_text():
    assert read("a,b\n1.50,01/02/2024\n", as_text=True).iloc[0].tolist() == ["1.50", "01/02/2024"]


def test_a_firm_called_total_is_data():
    assert len(read("firm,x\nShell,1\nBP,2\nTotal,7\n")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "cy,Up", "Line 5 has 2 cells"),
        (CLEAN + "cy,Up, Again,3\n", "Line 5 has 4 cells"),
        ("who,stars\nann,4,5\nbo,3,5\n", "Line 2 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 has a quote"),
        ("who,size,mass\n,cm,kg\nann,170,60\nbo,180,70\n", "Line 2 .* units"),
        ("Films, spring, final\n" + CLEAN, "Line 2 .* title"),
        ("Clicks, May\nsite,clicked\n" + "a,yes\nb,no\n" * 5, "Line 2 .* title"),
        ("a;b\nx;4.5\ny;3,5\n", "Line 3, column 'b'"),
        ("1 3:1 4:1\n", "read_sparse"),
        ("1 3:0,5 4:1\n0 3:1,5 4:1\n", "read_sparse"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (zipped(a="1", b="2"), "2 files"),
        (SAME_TABLE["gzip"][:-9], "damaged"),
        (SAME_TABLE["Excel"][:-50], "damaged"),
        (SAME_TABLE["Parquet"][:-9], "damaged"),
        (workbook(far_cell="XFD1048576", data=ROWS), "more columns"),
        (workbook(far_cell="ZZ1048576", data=ROWS), "last cell"),
        ("," * 1001 + "x\n", "more columns"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else value[:20],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(DataError, match=message):
        read(content)


LONG = "a,b\n" + "1,2\n" * 30_000


@pytest.mark.parametrize(
    "content",
    [LONG, gzip.compress(LONG.encode()), zipped(a=LONG), parquet({"a": ["x" * 1000] * 200})],
    ids=["plain", "gzip", "zip", "parquet"],
)
def test_the_size_limit_holds_for_what_a_file_expands_to(content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(DataError, match="limit of 0.1 MB"):
        read(content)


@pytest.mark.parametrize("way", ["Windows", "Excel", "Parquet"])
def test_the_row_limit_is_exact(way, monkeypatch):
    content = workbook(data=ROWS) if way == "Excel" else SAME_TABLE[way]
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(DataError, match="more rows"):
        read(content)
    monkeypatch.setattr(limits, "MAX_ROWS", 3 + (way == "Excel"))
    assert len(read(content)) == 3


def test_excel_keeps_types_names_the_row_and_chooses_sheets():
    rows = [["id", "day", "x"], ["007", dt.date(2024, 2, 1), 1.234], [8, dt.date(2024, 1, 2), 2]]
    content = workbook(a=ROWS, b=rows, c=[[], [], *ROWS, ["cy", "Up", "good"]])
    first = read(content, sheet="b").iloc[0].tolist()
    assert first == ["007", dt.datetime(2024, 2, 1), 1.234]
    with pytest.raises(DataError, match="Line 7, column 'stars'"):
        read(content, sheet="c")
    with pytest.raises(DataError, match="Choose from 'a', 'b', 'c'"):
        read(content, sheet="d")


def test_parquet_keeps_types():
    columns = {
        "id": [2**60 + 1, None],
        "day": [dt.date(2024, 2, 1), None],
        "price": [decimal.Decimal("1.50"), None],
        "tags": [["a", "b"], []],
    }
    first = read(parquet(columns)).iloc[0].tolist()
    assert first == [2**60 + 1, dt.datetime(2024, 2, 1), 1.5, ["a", "b"]]


WORDS = st.text('ab é"\n,;|', max_size=5).map(lambda inner: f"x{inner}y")


@quick
@given(
    st.lists(st.tuples(WORDS, st.integers(-(10**9), 10**9), st.floats(0, 0.99)), min_size=2),
    st.sampled_from(",;\t"),
)
def test_reads_back_what_the_csv_module_writes(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("word", "count", "share"), *rows])
    assert list(read(text.getvalue()).itertuples(index=False)) == rows


PIECES = [*',;\t|" \n\n\r.-e%$(', "::", "1", "007", "4,5", "1.234", "9" * 20, "5e999", "５", "NA"]
PIECES += ["a", "true", "Total", "01/02/2024", "2024-02-30", "1 Jan 24", " 25:61", "é", "\0"]
CELLS = st.lists(st.sampled_from(PIECES[7:]), max_size=2).map("".join)


@quick
@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
    | st.lists(st.tuples(CELLS, CELLS).map(";".join), max_size=5).map("\n".join)
)
def test_any_text_gives_a_table_or_a_data_error(content):
    try:
        table = read(content)
    except DataError:
        return
    assert len(table) and table.columns.is_unique


@quick
@given(
    st.sampled_from(["Excel", "Parquet", "zip", "gzip", "xz"]),
    st.floats(0, 1),
    st.binary(max_size=4),
)
def test_a_damaged_file_gives_a_table_or_a_data_error(way, where, noise):
    content = SAME_TABLE[way]
    at = int(where * len(content))
    try:
        table = read(content[:at] + noise + content[at + len(noise) :])
    except DataError:
        return
    assert len(table)
