"""The options that name a language model. Importing it loads nothing heavy."""

from dataclasses import KW_ONLY, dataclass
from urllib.parse import urlsplit

from kgcopy.runtime.options import Exports, Request, Target, Texts, option
from warehouse.errors import InputError

KEY_VARIABLE = "KGCOPY_API_KEY"
FORMATS = {"xiaohongshu": "小红书", "livestream": "直播"}


@dataclass(frozen=True, kw_only=True)
class UsesModel(Request):
    """HTTP takes none of these, so a caller cannot have the server send its catalog or its key elsewhere."""

    server: str | None = option(
        None, f"an OpenAI-compatible server's base URL; its key is read from ${KEY_VARIABLE}", metavar="URL", local=True
    )
    model: str | None = option(None, "the language model on that server", metavar="NAME", local=True)
    concurrency: int = option(4, "requests to the server at once", least=1, most=256, local=True)
    max_tokens: int | None = option(None, "the most tokens in one reply; default: the server's", least=1, local=True)
    timeout: float = option(120.0, "seconds to wait for one reply", metavar="SECONDS", least=0.01, local=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.server) != bool(self.model):
            raise InputError("A language model needs both --server URL and --model NAME.")
        if self.server:
            _check_address(self.server)


@dataclass(frozen=True, kw_only=True)
class WritesByModel(UsesModel):
    format: str | None = option(
        None, "a post or a script, which takes a language model", choices=[*FORMATS, *FORMATS.values()], local=True
    )
    pairs_out: Target = option(None, "export the language model's passed copy as pairs to train on", local=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "format", FORMATS.get(self.format or "", self.format))
        if not self.server and (self.format or self.pairs_out):
            flag = "--format" if self.format else "--pairs-out"
            raise InputError(f"{flag} takes a language model. Name one with --server URL and --model NAME.")


@dataclass(frozen=True)
class DescribeRequest(Exports, UsesModel):
    words: Texts = option((), "default: the frequent title words and the typed tags that have no entity", flag="WORD")
    _: KW_ONLY
    top: int = option(200, "how many title words to describe", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.server:
            raise InputError("Describing takes a language model. Name one with --server URL and --model NAME.")


@dataclass(frozen=True)
class Described:
    """A row of a knowledge file, or with `reason` a word that is left out of it."""

    name: str
    titles: int  # how many of the catalog's have the word
    example: str | None
    kind: str | None = None
    description: str | None = None
    parent: str | None = None
    points: str | None = None  # parted by |
    reason: str | None = None


def _check_address(server: str) -> None:
    """The messages do not repeat the address, which may hold a secret."""
    try:
        address = urlsplit(server)
        is_whole = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError("--server is no web address. Give the base URL, such as http://127.0.0.1:8080/v1.")
    if address.username or address.password or address.query:
        raise InputError(f"--server is logged, so it may hold no password or query. Put the key in ${KEY_VARIABLE}.")
