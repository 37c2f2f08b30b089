"""A file or folder, on this machine or in S3."""

import errno
import mimetypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec

from pipeline.errors import InputError, RunError, quoted
from pipeline.runtime.files import write_atomically
from pipeline.spelling import option

_S3 = "s3://"
_FREE_SPACE = "Free some disk space, then run the same command again."
_S3_LIMITS = {"connect_timeout": 5, "read_timeout": 30}  # Retries are the client's own, and AWS_MAX_ATTEMPTS sets them.
_IF_THERE = suppress(FileNotFoundError, NotADirectoryError)


@dataclass(frozen=True)
class Location:
    url: str  # An absolute path, or s3://bucket/key.

    @classmethod
    def of(cls, text: str | os.PathLike[str]) -> "Location":
        text = os.fspath(text)
        if text.startswith(_S3) and text.removeprefix(_S3).strip("/"):
            return cls(text.rstrip("/"))
        if "://" in text or not text:
            raise InputError(f"{quoted(text)} is neither a folder nor an s3://bucket/prefix address.")
        path = Path(text).expanduser().resolve()
        if file := next((part for part in (path, *path.parents) if part.is_file()), None):
            raise InputError(f"{file} is a file, and runs need a folder. Choose another with {option('out')}.")
        return cls(path.as_posix())

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.url.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.url

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def path(self) -> Path | None:
        """The path, if it is on this machine."""
        return None if self.url.startswith(_S3) else Path(self.url)

    @property
    def filesystem(self) -> Any:
        if self.path:
            return fsspec.filesystem("file")
        return fsspec.filesystem("s3", use_listings_cache=False, config_kwargs=_S3_LIMITS)

    def read(self) -> bytes | None:
        """None if there is no such file."""
        with self._explained("read"), _IF_THERE:
            return bytes(self.filesystem.cat_file(self.url))
        return None

    def write(self, content: bytes, durable: bool = True) -> None:
        """Readers see all of the file or none of it."""
        with self._explained("write"):
            if self.path:
                write_atomically(self.path, content, durable=durable)
            else:
                self.filesystem.pipe_file(self.url, content, ContentType=_content_type(self.name))

    def exists(self) -> bool:
        with self._explained("read"), _IF_THERE:
            return bool(self.filesystem.info(self.url))
        return False

    def rename(self, name: str) -> None:
        target = f"{self.url.rpartition('/')[0]}/{name}"
        with self._explained("write"):
            if self.path:
                self.path.replace(target)
            else:  # Its `mv` would take a name such as a[1] for a pattern.
                self.filesystem.cp_file(self.url, target)
                self.filesystem.rm_file(self.url)

    def children(self) -> list["Location"]:
        with self._explained("list"), _IF_THERE:
            names = [entry.rstrip("/").rpartition("/")[2] for entry in self.filesystem.ls(self.url, detail=False)]
            return [self / name for name in sorted(names)]
        return []

    def sizes(self) -> dict[str, int]:
        """The size of every file below this folder, by its relative name."""
        prefix = self.url.removeprefix(_S3) + "/"
        with self._explained("list"), _IF_THERE:
            found = self.filesystem.find(self.url, detail=True)
            return {name.removeprefix(prefix): entry["size"] for name, entry in found.items()}
        return {}

    def remove_file(self) -> None:
        with self._explained("remove"), _IF_THERE:
            self.filesystem.rm_file(self.url)

    def remove_empty_folders(self) -> None:
        for folder, _, _ in os.walk(self.path, topdown=False) if self.path else ():
            with suppress(OSError):
                Path(folder).rmdir()

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The S3 client has many errors of its own that are not OSErrors.
            remedy = "Check the bucket, the AWS_* keys and AWS_ENDPOINT_URL."
            if self.path:
                is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
                remedy = _FREE_SPACE if is_full else f"Check {option('out')}."
            cause = getattr(error, "strerror", None) or error
            raise RunError(f"cannot {action} {self}: {cause}. {remedy}") from error


def _content_type(name: str) -> str:
    """Without one, a browser downloads a page instead of showing it."""
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
