"""Precision, recall and speed of the linker beside two baselines, and the accuracy of product types.

python -m benchmarks.linking [--split tune] [--unlabelled]
"""

import time
from collections import defaultdict
from collections.abc import Callable

import bm25s
import pyarrow as pa
from ahocorasick_rs import AhoCorasick, MatchKind

from benchmarks.arguments import data_parser
from benchmarks.labelled import LABELS, read_lines
from knowledge.dumps import read_knowledge
from knowledge.glossary import load_glossary
from knowledge.linking.linker import Linker
from knowledge.linking.names import entity_keys
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter

Link = tuple[int, str, str]  # title, mention, entity id


class Baselines:
    """Both take the leftmost longest name of two characters or more. They differ in how they pick its entity."""

    def __init__(self, entities: pa.Table, segmenter: Segmenter) -> None:
        entities = entities.filter(entities["description"].is_valid()).sort_by("builtin")
        self.ids, self.segmenter = entities["id"].to_pylist(), segmenter
        self.owners = defaultdict(list)
        for entity, keys in enumerate(entity_keys(entities).to_pylist()):
            for key in keys:
                self.owners[key].append(entity)
        self.keys = [key for key in self.owners if len(key) > 1]
        self.finder = AhoCorasick(self.keys, matchkind=MatchKind.LeftmostLongest)
        self.index = bm25s.BM25()
        self.index.index(segmenter.cut_all(entities["description"].to_pylist()).to_pylist(), show_progress=False)

    def mentions(self, title: str) -> list[str]:
        text = normalize(title)

        def inside_a_run(at: int) -> bool:
            pair = text[max(at - 1, 0) : at + 1]
            return len(pair) == 2 and pair.isascii() and pair.isalnum()

        found = self.finder.find_matches_as_indexes(text)
        return [self.keys[key] for key, start, end in found if not (inside_a_run(start) or inside_a_run(end))]

    def longest_match(self, titles: list[str]) -> set[Link]:
        return {
            (at, key, self.ids[self.owners[key][0]]) for at, title in enumerate(titles) for key in self.mentions(title)
        }

    def bm25(self, titles: list[str]) -> set[Link]:
        links = set()
        for at, title in enumerate(titles):
            if mentions := self.mentions(title):
                scores = self.index.get_scores(self.segmenter.cut(title))
                links |= {(at, key, self.ids[max(self.owners[key], key=scores.item)]) for key in mentions}
        return links


def print_link_scores(systems: dict[str, set[Link]], verdicts: dict[Link, bool]) -> None:
    """Recall is over the mentions to which any system gave a right entity. An unlabelled link counts as wrong."""
    linkable = {link[:2] for link, right in verdicts.items() if right}
    print(f"{len(verdicts)} labelled links, {len(linkable)} mentions with a right entity")
    print("| Method | Links | Unlabelled | Precision | Recall |\n|---|---|---|---|---|")
    for name, links in systems.items():
        right = [link for link in links if verdicts.get(link)]
        precision, recall = len(right) / len(links), len({link[:2] for link in right}) / len(linkable)
        print(f"| {name} | {len(links)} | {len(links - verdicts.keys())} | {precision:.3f} | {recall:.3f} |")


def print_speed(name: str, count: int, job: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name}: {count / wall:,.0f} titles a second ({count / cpu:,.0f} a CPU second)")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--unlabelled", action="store_true", help="only list the links that lack a verdict")
    args = parser.parse_args()

    glossary = load_glossary()
    files = [args.data / "knowledge" / name for name in ("baike_shopping.jsonl", "ownthink_rebuilt.csv")]
    entities = pa.concat_tables([glossary, read_knowledge(files).rows])
    segmenter = Segmenter(glossary["name"].to_pylist())
    linker, baselines = Linker(entities, segmenter), Baselines(entities, segmenter)
    catalog = {row["id"]: row["title"] for row in read_lines(args.data / "catalog" / "products.jsonl")}

    labels = [label for label in read_lines(LABELS / "links.jsonl") if label["split"] == args.split]
    ids = sorted({label["product"] for label in labels})
    titles = [catalog[product] for product in ids]
    verdicts = {(ids.index(label["product"]), label["mention"], label["entity"]): label["right"] for label in labels}
    links = linker.link(segmenter.cut_all(titles)).to_pylist()
    systems = {
        "kgcopy": {(link["row"], link["mention"], link["entity_id"]) for link in links},
        "longest match": baselines.longest_match(titles),
        "BM25 on the title": baselines.bm25(titles),
    }
    if args.unlabelled:
        for at, mention, entity in sorted(set().union(*systems.values()) - verdicts.keys()):
            print(ids[at], mention, entity, titles[at], sep="\t")
        return

    print_link_scores(systems, verdicts)
    everything = list(catalog.values())
    words = segmenter.cut_all(everything)
    print()
    print_speed("Segmenting", len(everything), lambda: segmenter.cut_all(everything))
    print_speed("Linking", len(everything), lambda: Linker(entities, segmenter).link(words))
    print_speed("Longest match", len(everything), lambda: baselines.longest_match(everything))
    print_speed("BM25 on the title", 10_000, lambda: baselines.bm25(everything[:10_000]))


if __name__ == "__main__":
    main()
