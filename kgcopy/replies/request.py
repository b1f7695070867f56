"""What callers ask, and get back. Importing it loads nothing heavy."""

from dataclasses import KW_ONLY, dataclass, field

from kgcopy.runtime.models import OWN_FILES
from kgcopy.runtime.options import Exports, Paths, Sharded, Texts, option

MODEL, WRITER = f"{OWN_FILES}replies", f"{OWN_FILES}replies_writer"  # the stages
SET_FILE = "replies.csv"
SUGGESTIONS = 3
MESSAGE_CHARACTERS = 2_000
LEAST_USES = 3  # conversations; a reply that fewer have may be about one buyer


@dataclass(frozen=True)
class SuggestRequest(Exports, Sharded):
    messages: Texts = option((), "from buyers", flag="MESSAGE", local=True)
    input: Paths = option((), "a table of messages, or one a line")
    _: KW_ONLY
    earlier: Texts = option((), "the turns before the message, oldest first", metavar="TURN", repeated=True)
    product: str | None = option(None, "the catalog's id of the product that is asked about", metavar="ID")
    threshold: float | None = option(None, "of the trigger; 0 always suggests", metavar="CHANCE", least=0, most=1)


@dataclass(frozen=True)
class Reply:
    """A member of the response set."""

    reply: str
    intent: str = ""
    tone: str = ""
    when: str = ""  # phrases that call this reply up, whatever the models say
    use: bool = True
    note: str = ""
    count: int = 0  # the conversations that have it
    id: str = ""  # stays the same when the reply is reworded


@dataclass(frozen=True)
class Asked:
    id: str | None
    message: str
    context: str  # the earlier turns and the message, a line each
    product: str | None = None  # its id in the catalog


@dataclass(frozen=True)
class Suggested:
    """Up to three replies to a message, best first, or the reason that there are none."""

    id: str | None
    message: str
    replies: list[str] = field(default_factory=list)
    intents: list[str] = field(default_factory=list)
    tones: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # from 0 to 1
    trigger: float = 0.0  # the chance that the agent would send a reply from the set
    reason: str | None = None
    needs_person: bool = False  # it is about safety, health, authenticity or law, or is a complaint
    topic: str | None = None  # one of those five, or else an everyday intent
