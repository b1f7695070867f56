"""Word types, taken from linked entities' kinds, against the spans that people marked in JD titles (GAIIC 2022)."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.arguments import parser
from benchmarks.labelled import read_lines
from kgcopy import Workspace
from kgcopy.writer.word_types import word_types
from knowledge.text.normalizing import normalize

GOLD = {
    "1": "brand",
    "4": "product",
    "5": "scene",
    "7": "scene",
    "8": "audience",
    "11": "function",
    "12": "material",
    "14": "style",
}
MERGED = {"benefit": "function"}  # the spans do not tell these apart


def gold_types(row: dict, words: list[str]) -> Iterator[str | None]:
    """Yield the type of the span that holds each word's last character."""
    text = "".join((normalize(character) or " ")[0] for character in row["text"])
    types = {place: GOLD.get(span["type"]) for span in row["spans"] for place in range(span["start"], span["end"])}
    end = 0
    for word in words:
        start = text.find(word, end)
        end = end if start < 0 else start + len(word)
        yield None if start < 0 else types.get(end - 1)


def main() -> None:
    options = parser(__doc__).parse_args()
    rows = read_lines(options.data / "gold" / "ner_jd_gaiic2022.jsonl")
    linked, _ = Workspace(options.workspace).current.read_titles([row["text"] for row in rows])
    gold, typed, right = Counter(), Counter(), Counter()
    for row, words, types in zip(
        rows, linked.words.to_pylist(), word_types(linked.words, linked.links).to_pylist(), strict=True
    ):
        for truth, guess in zip(gold_types(row, words), types, strict=True):
            if truth:
                guess = MERGED.get(guess, guess)
                gold.update([truth, "all"])
                typed.update([guess, "all"] if guess else [])
                right.update([truth, "all"] if guess == truth else [])
    for kind, count in gold.most_common():
        precision, recall = right[kind] / max(typed[kind], 1), right[kind] / count
        print(f"{kind:9}{count:7} words  precision {precision:.1%}  recall {recall:.1%}")


if __name__ == "__main__":
    main()
