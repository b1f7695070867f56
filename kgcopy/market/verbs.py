"""What an operator may decide: a request for each verb. Its docstring is its help on the command line and over HTTP."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.runtime.options import REQUIRED, Request, Texts, option


@dataclass(frozen=True, kw_only=True)
class Signed(Request):
    author: str | None = option(None, "default: $KGCOPY_AUTHOR, else the login", metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class Scoped(Signed):
    scope: str | None = option(
        None,
        "what the name means; default: the shelf, and a ranking list too if no tag has its title",
        choices=("shelf", "list"),
    )


@dataclass(frozen=True, kw_only=True)
class Filtered(Request):
    min_price: float | None = option(None, "only products that cost at least this", metavar="PRICE", least=0)
    max_price: float | None = option(None, "only products that cost at most this", metavar="PRICE", least=0)
    categories: Texts = option((), "only this category", flag="--category", metavar="CATEGORY", repeated=True)


@dataclass(frozen=True)
class Approve(Scoped):
    """Let tags be published (any phrase is a tag), or show a hidden list again."""

    tags: Texts = option((), "any phrases", flag="TAG")
    _: KW_ONLY
    top: int | None = option(None, "the pending ones among the first N tags that are not rejected", least=1)


@dataclass(frozen=True)
class Reject(Scoped):
    """Keep tags out of the market and the review, or hide a list."""

    tags: Texts = option(REQUIRED, "tags, or titles of lists", flag="TAG")


@dataclass(frozen=True)
class Rename(Scoped):
    """Show a tag or a list under another name. A shelf is still ranked by the old one."""

    tag: str = option(REQUIRED, "its name now", flag="TAG")
    name: str = option(REQUIRED, "its new name", flag="NAME")


@dataclass(frozen=True)
class Merge(Scoped):
    """Make several tags one, with one shelf."""

    tags: Texts = option(REQUIRED, "the tags that give up their names", flag="TAG")
    into: str = option(REQUIRED, "the tag that stays", metavar="TAG")
    _: KW_ONLY
    force: bool = option(False, "even if a name is no tag yet, or the one that stays is rejected")


@dataclass(frozen=True)
class Dismiss(Signed):
    """Turn down proposed merges for good."""

    tags: Texts = option((), "dismiss the proposals about these tags", flag="TAG")
    _: KW_ONLY
    into: str | None = option(None, "only those into this tag", metavar="TAG")
    all: bool = option(False, "every open proposal")


@dataclass(frozen=True)
class Judgement(Signed):
    tag: str = option(REQUIRED, "any phrase", flag="TAG")
    products: Texts = option(REQUIRED, "ids of products", flag="ID")


class Define(Judgement):
    """Say what a tag means by example products, which then rank its shelf in place of its words."""


class Like(Judgement):
    """Mark products as good fits for a tag. Similar products move up too."""


class Unlike(Judgement):
    """Take products off a shelf as poor fits. Similar products move down too."""


@dataclass(frozen=True)
class Pin(Scoped):
    """Hold a product at a position on a shelf or a list."""

    tag: str = option(REQUIRED, "any phrase, or a list's title", flag="TAG")
    product: str = option(REQUIRED, "a product's id", flag="ID")
    position: int = option(1, "counted on the whole shelf, without filters", least=1)


@dataclass(frozen=True, kw_only=True)
class Ban(Scoped):
    """Keep products, with their variants, off one shelf or list, or off all. A ban beats a pin."""

    products: Texts = option((), "ids of products", flag="ID")
    words: Texts = option((), "titles that hold this word", flag="--word", metavar="WORD")
    categories: Texts = option((), "products of this category", flag="--category", metavar="CATEGORY")
    types: Texts = option((), "products of this type, such as 冰箱", flag="--type", metavar="TYPE")
    tag: str | None = option(None, "only on this shelf or list; default: everywhere")
    force: bool = option(False, "even a word or a type that no product has yet")


@dataclass(frozen=True)
class Rule(Filtered, Signed):
    """Save a shelf's price band, categories, quota and order. What is not given stays as it was."""

    tag: str = option(REQUIRED, "any phrase", flag="TAG")
    _: KW_ONLY
    per_type: int | None = option(None, "at most N products of one type", least=1)
    order: str | None = option(None, "fit, sales, price (cheapest first), or a column of yours (highest first)")
    reverse: bool = option(False, "turn the given order round")
    reset: bool = option(False, "drop the saved rule first")


@dataclass(frozen=True)
class Campaign(Signed):
    """Name a set of shelves that is published apart, between two dates. What is not given stays as it was."""

    name: str = option(REQUIRED, "such as 年货节", flag="NAME")
    tags: Texts = option((), "shelves to add; any phrase is a tag", flag="TAG")
    _: KW_ONLY
    without: Texts = option((), "shelves to take out", metavar="TAG")
    starts: str | None = option(None, "its first day, such as 2027-01-20", metavar="DATE")
    ends: str | None = option(None, "its last day", metavar="DATE")
    reset: bool = option(False, "drop its shelves and dates first; with no TAG, this removes the campaign")


@dataclass(frozen=True)
class Retype(Signed):
    """Correct what a product is."""

    product: str = option(REQUIRED, "a product's id", flag="ID")
    type: str = option(REQUIRED, "such as 连衣裙", flag="TYPE")


@dataclass(frozen=True)
class Undo(Signed):
    """Undo your last decision, or anyone's by its number."""

    number: int | None = option(None, "default: your own last that stands", flag="NUMBER", least=1)


VERBS: dict[str, type[Signed]] = {
    verb.__name__.lower(): verb
    for verb in (Approve, Reject, Rename, Merge, Dismiss, Define, Like, Unlike, Pin, Ban, Rule, Campaign, Retype)
}
