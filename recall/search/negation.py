"""Tags that rule something out. The vectors know no negation, so 不加绒 lies right beside 加绒."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from recall.index.arrays import Mask
from recall.index.grams import gram_code
from recall.search.ranking import Ranker

NEGATION = "不含|不带|不要|没有|[不无非]"
SAMPLE = 60  # of the best products
MISLED = 0.15  # the share of them that offer what the tag rules out

_NEGATED = re.compile(f"(?!非常|[不无]添加|不[显起会易怕用同])(?:{NEGATION})(.*)")  # 不显胖 is no denial of 显


def heeding_negation(ranker: Ranker, allowed: Mask) -> Mask:
    """Where the best products offer what the tag rules out, allow only those whose titles rule it out too.

    No title offers 累脚, so 不累脚 goes by its meaning. So does a mined tag, which was learned as a whole.
    """
    if ranker.query.is_mined:
        return allowed
    titles = ranker.index.products["title"]
    for unwanted in _ruled_out(ranker.query.words):
        denial = rf"(?:{NEGATION}|[免零防抗]|(?:^|\D)0)(?:添?加)?{re.escape(unwanted)}"
        best = titles.take(ranker.rank(SAMPLE, allowed).rows).to_pylist()
        if sum(unwanted in title and not re.search(denial, title) for title in best) > MISLED * len(best):
            rows = ranker.index.title_grams.holders(gram_code(unwanted[0]))
            denying = np.zeros(len(allowed), bool)
            denying[rows] = pc.match_substring_regex(titles.take(rows), denial).to_numpy()
            allowed = allowed & denying
    return allowed


def _ruled_out(words: Sequence[str]) -> list[str]:
    """Return the word after each negation, which the segmenter may or may not have joined to it."""
    pairs = zip(words, [*words[1:], ""], strict=False)
    matches = (_NEGATED.fullmatch(word + after if re.fullmatch(NEGATION, word) else word) for word, after in pairs)
    return [match[1] for match in matches if match and not match[1].isascii()]
