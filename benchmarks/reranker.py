"""Fit the reranker's weights to the model-labelled tags and searches, and write them into the package.

Give a workspace built on a large catalog and one built on a small one, so that the weights suit both.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import relevance
from benchmarks.arguments import data_parser
from benchmarks.relevance import Relevance
from kgcopy import Workspace
from kgcopy.runtime.workers import Workers
from recall.search.features import FEATURES, Candidates
from recall.search.query import Query
from recall.search.ranking import Ranker
from recall.search.recaller import Recaller
from recall.search.reranker import WEIGHTS

UNITS, STEPS, TAGS_A_STEP, LEARNING_RATE, DECAY = 24, 1000, 32, 0.02, 5e-3
SHORTENED, USUAL_LIST = 0.75, 9  # the share of tags whose lists of goods are cut to the usual length
HARDEST = 80  # of a tag's misfits are all kept, and half as many drawn at random stand for the rest


class Lesson(NamedTuple):
    features: np.ndarray  # (parts, products, features)
    fits: np.ndarray
    counts: np.ndarray  # how many products each stands for
    weight: float


def _with_short_lists(query: Query) -> Query:
    """The labelled needs are better described than most, and the reranker must not count on that."""
    senses = [
        [replace(it, listed=it.listed[:USUAL_LIST]) if it.need_kind else it for it in sense] for sense in query.senses
    ]
    return replace(query, senses=senses)


def lessons(recaller: Recaller, found: Relevance, weight: float) -> Iterator[Lesson]:
    index, random = recaller.index, np.random.default_rng(0)
    products, ids = Candidates(index, np.arange(len(index))), np.array(index.products["id"].to_pylist())
    hardest = HARDEST // 3 if found.is_search else HARDEST
    for query in found.queries:
        read = recaller.read(query.text)
        ranker = Ranker(index, _with_short_lists(read) if random.random() < SHORTENED else read)
        if ranker.query.excluded:
            continue
        features = np.stack([part.features(products).T for part in ranker.senses[0]])
        counts = ranker.within_price(index.on_sale) & ~np.isin(ids, list(query.arguable))
        fits = np.isin(ids, list(query.fits))
        nearness = features[:, :, [FEATURES.index("title"), FEATURES.index("letter")]].max(axis=(0, 2))
        hard, easy = np.split([row for row in np.argsort(-nearness) if counts[row] and not fits[row]], [hardest])
        drawn = random.permutation(easy)[: hardest // 2]
        rows = np.concatenate([np.flatnonzero(counts & fits), hard, drawn]).astype(int)
        stands_for = np.where(np.isin(rows, drawn), len(easy) / max(len(drawn), 1), 1)
        yield Lesson(features[:, rows], fits[rows], stands_for, weight)


def fit(taught: list[Lesson]) -> dict[str, list]:
    """A product's chance is the product of its parts'. The loss adds a softmax over each tag's to the cross-entropy."""
    import torch

    torch.manual_seed(0)
    random = np.random.default_rng(0)
    seen = np.concatenate([lesson.features.reshape(-1, len(FEATURES)) for lesson in taught[::3]])
    mean, spread = torch.tensor(seen.mean(axis=0)), torch.tensor(seen.std(axis=0)).clamp(min=0.2)
    layers = [torch.nn.Linear(*shape) for shape in ((len(FEATURES), UNITS), (UNITS, 1), (len(FEATURES), 1))]
    first, second, direct = layers
    torch.nn.init.zeros_(direct.weight)
    optimizer = torch.optim.Adam([each for layer in layers for each in layer.parameters()], LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, STEPS)

    def loss_of(lesson: Lesson) -> torch.Tensor:
        features = (torch.from_numpy(lesson.features) - mean) / spread
        fits, counts = torch.from_numpy(lesson.fits), torch.from_numpy(lesson.counts).float()
        odds = (second(first(features).relu()) + direct(features))[..., 0]
        yes = torch.nn.functional.logsigmoid(odds).sum(dim=0).clamp(max=-1e-5)
        no = torch.log(-torch.expm1(yes))
        pointwise = -(torch.where(fits, yes, no) * counts).sum() / (fits.sum() + 3).sqrt()
        rivals = torch.logsumexp((yes - no + counts.log())[~fits], dim=0)
        listwise = torch.nn.functional.softplus(rivals - (yes - no)[fits]).sum() / fits.sum().clamp(min=1)
        return lesson.weight * (pointwise + listwise)

    for _ in range(STEPS):
        loss = sum(loss_of(taught[at]) for at in random.integers(len(taught), size=TAGS_A_STEP)) / TAGS_A_STEP
        optimizer.zero_grad()
        (loss + DECAY * sum(layer.weight.square().sum() for layer in layers)).backward()
        optimizer.step()
        schedule.step()
    inner, outer = first.weight / spread, direct.weight[0] / spread  # so that features need no scaling
    weights = {"first": inner, "bias": first.bias - inner @ mean, "second": second.weight[0], "direct": outer}
    weights["offset"] = (second.bias + direct.bias)[0] - outer @ mean
    return {name: values.detach().double().round(decimals=4).tolist() for name, values in weights.items()}


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("workspaces", type=Path, nargs="+")
    arguments = options.parse_args()
    tags, searches = relevance.validation(arguments.data)
    # The validation tags mark no product as arguable, and each search has but one that is labelled.
    mixed, campaigns = relevance.mixed(arguments.data), relevance.campaigns(arguments.data, "dev")
    sets = [(mixed, 1), (relevance.compounds(mixed, 250), 0.7), (campaigns, 1), (tags, 0.8), (searches, 0.2)]
    taught = []
    for folder in arguments.workspaces:
        for found, weight in sets:
            with found.indexed(Workspace(folder)) as recaller:
                taught += lessons(recaller, found, weight)
    with Workers() as workers:  # torch and FAISS stay apart
        weights = workers.submit(fit, taught).result()
    Path(str(files("recall.search") / WEIGHTS)).write_text(json.dumps(weights) + "\n")


if __name__ == "__main__":
    main()
