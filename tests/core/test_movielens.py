"""Every release, by name from a local mock, as a zip and as a folder."""

import io

import pytest

import fm_core as fm
from fm_core import limits
from fm_core.data.movielens_files import RELEASES
from tests.small_releases import FILMS, RATINGS, USERS, mock_site, release_files, zipped

every_release = pytest.mark.parametrize("name", RELEASES)


@pytest.fixture
def site(monkeypatch, tmp_path):
    with mock_site(monkeypatch, tmp_path) as running:
        yield running


def assert_whole(movies, name):
    assert list(movies.ratings.columns) == ["user", "item", "rating", "timestamp"]
    assert list(movies.ratings.itertuples(index=False, name=None)) == RATINGS
    assert movies.items.index.tolist() == [film for film, *_ in FILMS]
    assert movies.items["genres"].tolist() == [(genre, "War") for *_, genre in FILMS]
    assert movies.items.loc[1, ["title", "year"]].tolist() == ["Misérables, Les", 1995]
    labels = movies.labels().tolist()
    assert labels[:2] == ["Les Misérables (1995)", 'The Big "Quiet" Night (1996)']
    assert labels[-1] == "unknown"
    people = [] if name == "ml-latest-small" else [[a, g, str(o)] for _, a, g, o, _ in USERS]
    assert movies.users.index.tolist() == [user for user, *_ in USERS]
    assert [row for row in movies.users.to_numpy().tolist() if row] == people


def test_the_bundled_release_needs_no_network(site):
    movies = fm.load_movielens()
    assert (len(movies.ratings), len(movies.users), len(movies.items)) == (100_004, 671, 9_066)
    assert movies.labels()[2571] == "The Matrix (1999)"
    assert movies.labels().is_unique and not movies.items["title"].hasnans
    assert not site.asked


@every_release
def test_a_name_is_downloaded_once(site, name):
    assert_whole(fm.load_movielens(name), name)
    fm.load_movielens(name)
    assert site.asked == [name]


@every_release
@pytest.mark.parametrize("fault", ["cut", "html", "missing"])
def test_a_bad_download_is_refused_and_not_kept(site, tmp_path, name, fault):
    whole = site.replies.pop(name)
    if fault != "missing":
        site.replies[name] = whole[:-200] if fault == "cut" else b"<html>Please log in</html>"
    cause = "did not download" if fault == "missing" else "checksum differs"
    with pytest.raises(fm.DataError, match=f"{cause}.*{name}.zip in a browser"):
        fm.load_movielens(name)
    assert not list(tmp_path.iterdir())
    site.replies[name] = whole
    assert len(fm.load_movielens(name).ratings) == len(RATINGS)


def test_a_damaged_copy_in_the_cache_is_fetched_again(site, tmp_path):
    (tmp_path / "ml-1m.zip").write_bytes(b"PK")
    assert_whole(fm.load_movielens("ml-1m"), "ml-1m")


@every_release
def test_a_zip_a_folder_and_the_folder_above(tmp_path, name):
    files, folder = release_files(name), tmp_path / "unpacked"
    folder.mkdir()
    for file, content in files.items():
        (folder / file).write_bytes(content)
    (tmp_path / "copy.zip").write_bytes(zipped(files, ""))
    for source in (folder, str(tmp_path), tmp_path / "copy.zip", io.BytesIO(zipped(files))):
        assert_whole(fm.load_movielens(source), name)


def test_a_repeated_rating_and_an_unlisted_film():
    files = release_files("ml-latest-small")
    user, film, *_ = RATINGS[0]
    files["ratings.csv"] += f"{user},{film},0.5,999999999\n{user},5000,3,999999999\n".encode()
    movies = fm.load_movielens(io.BytesIO(zipped(files)))
    assert movies.ratings.query("user == @user and item == @film")["rating"].tolist() == [0.5]
    assert movies.labels()[5000] == "Film 5000"


LATEST = release_files("ml-latest-small")


def test_files_saved_again_by_a_spreadsheet():
    ratings = LATEST["ratings.csv"].replace(b",", b";").replace(b"\n", b"\r\n")
    films = LATEST["movies.csv"].decode().replace("Les (1995)", "Les\n(1995)").encode("utf-16")
    saved = zipped({"Ratings.CSV": ratings, "movies.csv": films})
    assert_whole(fm.load_movielens(io.BytesIO(saved)), "ml-latest-small")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(LATEST)[:-200], "not a whole, unlocked zip"),
        (b"<html>Please log in</html>", "not a whole, unlocked zip"),
        (zipped({"ratings.csv": LATEST["ratings.csv"]}), "needs ratings.csv and movies.csv"),
        (zipped({f"{d}/{n}": c for d in "ab" for n, c in LATEST.items()}), "'a' and 'b'"),
        (zipped(LATEST | {"ratings.csv": b"a,b\n1,2\n"}), "ratings.csv: It should have"),
        (zipped(LATEST | {"movies.csv": b""}), "movies.csv: "),
        (
            zipped(LATEST | {"ratings.csv": LATEST["ratings.csv"] + b"1,1,9,5\n"}),
            f"ratings.csv: In row {len(RATINGS) + 1} of the data, rating is '9",
        ),
    ],
    ids=range(7),
)
def test_a_bad_release_is_refused(content, message):
    with pytest.raises(fm.DataError, match=message):
        fm.load_movielens(io.BytesIO(content))


def test_the_size_limit_is_on_what_a_zip_expands_to(monkeypatch):
    content = zipped(LATEST)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(content) + 1)
    with pytest.raises(fm.DataError, match="unpacked file is larger"):
        fm.load_movielens(io.BytesIO(content))


def test_an_unknown_name_lists_the_known_ones(site):
    with pytest.raises(fm.DataError, match="ml-100k"):
        fm.load_movielens("ml-25m")
    assert not site.asked
