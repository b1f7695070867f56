"""Make the reader's weights from titles: python -m benchmarks.train_reader. It takes about two minutes of one core.

A ranker learns from the labelled titles and labels the others. Those give word vectors and rates, with which the
ranker learns again. Held-out titles take no part, and nor do copy, reviews or searches.
"""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import cycle, islice

import numpy as np
import safetensors.numpy
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn import functional

from benchmarks.arguments import data_parser
from benchmarks.reader_labels import Label, compose_labels, load_labels, load_sources, names_it
from knowledge.glossary import glossary_entities
from knowledge.products.model import RATES, SHARPNESS, VECTOR_SCALE, WEIGHTS_FILE, Evidence, TypeModel, candidate_shares
from knowledge.products.names import Names
from knowledge.products.passages import Passages
from knowledge.products.wording import broader_kinds
from knowledge.text.normalizing import normalize

WIDTH, HIDDEN = 32, (96, 32)
LEAST_TITLES = 4  # that a word must occur in to be stored
BAG_WORDS = 32
BATCH = 2000
COMPOSED = 2700
HIDDEN_GOODS = 0.35
FOLDS = 3
KINDS = {kind: code for code, kind in enumerate(broader_kinds())}
Weights = dict[str, np.ndarray]


def main() -> None:
    sources = load_sources(data_parser(__doc__).parse_args().data)
    torch.manual_seed(0)
    real = load_labels(sources, "train")
    labels, names = real + compose_labels(COMPOSED, 0), Names()
    weights = blank_weights(real, names)
    batches = list(unlabelled_batches(sources, names, TypeModel(weights)))
    weights["words"] = frequent_words(batches, names)
    weights["vectors"], weights["rates"] = (np.zeros((len(weights["words"]), n), np.int8) for n in (WIDTH, len(RATES)))
    for epochs in (2, 8):
        weights |= train_ranker([Examples(labels, names, TypeModel(weights))], np.arange(len(labels)), epochs=10)
        weights |= learn_words(TypeModel(weights), batches, names, epochs)
    weights |= train_heads(weights, labels, len(real), names)
    safetensors.numpy.save_file(weights, str(files("knowledge.products") / WEIGHTS_FILE))


def blank_weights(labels: list[Label], names: Names) -> Weights:
    """A character's row in `heads`: whether any goods end in it, its rate, and how many in the glossary do."""
    known = Counter(key[-1] for key, goods in zip(names.keys, names.goods, strict=True) if goods)
    heads = np.zeros((0xA001, 3), np.uint8)
    for head in {*known, *(word[-1] for label in labels for word in label.words)}:
        if "一" <= head <= "鿿":
            heads[ord(head)] = 1, 0, min(255, 50 * np.log1p(known[head]))
    return {
        "heads": heads,
        "words": np.zeros(1, np.uint32),
        "vectors": np.zeros((1, WIDTH), np.int8),
        "rates": np.zeros((1, len(RATES)), np.uint8),
        **layer_weights("bag_kinds", nn.Linear(WIDTH, len(KINDS))),
    }


def unlabelled_batches(sources: dict, names: Names, model: TypeModel) -> Iterator[Evidence]:
    """Labelled titles are left out, so that their words are no better known than a new shop's."""
    held = load_labels(sources, "held")
    unused = {"adgen", *(label.source for label in held)}  # AdvertiseGen's titles are attribute values
    records = [*sources["catalog"].values(), *(row for row in sources["train"].values() if row["source"] not in unused)]
    categories = {normalize(row["title"])[:120]: normalize(row.get("category") or "") for row in records}
    openings = {label.title[:16] for label in [*held, *load_labels(sources, "train")]}
    titles = list({title[:24]: title for title in categories if title[:16] not in openings}.values())
    for first in range(0, len(titles), BATCH):
        some = titles[first : first + BATCH]
        yield Evidence(some, [categories[title] for title in some], names, model)


