"""What is asked of ranking lists. Lengths are in products."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.market.request import FileOptions
from kgcopy.runtime.options import Target, Texts, option

LIST_LENGTH = 10
STORED_LENGTH = 20  # in SQL
SHORTEST_LIST = 5
LONGEST_LIST = 100  # so many are kept of each sub-market, to move up after bans
BEST_SELLERS = 100  # the operator is told which of so many are on no list


@dataclass(frozen=True)
class RankingsRequest(FileOptions):
    words: Texts = option((), "only the lists whose titles have all of these", flag="WORD")
    top: int = option(LIST_LENGTH, "products a list", least=1, most=LONGEST_LIST)
    _: KW_ONLY
    lists: int | None = option(50, "the first N lists", least=1)
    least: int = option(SHORTEST_LIST, "no list that fewer products fit", least=2, most=LONGEST_LIST, local=True)
    with_copy: bool = option(False, "put a machine-written highlight beside each product", local=True)
    out: Target = option(None, "write .xlsx, .csv, .json or .html", local=True)
