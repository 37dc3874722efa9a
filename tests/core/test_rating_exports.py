"""Letterboxd's and IMDb's exports, matched with the bundled films."""

import io

import pytest

import fm_core as fm
from fm_core.recommending.exports import TitleIndex, read_export
from tests.small_releases import zipped

LETTERBOXD = """\
Date,Name,Year,Letterboxd URI,Rating
2021-03-01,The Matrix,1999,https://example.org/a,4.5
2021-03-02,Amélie,2001,https://example.org/b,5
2021-03-04,Toy Story,1995,https://example.org/c,4
2024-01-09,A Film Not In MovieLens,2023,https://example.org/d,3
"""
IMDB = """\
Const,Your Rating,Date Rated,Title,Original Title,Title Type,IMDb Rating,Year,Genres
tt1,9,2021-03-01,The Matrix,The Matrix,Movie,8.7,1999,"Action, Sci-Fi"
tt2,7,2021-03-02,Die fabelhafte Welt,Le fabuleux destin d'Amélie Poulain,Movie,8.3,2001,Comedy
tt3,10,2021-03-03,Heat,Heat,TV Episode,7.0,1995,Drama
tt4,2,2021-03-04,300,300,Movie,7.6,2006,Action
"""


@pytest.fixture(scope="module")
def titles():
    return TitleIndex(fm.load_movielens().items)


def matched(titles, content):
    films = titles.match(read_export(io.BytesIO(content)))
    return list(zip(films["item"].fillna(0), films["stars"], strict=True))


@pytest.mark.parametrize(
    "content",
    [
        LETTERBOXD.encode(),
        LETTERBOXD.replace(",", ";").replace("4.5", "4,5").encode("cp1252"),
        LETTERBOXD.replace("2021-03-0", "25/03/202").replace("2024-01-09", "last week").encode(),
        zipped({"ratings.csv": LETTERBOXD, "diary.csv": "", "deleted/ratings.csv": ""}, ""),
    ],
    ids=["plain", "saved by a spreadsheet", "other dates", "the whole zip"],
)
def test_letterboxd_gives_three_films_and_one_unknown(titles, content):
    assert matched(titles, content) == [(2571, 4.5), (4973, 5), (1, 4), (0, 3)]


def test_imdb_is_out_of_ten_and_an_episode_is_no_film(titles):
    assert matched(titles, IMDB.encode()) == [(2571, 4.5), (4973, 3.5), (51662, 1)]


def test_the_last_rating_stands_and_an_unrated_film_is_skipped(titles):
    content = b"Name,Year,Rating\nHeat,1995,2\nFargo,1996,\nHeat,1995,5\n"
    assert matched(titles, content) == [(6, 5)]


@pytest.mark.parametrize(
    ("title", "year", "film"),
    [
        ("Se7en", 1995, 47),
        ("The Empire Strikes Back", 1980, 1196),
        ("Star Wars", 1977, 260),
        ("WALL-E", 2008, 60069),
        ("Psycho", 1960, 1219),
        ("Psycho", 1998, 2389),
        ("Psycho", float("nan"), None),
        ("Dune", 2021, None),
        ("!!!", 1999, None),
    ],
)
def test_other_spellings_are_found_and_remakes_told_apart(titles, title, year, film):
    assert titles.find(title, year) == film


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Date,Name,Year\n2021-03-01,Heat,1995\n", "not a ratings export"),
        (b"Name,Year,Rating\nHeat,1995,8\n", "row 1.*name the column Your Rating"),
        (b"Name,Year,Rating\nHeat,1995,4\nUp,soon,4\n", "row 2.*'soon'"),
        (b"Name,Year,Rating\nHeat,1995,\nUp,2009,\n", "a title and a rating"),
    ],
)
def test_a_bad_export_is_refused(content, message):
    with pytest.raises(fm.DataError, match=message):
        read_export(io.BytesIO(content))
