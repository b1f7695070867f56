"""Open any file as bytes, as text or as batches of lines, whether or not it is gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, TextIO, cast

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.options import NO_OPTIONS, ReadOptions

ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]  # GB18030 includes GBK
HEAD_BYTES = 1 << 18
BATCH_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 1 << 24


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
        stream = io.TextIOWrapper(open_bytes(path), _encoding(path, options), errors="replace")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
    return stream


def line_batches(path: Path, options: ReadOptions = NO_OPTIONS) -> Iterator[pa.Table]:
    """Yield the `text` and `line` number of every line that is not blank, a few megabytes at a time."""
    first = 1
    with report_damage(path), open_text(path, options) as stream:
        while chunk := stream.read(BATCH_CHARACTERS):
            chunk += read_line(stream, path)
            text = pc.split_pattern(pa.array([chunk.removesuffix("\n")]), "\n").flatten()
            batch = pa.table({"text": text, "line": np.arange(first, first + len(text))})
            first += len(text)
            yield batch.filter(pc.not_equal(pc.utf8_trim_whitespace(text), ""))


def read_line(stream: TextIO, path: Path) -> str:
    line = stream.readline(MAX_LINE_CHARACTERS)
    if len(line) == MAX_LINE_CHARACTERS:
        raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters. Save it with one row a line.")
    return line


def _encoding(path: Path, options: ReadOptions) -> str:
    with open_bytes(path) as file:
        head = file.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES:  # end the sample between two characters
        head = head[: 2 * max(head[::2].rfind(mark) for mark in b'\n\r,"')]
    # The user's encoding ranks below Unicode, so that it cannot garble the other files of a command.
    candidates = [*ENCODINGS[:-1], _codec(options.encoding)] if options.encoding else ENCODINGS
    matches = charset_normalizer.from_bytes(head, cp_isolation=candidates, threshold=100, preemptive_behaviour=False)
    possible = {name for match in matches for name in match.could_be_from_charset}
    if b"\0" in head and options.encoding:
        possible.discard("utf_8")
    encoding = next((name for name in candidates if name in possible), options.encoding)
    if encoding is None or (b"\0\0" in head and encoding in ("utf_8", "gb18030") and not options.encoding):
        raise InputError(
            f"{path} is not a table or text in UTF-8, GBK or UTF-16. If it is text, name its encoding, "
            "as in --encoding big5; with --encoding utf-8, only the rows with damaged bytes are left out."
        )
    return encoding


def _codec(encoding: str) -> str:
    try:
        b"\0\0\0\0".decode(encoding, "replace")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not an encoding. Try utf-8, gbk, big5 or utf-16-le.") from None
    return charset_normalizer.utils.iana_name(encoding.lower(), strict=False)
