"""Finds public files in a local folder or the user's cache, and downloads those that are not there."""

import gzip
import os
import zlib
from pathlib import Path

import platformdirs

from markerscope.core.cohort.readers.files import MOST_BYTES, check_size
from markerscope.core.errors import UserError
from markerscope.core.progress import Progress

_TIMEOUT = 30


class NotPublished(UserError):
    """The publisher has no file at this address."""


def mirror() -> Path | None:
    """The folder that MARKERSCOPE_DATA names. With one, nothing is ever downloaded."""
    folder = os.environ.get("MARKERSCOPE_DATA")
    return Path(folder).expanduser() if folder else None


def folder() -> Path:
    return mirror() or platformdirs.user_cache_path("markerscope")


def fetch(url: str, *, sha256: str | None = None, name: str | None = None, progress: Progress) -> Path:
    """The local copy of a public file. A download that fails or is cancelled leaves nothing behind."""
    import pooch
    import requests

    path = folder() / (name or url.rsplit("/", 1)[1])
    remedy = f"Fetch {url} on a machine with internet access and put it in {path.parent}."
    if mirror():
        if not path.is_file():
            raise NotPublished(f"{path.name} is not in the MARKERSCOPE_DATA folder. {remedy}")
        if sha256 and pooch.file_hash(str(path)) != sha256:
            raise UserError(f"{path} differs from the published file. {remedy}")
        return path
    pooch.get_logger().setLevel("WARNING")

    def download(url: str, target: str, _: object) -> None:
        with requests.get(url, stream=True, timeout=_TIMEOUT) as response, Path(target).open("wb") as file:
            response.raise_for_status()
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                check_size(path.name, max(total, file.tell()))
                progress(min(file.tell() / total, 1) if total else 0, f"Downloading {path.name}")
        if path.suffix == ".gz":  # or a proxy's login page would stay in the cache under this name
            with gzip.open(target) as packed:
                packed.seek(MOST_BYTES + 1)

    try:
        pooch.retrieve(url, sha256, fname=path.name, path=path.parent, downloader=download)
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else 0
        kind = NotPublished if status == 404 else UserError
        raise kind(f"The publisher answered {status} when asked for {path.name}. {remedy}") from None
    except requests.RequestException:
        raise UserError(f"Can't download {path.name}: the connection failed. {remedy}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"The download of {path.name} is damaged, or is not that file. {remedy}") from None
    except OSError as error:
        raise UserError(f"Can't write to {path.parent}: {error.strerror}.") from None
    except UserError:
        raise
    except ValueError:
        raise UserError(f"The download of {path.name} differs from the published file. {remedy}") from None
    return path
