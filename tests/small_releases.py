"""Made-up ratings, laid out as each MovieLens release lays out its own."""

import io
import threading
import zipfile
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np

from fm_core.data import movielens_files

GENRES = {"Action": 1, "Comedy": 5, "Drama": 8}  # each one's place among ml-100k's 19 flags
TITLES = [
    "Misérables, Les (1995)",
    'Big "Quiet" Night, The (1996) ',
    "2001: A <b>*Test*</b> (1968)",
]
TITLES += [f"Film {n} ({1960 + n})" for n in range(3, 39)] + ["unknown"]
FILMS = [(3 * n + 1, title, list(GENRES)[n % 3]) for n, title in enumerate(TITLES)]
USERS = [(n + 1, 18 + n, "FM"[n % 2], n % 4, "T8H1N" if n == 3 else "02134") for n in range(30)]
_rng = np.random.default_rng(0)
RATINGS = [
    (user, film, int(_rng.integers(4, 6) if n % 3 == user % 3 else _rng.integers(1, 5)), time)
    for user, *_ in USERS
    for n, (film, *_) in enumerate(FILMS)
    for time in [int(_rng.integers(880_000_000, 890_000_000))]
    if _rng.random() < 0.6
]


def _lines(rows, separator, encoding="latin-1"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode(encoding)


def release_files(name):
    if name == "ml-1m":
        return {
            "ratings.dat": _lines(RATINGS, "::"),
            "movies.dat": _lines([(i, t, f"{g}|War") for i, t, g in FILMS], "::"),
            "users.dat": _lines([(u, g, a, o, z) for u, a, g, o, z in USERS], "::"),
        }
    if name == "ml-100k":
        films = [
            (i, title, "01-Jan-1995", "", "x", *(int(n in (GENRES[g], 17)) for n in range(19)))
            for i, title, g in FILMS
        ]
        films[-1] = (*films[-1][:2], "", "", "", *films[-1][5:])
        return {
            "u.data": _lines(RATINGS, "\t"),
            "u.item": _lines(films, "|"),
            "u.user": _lines(USERS, "|"),
        }
    films = [(i, '"' + title.replace('"', '""') + '"', f"{g}|War") for i, title, g in FILMS]
    return {
        "ratings.csv": b"userId,movieId,rating,timestamp\n" + _lines(RATINGS, ","),
        "movies.csv": b"movieId,title,genres\n" + _lines(films, ",", "utf-8"),
    }


def zipped(files, folder="release/"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(folder + name, content)
    return packed.getvalue()


@contextmanager
def mock_site(monkeypatch, cache):
    """Stand in for GroupLens on a local port. Change `replies` to misbehave."""

    class Site(BaseHTTPRequestHandler):
        zips = {name: zipped(release_files(name), f"{name}/") for name in movielens_files.RELEASES}
        replies, asked = dict(zips), []

        def do_GET(self):
            name = self.path.strip("/").removesuffix(".zip")
            self.asked.append(name)
            self.send_response(200 if name in self.replies else 404)
            self.end_headers()
            self.wfile.write(self.replies.get(name, b""))

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(movielens_files, "SITE", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr("pooch.os_cache", lambda project: cache)
        for name, content in Site.zips.items():
            release = movielens_files.Release(0.1, sha256(content).hexdigest())
            monkeypatch.setitem(movielens_files.RELEASES, name, release)
        try:
            yield Site
        finally:
            server.shutdown()
