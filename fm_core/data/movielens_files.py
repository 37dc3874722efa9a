"""Get at the files of a MovieLens release: by name, in a zip or in a folder."""

import io
import os
import zipfile
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fm_core.data.files import ARCHIVE_ERRORS, Source, check_size, quoted, read_raw
from fm_core.errors import DataError

SITE = "https://files.grouplens.org/datasets/movielens/"
TIMEOUT_SECONDS = 20


class Release(NamedTuple):
    megabytes: float
    sha256: str


RELEASES = {
    "ml-latest-small": Release(
        1.0, "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436"
    ),
    "ml-100k": Release(4.9, "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229"),
    "ml-1m": Release(5.9, "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20"),
}


def download(name: str) -> Path:
    """The release's zip. It is fetched once, checked, and kept in the user's cache folder."""
    import pooch

    address = f"{SITE}{name}.zip"
    remedy = f"Try again, or fetch {address} in a browser and load that zip."
    try:
        return Path(
            pooch.retrieve(
                address,
                f"sha256:{RELEASES[name].sha256}",
                fname=f"{name}.zip",
                path=pooch.os_cache("fm-lab"),
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
            )
        )
    except OSError as error:  # network errors are of this kind too
        raise DataError(f"{name} did not download ({type(error).__name__}). {remedy}") from error
    except ValueError as error:
        raise DataError(
            f"What came back is not {name}: its checksum differs. The download was cut short, a "
            f"login page answered, or GroupLens has replaced the file. {remedy}"
        ) from error


def find_files(source: Source, names: Collection[str]) -> dict[str, bytes]:
    """Those of `names` that are in a zip or folder, from the shallowest folder that has any."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        paths = [*Path(source).glob("*"), *Path(source).glob("*/*")]
        return _shallowest({path.as_posix(): partial(read_raw, path) for path in paths}, names)
    data = read_raw(source)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))

        def unpack(member: zipfile.ZipInfo) -> bytes:
            check_size(member.file_size, "The unpacked file")
            return archive.read(member)

        members = {m.filename.replace("\\", "/"): partial(unpack, m) for m in archive.infolist()}
        return _shallowest(members, names)
    except DataError:
        raise
    except ARCHIVE_ERRORS as error:
        raise DataError(
            f"This is not a whole, unlocked zip file ({error}). Use the zip as it was downloaded."
        ) from error


def _shallowest(
    readers: Mapping[str, Callable[[], bytes]], names: Collection[str]
) -> dict[str, bytes]:
    paths = {PurePosixPath(path): read for path, read in readers.items()}
    wanted = [path for path in paths if path.name.lower() in names]
    depth = min((len(path.parts) for path in wanted), default=0)
    wanted = [path for path in wanted if len(path.parts) == depth]
    folders = sorted({path.parent.name for path in wanted})
    if len(folders) > 1:
        raise DataError(f"There is data in {' and '.join(map(quoted, folders))}. Choose one.")
    return {path.name.lower(): paths[path]() for path in wanted}
