"""What is asked of the ads' verbs, and what they give back."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.ads.config import TuningConfig
from kgcopy.runtime.options import Exports, Paths, ReadsFiles, Request, Sharded, Texts, option
from kgcopy.writer.config import OnDevice
from warehouse.errors import InputError

PRETRAINED_HELP = "start from a sequence-to-sequence model: hub id or folder"


@dataclass(frozen=True, kw_only=True)
class AdControls(Request):
    writer: str | None = option(None, "a trained writer; default: compose from the page's facts", metavar="NAME")
    n: int = option(1, "how many alternatives to write", least=1, most=10)
    raw: bool = option(False, "the bare network, with no guard: not for publishing")
    title_limit: int | None = option(None, "in units, two for a Chinese character; 30 if composed", least=4, most=1_000)
    body_limit: int | None = option(None, "in the same units; 90 if composed", least=4, most=1_000)


@dataclass(frozen=True)
class AdRequest(Exports, Sharded, OnDevice, AdControls):
    titles: Texts = option((), "a page's title", flag="TITLE")
    input: Paths = option((), "pages: a title, and the body as details")
    _: KW_ONLY
    body: str | None = option(None, "the text of that page", metavar="TEXT")
    ids: Texts = option((), "products of the workspace's catalog", flag="--id", metavar="ID")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.body is not None and len(self.titles) != 1:
            raise InputError(f"A body belongs to one title, not {len(self.titles)}. Put several pages in a file.")


@dataclass(frozen=True)
class ScoreRequest(Exports):
    texts: Texts = option((), "your own headlines", flag="TEXT")
    input: Paths = option((), "a headline a row, perhaps with a body")


@dataclass(frozen=True)
class TuneRequest(ReadsFiles, TuningConfig):
    writer: str | None = option(None, "any writer; default: ads", metavar="NAME")
    name: str | None = option(None, "of the tuned writer; default: the writer's, with -tuned")
    _: KW_ONLY
    pretrained: str | None = option(None, PRETRAINED_HELP, metavar="MODEL")
    pairs: Paths = option((), "for --pretrained to learn first; default: those of the writer ads, or the workspace's")


@dataclass(frozen=True)
class Ad:
    id: str | None
    title: str  # the page's
    ad_title: str | None
    ad_body: str | None
    predicted_ctr: float | None  # null without a click model
    reason: str | None  # why a part is missing
    run_id: str
    machine_written: bool = True


@dataclass(frozen=True)
class Scored:
    id: str | None
    text: str
    rank: int | None = None  # this and the rest are null for a row with no headline
    predicted_lift: float | None = None  # over the average text that the click model saw: 1.1 is a tenth more clicks
    predicted_ctr: float | None = None
