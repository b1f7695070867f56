"""Open any file as bytes, as text or as batches of lines, whether or not it is gzipped."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal, TextIO, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.options import NO_OPTIONS, ReadOptions

T = TypeVar("T")

ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]  # GB18030 includes GBK
HEAD_BYTES = 1 << 18
BATCH_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 1 << 24
_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def plain_suffix(path: Path) -> str:
    """Return `.csv` for `a.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def report_damage(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into an error that the user can act on."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowInvalid) as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Export or copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path and the file.") from error


def open_bytes(path: Path) -> BinaryIO:
    with report_damage(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name the files to read.")
        with path.open("rb") as file:
            gzipped = file.read(2) == b"\x1f\x8b"
        return cast(BinaryIO, gzip.open(path)) if gzipped else path.open("rb")


def file_format(path: Path) -> Literal["workbook", "parquet", "text"]:
    """Tell a file's format from its first bytes, since many an `.xls` export is text."""
    with report_damage(path), open_bytes(path) as file:
        magic = file.read(4)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return "workbook"
    return "parquet" if magic == b"PAR1" else "text"


def open_text(path: Path, options: ReadOptions = NO_OPTIONS) -> TextIO:
    """Open a file as text with `\\n` line ends and no byte-order mark. Undecodable bytes become U+FFFD."""
    with report_damage(path):
        codecs.register_error("kgcopy", _replace_undecodable)
        stream = io.TextIOWrapper(open_bytes(path), _encoding(path, options), errors="kgcopy")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
    return stream


def line_batches(path: Path, options: ReadOptions = NO_OPTIONS) -> Iterator[pa.Table]:
    """Yield the `text` and `line` number of every line that is not blank, a few megabytes at a time."""
    first = 1
    with report_damage(path), open_text(path, options) as stream:
        for chunk in read_chunks(stream, path):
            text = pc.split_pattern(pa.array([chunk.removesuffix("\n")]), "\n").flatten()
            batch = pa.table({"text": text, "line": np.arange(first, first + len(text))})
            first += len(text)
            yield batch.filter(pc.not_equal(pc.utf8_trim_whitespace(text), ""))


def read_lines(stream: TextIO, path: Path) -> Iterator[str]:
    """Iterate over a stream's lines, refusing one that would not fit in memory."""
    return chain.from_iterable(map(io.StringIO, read_chunks(stream, path)))


def read_chunks(stream: TextIO, path: Path, characters: int = BATCH_CHARACTERS) -> Iterator[str]:
    """Yield whole lines, about this many characters at a time."""
    while chunk := stream.read(characters):
        rest = stream.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters. Save one row a line.")
        yield chunk + rest


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """Yield the items, while another thread makes the next."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _replace_undecodable(error: UnicodeError) -> tuple[str, int]:
    """Windows' GBK has a one-byte €, which Python's lacks."""
    assert isinstance(error, UnicodeDecodeError)
    is_euro = error.encoding.startswith("gb") and error.object[error.start] == 0x80
    return ("€", error.start + 1) if is_euro else ("\ufffd", error.end)


def _encoding(path: Path, options: ReadOptions) -> str:
    sample = _sample(path)
    # The user's encoding ranks below Unicode, so that it cannot garble the other files of a command.
    candidates = [*ENCODINGS[:-1], _codec(options.encoding)] if options.encoding else ENCODINGS
    if sample.count(0) > len(sample) / 10:  # wide characters, or not text at all
        candidates = [name for name in candidates if name not in ("utf_8", "gb18030")]
    encoding = next((name for name in candidates if _decodes(sample, name)), options.encoding)
    if encoding is None:
        raise InputError(
            f"{path} is not a table or text in UTF-8, GBK or UTF-16. If it is text, name its encoding, "
            "as in --encoding big5; with --encoding utf-8, only the rows with damaged bytes are left out."
        )
    return encoding


def _decodes(sample: bytes, encoding: str) -> bool:
    if encoding in ("utf_16", "utf_32"):  # without a mark, any bytes would pass
        return sample in _MARKS and (encoding == "utf_32") == (len(sample) == 4)
    return sample.decode(encoding, "kgcopy").count("\ufffd") == sample.decode(encoding, "ignore").count("\ufffd")


def _sample(path: Path) -> bytes:
    """Return the first stretch of a file that is not plain ASCII, ending between two characters."""
    with open_bytes(path) as file:
        sample = file.read(HEAD_BYTES)
        for mark in _MARKS:
            if sample.startswith(mark):
                return mark
        while sample.isascii() and (more := file.read(HEAD_BYTES)):
            sample = more
        # Bytes below "0" are never part of a longer character in UTF-8 or GB18030.
        return sample + re.split(b"[\0-/]", file.read(HEAD_BYTES), maxsplit=1)[0]


def _codec(encoding: str) -> str:
    try:
        b"\0\0\0\0".decode(encoding, "replace")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not an encoding. Try utf-8, gbk, big5 or utf-16-le.") from None
    return encoding
