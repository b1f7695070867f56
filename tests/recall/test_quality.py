"""Floors for ranking and shelves: a change that ruins them fails here. The labels are model-labelled."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from recall.search.ranking import Ranker

LABELLED = 300  # the sample's first products
with Path(__file__).with_name("sample_labels.tsv").open(encoding="utf-8") as file:
    LABELS = {
        row["tag"]: [{f"P{number:0>4}" for number in row[name].split()} for name in ("fits", "arguable")]
        for row in csv.DictReader(file, delimiter="\t")
    }


def hits(shelf):
    fits, arguable = LABELS[shelf.tag]
    return [id in fits for id in shelf.ids if int(id[1:]) <= LABELLED and id not in arguable]


def test_the_ranking_puts_what_fits_first(tuned):
    gains, ndcgs = 1 / np.log2(np.arange(10) + 2), []
    for shelf in tuned.recall_all([tag for tag, (fits, _) in LABELS.items() if fits], 300, raw=True):
        first = hits(shelf)[:10]
        ndcgs.append(gains[: len(first)] @ first / gains[: len(LABELS[shelf.tag][0])].sum())
    assert np.mean(ndcgs) > 0.85


def test_shelves_hold_what_fits_and_little_else(tuned):
    shown = [hit for shelf in tuned.recall_all(list(LABELS), 1000) for hit in hits(shelf)]
    assert np.mean(shown) > 0.8
    assert sum(shown) / sum(len(fits) for fits, _ in LABELS.values()) > 0.45


def test_a_tag_that_nothing_fits_has_an_empty_shelf(tuned):
    shelves = tuned.recall_all([tag for tag, (fits, _) in LABELS.items() if not fits])
    assert sum(map(bool, shelves)) <= 1


@pytest.mark.parametrize("tag", ["寒冬", "铲屎官", "送女友", "靴子"])
def test_a_shorter_shelf_is_the_start_of_a_longer_one(tuned, tag):
    longest = tuned.recall(tag, 1000).ids
    for top in (1, 10, 20, 49, 50, 51, 120):
        assert tuned.recall(tag, top).ids == longest[:top]


def test_one_type_does_not_open_the_shelf_of_a_need(tuned):
    for shelf in tuned.recall_all(["省时", "寒冬", "铲屎官"], 5):
        assert len({match.product_type for match in shelf}) >= 3


def test_a_judgement_moves_the_products_like_the_one_judged(tuned):
    recaller = tuned.current.recaller
    coffee, other_coffee, lipstick = map(recaller.index.row_of, ("P0061", "P0177", "P0126"))
    query, rows, judged = recaller.read("早餐"), np.array([other_coffee, lipstick, coffee]), [recaller.example(coffee)]
    plain, liked, unliked = (
        Ranker(recaller.index, replace(query, **change)).score(rows)
        for change in ({}, {"liked": judged}, {"unliked": judged})
    )
    assert liked[0] > 3 * plain[0]
    assert liked[2] > 0.5 > unliked[2]
    assert unliked[0] < max(plain[0], 0.01)
    assert liked[1] == pytest.approx(plain[1], abs=0.01)
