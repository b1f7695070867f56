"""Asking a language model: concurrently, with retries, and never twice for the same thing."""

import hashlib
import json
import logging
import os
import re
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from kgcopy.copywriting.language_model.request import KEY_VARIABLE, UsesModel
from warehouse.errors import InputError, JobError

if TYPE_CHECKING:
    from openai import OpenAI

logger = logging.getLogger(__name__)

A = TypeVar("A")
B = TypeVar("B")
Message = dict[str, str]

LOG_FILE = "language_model.sqlite"
RETRIES = 3  # the client waits longer each time, or as long as the server asks
MOST_FAILURES = 8  # in a row; then the server is down, and asking on would only waste time
LONGEST_REPLY = 20_000  # characters that are kept
_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    digest TEXT PRIMARY KEY, asked TEXT DEFAULT CURRENT_TIMESTAMP, server TEXT, model TEXT, messages TEXT,
    reply TEXT, is_whole INTEGER, prompt_tokens INTEGER, completion_tokens INTEGER
)
"""
_WRAPPING = re.compile(r"(?s)\A.*</think>|\A\s*<think>.*|^```\w*$|```", re.MULTILINE)


class Reply(NamedTuple):
    text: str
    is_whole: bool  # or else the server cut it short


class NoReplyError(Exception):
    """The server failed one request. Nothing is cached for it, so the next run asks again."""


class Chat:
    """Its log of prompts and replies is also the cache, which is what lets an interrupted run resume."""

    def __init__(self, client: "OpenAI", log: sqlite3.Connection, settings: UsesModel) -> None:
        self._client, self._log, self._settings = client, log, settings
        self._lock, self._stopped, self._failures = threading.Lock(), threading.Event(), 0
        self.usage = Counter(requests=0, cached=0, prompt_tokens=0, completion_tokens=0)

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        """Do work that asks the model for several items at once, and yield the results in order."""
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            try:
                yield from pool.map(work, items)
            except BaseException:
                self._stopped.set()  # the requests under way end, and their replies are kept
                raise

    def ask(self, messages: Sequence[Message]) -> Reply:
        asked = [self._settings.server, self._settings.model, json.dumps(messages, ensure_ascii=False)]
        digest = hashlib.sha256(json.dumps([*asked, self._settings.max_tokens]).encode()).hexdigest()
        with self._lock:
            known = self._log.execute("SELECT reply, is_whole FROM replies WHERE digest = ?", [digest]).fetchone()
            self.usage["cached"] += bool(known)
        if not known:
            known, tokens = self._request(messages)
            with self._lock, self._log:
                row = [digest, *asked, *known, *tokens.values()]
                self._log.execute("REPLACE INTO replies VALUES (?, CURRENT_TIMESTAMP, ?, ?, ?, ?, ?, ?, ?)", row)
                self.usage.update(tokens, requests=1)
                self._failures = 0
        return Reply(_WRAPPING.sub("", known[0]).strip(), bool(known[1]))

    def _request(self, messages: Any) -> tuple[Reply, dict[str, int]]:
        import openai

        server, model = self._settings.server, str(self._settings.model)
        if self._stopped.is_set():
            raise NoReplyError("the run was stopped")
        try:
            limit: dict[str, Any] = {"max_tokens": self._settings.max_tokens} if self._settings.max_tokens else {}
            completion = self._client.chat.completions.create(model=model, messages=messages, **limit)
            choice, usage = completion.choices[0], completion.usage
            text = self._without_key(choice.message.content or "")[:LONGEST_REPLY]
            tokens = {name: int(getattr(usage, name, 0) or 0) for name in ("prompt_tokens", "completion_tokens")}
            return Reply(text.encode(errors="replace").decode(), choice.finish_reason != "length"), tokens
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise InputError(
                f"{server} refused the key ({error.status_code}). Set ${KEY_VARIABLE} to its key."
            ) from None
        except openai.NotFoundError:
            raise InputError(
                f"{server} has no model {model!r}, or is not the base URL, which often ends in /v1."
            ) from None
        except openai.APITimeoutError:
            reason = f"gave no reply in {self._settings.timeout:g} s"
        except openai.APIConnectionError:
            raise JobError(f"Cannot reach {server}. Start it, and run the same command to resume.") from None
        except openai.APIStatusError as error:
            reason = f"answered {error.status_code}: {self._without_key(error.message)[:200]}"
        except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):  # the client validates nothing
            reason = "gave an answer that is no chat completion"
        with self._lock:
            self._failures += 1
            if self._failures >= MOST_FAILURES:
                raise JobError(
                    f"{server} failed {MOST_FAILURES} times in a row, and last {reason}. Run again to resume."
                )
        raise NoReplyError(f"the server {reason}")

    def _without_key(self, text: str) -> str:
        key = _key(str(self._settings.server))
        return text.replace(key, "[key]") if key else text


@contextmanager
def open_chat(workspace: Path, settings: UsesModel) -> Iterator[Chat]:
    try:
        import openai
    except ModuleNotFoundError:
        raise InputError("A language model needs the openai package. Install kgcopy with its extra: [llm].") from None

    client = openai.OpenAI(
        base_url=settings.server,
        api_key=_key(str(settings.server)) or "none",  # a local server needs no key, but the client does
        timeout=settings.timeout,
        max_retries=RETRIES,
        http_client=openai.DefaultHttpxClient(follow_redirects=False),  # products go to the named server alone
    )
    workspace.mkdir(parents=True, exist_ok=True)
    with client, closing(_open_log(workspace / LOG_FILE)) as log:
        chat = Chat(client, log, settings)
        try:
            yield chat
        finally:
            used = "{requests:,} requests, {prompt_tokens:,} prompt and {completion_tokens:,} completion tokens"
            logger.info(
                "%s: %s; %d replies from the cache", settings.model, used.format_map(chat.usage), chat.usage["cached"]
            )


def _open_log(path: Path) -> sqlite3.Connection:
    try:
        log = sqlite3.connect(path, timeout=60, check_same_thread=False)
        log.execute(_SCHEMA)
    except sqlite3.DatabaseError as error:
        raise InputError(f"Cannot open {path}: {error}. It holds only earlier replies, and may be deleted.") from error
    return log


def _key(server: str) -> str | None:
    """OpenAI's own variable goes only to the server that it was set for."""
    home = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com"
    is_home = urlsplit(server)[:2] == urlsplit(home)[:2]
    key = (os.environ.get(KEY_VARIABLE) or (os.environ.get("OPENAI_API_KEY", "") if is_home else "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key has characters that no key has. Set ${KEY_VARIABLE} again.")
    return key or None
