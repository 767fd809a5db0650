"""Inputs as named bytes, with gz and zip unpacked under a limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd

from segmentation.errors import SegmentationError
from segmentation.limits import Limits
from segmentation.wording import quoted

EXPORT_AGAIN = "Export or download it again, as CSV or xlsx."
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".tab", ".dat", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class Source:
    """A path, an upload's bytes or a DataFrame. The name is only ever shown, never opened."""

    name: str
    content: Path | bytes | pd.DataFrame = field(repr=False)

    @classmethod
    def of(cls, given: str | Path | pd.DataFrame | Source) -> Source:
        if isinstance(given, Source):
            return given
        if isinstance(given, pd.DataFrame):
            return cls("DataFrame", given)
        if not Path(given).is_file():
            raise SegmentationError(f"There is no file at {given}.", "Check the path.")
        return cls(Path(given).name, Path(given))

    @property
    def size(self) -> int:
        if isinstance(self.content, Path):
            return self.content.stat().st_size
        return len(self.content) if isinstance(self.content, bytes) else 0


@contextmanager
def unchanging(path: Path) -> Iterator[None]:
    """A file that is cut or rewritten while it is read could pass for a whole, shorter one."""
    before = path.stat()
    yield
    after = path.stat()
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise SegmentationError(
            f"{quoted(path.name)} changed while it was being read.", "Wait until it is fully saved, and try again."
        )


def is_workbook(data: bytes) -> bool:
    return data[:4].startswith((b"PK\x03\x04", _OLD_OFFICE))


def is_parquet(data: bytes) -> bool:
    return data[:4] == b"PAR1"


def unpacked(name: str, data: bytes, limits: Limits, nested: bool = False) -> Iterator[tuple[str, bytes]]:
    """The tables in a file, told by its first bytes: the extension is often wrong."""
    try:
        if data[:2] == b"\x1f\x8b" and not nested:
            with gzip.open(io.BytesIO(data)) as stream:
                yield from unpacked(name, _read_within(stream, limits), limits, nested=True)
        elif data[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from _unzipped(name, data, limits, nested)
        else:
            yield name, data
    except OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, ValueError:
        raise SegmentationError(f"{quoted(name)} is damaged or was cut short.", EXPORT_AGAIN) from None


def _unzipped(name: str, data: bytes, limits: Limits, nested: bool) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check("unpacked_bytes", sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise SegmentationError(
                f"{quoted(name)} is protected by a password.", "Unpack it, and use the file inside."
            )
        if _WORKBOOK_PARTS & set(archive.namelist()):
            yield name, data
            return
        members = sorted(filter(_is_table, archive.namelist()))
        if nested or not members:
            raise SegmentationError(f"{quoted(name)} holds no table.", "Use a CSV, Excel or Parquet file.")
        for member in members:
            with archive.open(member) as stream:
                yield from unpacked(PurePosixPath(member).name, _read_within(stream, limits), limits, nested=True)


def _is_table(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() in _TABLE_SUFFIXES and not path.name.lower().startswith((".", "~$", "readme", "license"))


def _read_within(stream: IO[bytes] | gzip.GzipFile, limits: Limits) -> bytes:
    """Measures before it keeps anything, since a tiny archive can unpack to more than memory holds."""
    size = 0
    while block := stream.read(1 << 22):
        size += len(block)
        limits.check("unpacked_bytes", size)
    stream.seek(0)
    return stream.read(size)
