"""Files sent to the server. They wait in a private folder, which goes when the server stops."""

import re
import secrets
import shutil
from collections.abc import AsyncIterator, Collection
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio import open_file

from warehouse.errors import InputError

UPLOADS_KEPT = 10
NAME_CHARACTERS = 60  # within any file system's 255 bytes


class Uploads:
    def __init__(self) -> None:
        self._paths: dict[str, Path] = {}

    @cached_property
    def _root(self) -> TemporaryDirectory:
        return TemporaryDirectory(prefix="kgcopy-uploads-")

    async def add(self, name: str, content: AsyncIterator[bytes], in_use: Collection[Path | None]) -> str:
        """Store a file and return its id. The oldest ones that are not `in_use` make room."""
        upload = secrets.token_hex(8)
        path = Path(self._root.name, upload, _plain_name(name))
        path.parent.mkdir()
        try:
            async with await open_file(path, "wb") as file:
                async for chunk in content:
                    await file.write(chunk)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        self._paths[upload] = path
        for old in [old for old, kept in self._paths.items() if kept not in in_use][:-UPLOADS_KEPT]:
            shutil.rmtree(self._paths.pop(old).parent)
        return upload

    def path(self, upload: str) -> Path:
        if upload not in self._paths:
            raise InputError("That file is no longer kept. Upload it again.")
        return self._paths[upload]

    def close(self) -> None:
        self._root.cleanup()


def without_folder(message: str, path: Path | None) -> str:
    """Call an upload by the name that its sender knows."""
    return message.replace(str(path), path.name) if path else message


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.()（）-]+", "_", name)[-NAME_CHARACTERS:].strip(".") or "file"
