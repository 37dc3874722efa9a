"""Small files, one for each kind of trouble, with what each should give."""

import numpy as np
import pandas as pd

RATINGS = [["ann", "Up", 5], ["bo", "Big", 3], ["ann", "Big", 4]]
MARKUP = ["*x*_y_", "$5 or $6", "<i>tilt</i>", "=2+3", "![a](b.png)"]
IDS = [
    ["NA", "0071", "51e4", "20000000000000000001", 1],
    ["null", "71", "7e123456", "20000000000000000002", 0],
    ["cy", "07X", "44e55555", "20000000000000000003", 1],
]


def as_csv(names, rows):
    return pd.DataFrame(rows, columns=names).to_csv(index=False).encode()


# Each file's bytes, its rows, and the target that should be guessed.
TABLES = {
    "semicolons.csv": (
        "Gast;Café;Note\r\nBjörn;Crème brûlée;3,5\r\nInès;Éclair;2,0\r\n".encode("cp1252"),
        [["Björn", "Crème brûlée", 3.5], ["Inès", "Éclair", 2]],
        "Note",
    ),
    "korean.csv": (
        "손님,음식,점수\r\n민수,김치찌개,9\r\n지영,똠얌꿍,7\r\n민수,비빔밥,4\r\n".encode("cp949"),
        [["민수", "김치찌개", 9], ["지영", "똠얌꿍", 7], ["민수", "비빔밥", 4]],
        "점수",
    ),
    "unicode.txt": (
        "user\titem\trating\r\nann\tUp\t5\r\nbo\tBig\t3\r\nann\tBig\t4\r\n".encode("utf-16"),
        RATINGS,
        "rating",
    ),
    "titled.csv": (
        "Our scores,,\n,,\nuser,item,rating\nann,Up,5\n\nbo,Big,3\nann,Big,4\n,,".encode(
            "utf-8-sig"
        ),
        RATINGS,
        "rating",
    ),
    "unnamed.dat": (
        b"7::31::5::999000111\n7::32::3::999000222\n8::31::4::999000333",
        [[7, 31, 5, 999000111], [7, 32, 3, 999000222], [8, 31, 4, 999000333]],
        "column 3",
    ),
    "ids.csv": (as_csv(["user", "isbn", "site", "ad", "clicked"], IDS), IDS, "clicked"),
}
MARKED_UP = as_csv(
    ["user", "**item**", "rating"], [[f"u{i % 2}", name, i] for i, name in enumerate(MARKUP)]
)
BIG_NUMBERS = as_csv(
    ["visits", "bytes", "clicked"], [[i % 7 or None, 9 * i**4, int(i % 3 == 0)] for i in range(40)]
)
ONE_CLASS = b"site,ad,clicked\np,x,1\nq,y,1\np,y,1\n"
GRID = b"user,Up,Big,Jaws\nann,4,,2\nbo,,5,\ncy,3,1,\n"
HUGE_INDEX = b"1 0:0:1 77:900000001:1\n0 0:1:1 77:900000002:1\n"
REPEATS = b"+1 0:1 6:1 3:1 6:1 \r\n\r\n-1 4:1 # remark\r\n-1 8:0.25"
REFUSED = {
    "cut.svm": (b"1 2:1 6:1\n0 1:1 6:", "Line 2: '6:'"),
    "mixed.ffm": (
        b"1 0:2:1 1:6:1\n0 2:1 6:1\n",
        "Line 2: '2:1' is a libsvm token in a libffm file",
    ),
}


def shop(n_rows, seed=0):
    """Sales in which only one pair matters: tea sells for 2 more in the north."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "drink": rng.choice(["tea", "milk", "cola", "juice"], n_rows),
            "region": rng.choice(["north", "south", "east", "west"], n_rows),
            "till": rng.choice(["a", "b", "c"], n_rows),
        }
    )
    together = (table["drink"] == "tea") & (table["region"] == "north")
    alone = 3.0 * (table["till"] == "a") + (table["drink"] == "milk")
    return table.assign(sales=(alone + 2 * together + rng.normal(0, 0.3, n_rows)).round(2))


def purchases(seed=0):
    """Two tribes, each buying from its own half of the items, some pairs many times."""
    rng = np.random.default_rng(seed)
    users = rng.integers(0, 60, 900)
    items = 20 * (users % 2) + rng.integers(0, 20, 900)
    return pd.DataFrame({"customer": [f"c{u}" for u in users], "product": [f"p{i}" for i in items]})