def counted_spans(evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the words, the candidates and the first two and three words of each title, each with a key."""
    titles, edges = evidence.titles, evidence.titles.word_edges
    is_word = ~titles.is_break[edges[:-1]]
    start, end = [edges[:-1][is_word], evidence.spans.start], [edges[1:][is_word], evidence.spans.end]
    for words in (2, 3):
        first = titles.firsts[:-1]
        last = edges[np.minimum(titles.word_at[first] + words, len(edges) - 1)]
        is_short = (last - first <= 4) & (last < titles.firsts[1:])
        start, end = [*start, first[is_short]], [*end, last[is_short]]
    start, end = np.concatenate(start), np.concatenate(end)
    return start, end, titles.row_at[start] << 32 | titles.hashes(start, end)


def frequent_words(batches: list[Evidence], names: Names) -> np.ndarray:
    hashes = np.concatenate([np.unique(counted_spans(evidence)[2]).astype(np.uint32) for evidence in batches])
    words, counts = np.unique(hashes, return_counts=True)
    glossary = Passages(names.keys, names)
    return np.union1d(words[counts >= LEAST_TITLES], glossary.hashes(glossary.firsts[:-1], glossary.firsts[1:] - 1))


class Examples:
    """Labelled titles as the ranker sees them."""

    def __init__(self, labels: list[Label], names: Names, model: TypeModel) -> None:
        self.model = model
        self.evidence = Evidence([each.title for each in labels], [each.category for each in labels], names, model)
        self.bags = model.bags(self.evidence.titles), model.bags(self.evidence.categories)
        self.features = np.hstack(model.features(self.evidence, *self.bags))
        spans, text = self.evidence.spans, self.evidence.titles.text
        self.texts = [text[start:end] for start, end in zip(spans.start, spans.end, strict=True)]
        cases = [(found, labels[row].words) for found, row in zip(self.texts, spans.row, strict=True)]
        # From the loosest credit to the strictest
        self.credits = np.array(
            [(names_it(found, words), found in words, [found] == words[:1]) for found, words in cases]
        )
        self.is_unwritten = np.array([not each.words for each in labels])


def with_rarer_goods(labels: list[Label], names: Names, weights: Weights) -> Examples:
    """The same titles as a reader would see them that had never met a third of the longer names of goods."""
    random = np.random.default_rng(0)
    longer = {word for label in labels for word in label.words if len(word) > 2}
    hidden = [word for word in sorted(longer) if random.random() < HIDDEN_GOODS]
    spans = Passages(hidden, names)
    is_kept = ~np.isin(weights["words"], spans.hashes(spans.firsts[:-1], spans.firsts[1:] - 1))
    fewer = weights | {name: weights[name][is_kept] for name in ("words", "vectors", "rates")}
    return Examples(labels, Names(without=set(hidden)), TypeModel(fewer))


def train_ranker(views: list[Examples], rows: np.ndarray, epochs: int = 26) -> Weights:
    """Each epoch takes the next of the `views` of the same titles."""
    width = views[0].features.shape[1]
    layers = [nn.Linear(width, HIDDEN[0]), nn.Linear(*HIDDEN), nn.Linear(HIDDEN[1], 1)]
    network = nn.Sequential(layers[0], nn.ReLU(), nn.Dropout(0.3), layers[1], nn.ReLU(), layers[2])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = len(rows) // 64
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=epochs * batches)
    random = np.random.default_rng(0)
    kept = torch.cat([torch.full((width - 2 * WIDTH,), 0.95), torch.full((2 * WIDTH,), 0.5)])
    for examples in islice(cycle(views), epochs):
        features, credits = torch.from_numpy(examples.features), torch.from_numpy(examples.credits)
        title_of = examples.evidence.spans.row
        for batch in np.array_split(random.permutation(rows), batches):
            place = np.full(len(examples.is_unwritten), -1)
            place[batch] = np.arange(len(batch))
            chosen = np.flatnonzero(place[title_of] >= 0)
            title, inputs = torch.from_numpy(place[title_of[chosen]]), features[chosen]
            odds = network(inputs * (torch.rand_like(inputs) < kept) / kept).clamp(-20, 20).exp()
            totals = torch.ones(len(batch), 1).index_add(0, title, odds)
            none = torch.from_numpy(examples.is_unwritten[batch]).float()[:, None].expand(-1, 3)
            right = none.index_add(0, title, odds * credits[chosen])
            losses = -torch.where(right > 0, right / totals, 1).log() @ torch.tensor([1.0, 0.5, 0.25])
            optimizer.zero_grad()
            losses.mean().backward()
            optimizer.step()
            schedule.step()
    return {
        key: value for at, layer in enumerate(layers, 1) for key, value in layer_weights(f"ranker_{at}", layer).items()
    }


def learn_words(model: TypeModel, batches: list[Evidence], names: Names, epochs: int) -> Weights:
    """Label the titles with `model`, and learn from them each word's rates and vector."""
    size = len(model.weights["words"])
    sums, head_sums, lessons = np.zeros((size + 1, len(RATES))), np.zeros((2, len(model.is_head))), []
    for evidence in batches:
        titles, spans = evidence.titles, evidence.spans
        bags = model.bags(titles), model.bags(evidence.categories)
        scores = model.scores(model.features(evidence, *bags))
        shares, _ = candidate_shares(scores, spans.row, len(titles))
        start, end, keys = counted_spans(evidence)
        word, (_, first) = model.rows(titles, start, end), np.unique(keys, return_index=True)
        own = model.rows(titles, spans.start, spans.end)
        _, once = np.unique(np.stack([start, end]), axis=1, return_index=True)
        np.add.at(sums[:, 0], word[first], 1)
        np.add.at(sums[:, 1], own, shares)
        np.add.at(sums[:, 2], word[once], ~titles.is_han[end[once]])
        np.add.at(sums[:, 3], word[once], start[once] == titles.firsts[titles.row_at[start[once]]])
        head = titles.codes[spans.end - 1].clip(max=len(model.is_head) - 1)
        np.add.at(head_sums[0], head[np.unique(spans.end, return_index=True)[1]], 1)
        np.add.at(head_sums[1], head, shares)

        best = model.choose(evidence, *bags, scores).candidate
        sold = np.where(own < 0, bags[0].word[titles.word_at[spans.end - 1]], own)
        kind = np.where((spans.ending_size > 1) | (spans.name >= 0), names.parents[spans.ending], -1)
        kind[shares < 0.25] = -1
        words = np.hstack(
            [
                padded(titles, bags[0].word, BAG_WORDS - 3),
                padded(evidence.categories, bags[1].word, 3)[evidence.category],
            ]
        )
        lessons.append((words, np.append(sold, -1)[best], np.append(kind, -1)[best]))

    seen = sums[:size, :1]
    rates = np.hstack([np.log1p(seen) / 10, sums[:size, 1:] / (seen + 2)])
    heads = model.weights["heads"].copy()
    heads[:, 1] = 255 * (head_sums[1] / (head_sums[0] + 2)).clip(0, 1)
    lessons += 3 * [glossary_lessons(model, names)]
    vectors = train_vectors(*(np.concatenate(part) for part in zip(*lessons, strict=True)), size, epochs)
    return {"rates": (255 * rates.clip(0, 1)).astype(np.uint8), "heads": heads, **vectors}


def glossary_lessons(model: TypeModel, names: Names) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's name with its description, and each kind's own name, stand in for trades that the titles lack."""
    entries = [(each.name, each.description, each.parent) for each in glossary_entities("product").values()]
    entries += [(name, "", kind) for name, _, kind in entries] + 10 * [(kind, "", kind) for kind in KINDS]
    texts = [normalize(f"{name} {description}") for name, description, _ in entries]
    passages = Passages(texts, names)
    words = padded(passages, model.word_rows(passages), BAG_WORDS)
    return words, words[:, 0], np.array([KINDS.get(kind, -1) for _, _, kind in entries])


def padded(passages: Passages, word: np.ndarray, width: int) -> np.ndarray:
    """Return the first known words of each passage, filled up with -1."""
    row = passages.row_at[passages.word_edges[:-1]][word >= 0]
    place = np.arange(len(row)) - np.searchsorted(row, row)
    words = np.full((len(passages), width), -1)
    words[row[place < width], place[place < width]] = word[word >= 0][place < width]
    return words


def train_vectors(words: np.ndarray, sold: np.ndarray, kinds: np.ndarray, size: int, epochs: int) -> Weights:
    """The sum of some of a title's words predicts its kind, and tells its goods from those of the batch."""
    table, to_kinds = nn.Embedding(size, WIDTH), nn.Linear(WIDTH, len(KINDS))
    nn.init.normal_(table.weight, std=0.02)
    optimizer = torch.optim.AdamW([*table.parameters(), *to_kinds.parameters()], weight_decay=0.05, fused=True)
    batches = len(words) // 768
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.03, total_steps=epochs * batches, pct_start=0.1)
    words, sold, kinds = map(torch.from_numpy, (words, sold, kinds))
    for _ in range(epochs):
        for batch in torch.randperm(len(words)).tensor_split(batches):
            bag, target = words[batch], sold[batch]
            is_kept = (bag >= 0) & (torch.rand(bag.shape) < torch.rand(len(bag), 1) * 0.6 + 0.4)
            is_kept &= (bag != target[:, None]) | (torch.rand(len(bag), 1) < 0.5)
            counts = is_kept.sum(1)
            sums = functional.embedding_bag(bag[is_kept], table.weight, counts.cumsum(0) - counts, mode="sum")
            vectors = sums / counts.clamp(min=1).sqrt()[:, None]
            loss = functional.cross_entropy(to_kinds(vectors), kinds[batch], ignore_index=-1, label_smoothing=0.02)
            goods, place = target[target >= 0].unique(return_inverse=True)
            cosines = functional.normalize(vectors[target >= 0]) @ functional.normalize(table(goods)).T
            optimizer.zero_grad()
            (loss + 0.5 * functional.cross_entropy(SHARPNESS * cosines, place)).backward()
            optimizer.step()
            schedule.step()
    stored = (table.weight.detach() * VECTOR_SCALE).round().clamp(-127, 127).numpy().astype(np.int8)
    return {"vectors": stored, **layer_weights("bag_kinds", to_kinds)}


def train_heads(weights: Weights, labels: list[Label], real: int, names: Names) -> Weights:
    """Train the ranker. The kind and the confidence learn from choices made by rankers that never saw the title."""
    model = TypeModel(weights)
    examples, rows = Examples(labels, names, model), np.arange(len(labels))
    views = [with_rarer_goods(labels, names, weights), examples]
    rankers = [TypeModel(weights | train_ranker(views, rows[rows % FOLDS != fold], epochs=14)) for fold in range(FOLDS)]
    features, outcomes = [], []
    for view in views:  # the glossary knows the labelled goods better than a new shop's, so both set the confidence
        scores = np.choose(view.evidence.spans.row % FOLDS, [ranker.scores([view.features]) for ranker in rankers])
        choices = view.model.choose(view.evidence, *view.bags, scores)
        best = choices.candidate[:real]
        is_right = np.where(best < 0, view.is_unwritten[:real], view.credits[best, 0])
        features.append(choices.confidence_features[:real][best >= 0])
        outcomes.append(is_right[best >= 0])
    fit = LogisticRegression(max_iter=1000).fit(np.concatenate(features), np.concatenate(outcomes))

    to_kind, kinds = (
        nn.Linear(choices.kind_features.shape[-1], 1),
        torch.tensor([KINDS.get(each.kind, -1) for each in labels]),
    )
    optimizer, inputs = (
        torch.optim.LBFGS(to_kind.parameters(), max_iter=60, line_search_fn="strong_wolfe"),
        torch.from_numpy(choices.kind_features),
    )

    def kind_loss() -> torch.Tensor:
        optimizer.zero_grad()
        loss = functional.cross_entropy(to_kind(inputs)[..., 0], kinds, ignore_index=-1)
        loss.backward()
        return loss

    optimizer.step(kind_loss)
    kind_accuracy = (to_kind(inputs)[..., 0].argmax(1) == kinds)[:real][kinds[:real] >= 0].float().mean()
    print(f"Out of fold: {is_right.mean():.3f} of types are right, and {kind_accuracy:.3f} of kinds")
    return {
        **train_ranker(views, rows),
        **layer_weights("kind", to_kind),
        "confidence.weight": fit.coef_.astype(np.float32),
        "confidence.bias": fit.intercept_.astype(np.float32),
    }


def layer_weights(name: str, layer: nn.Linear) -> Weights:
    return {f"{name}.{part}": values.detach().numpy() for part, values in layer.named_parameters()}


if __name__ == "__main__":
    main()
