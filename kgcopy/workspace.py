"""The Python API. The command line and the server do everything through it."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from kgcopy.ads.service import Ads
from kgcopy.checking.service import Checking
from kgcopy.copywriting.language_model.service import Describing
from kgcopy.copywriting.service import Copywriting
from kgcopy.evaluation.service import Evaluating
from kgcopy.inspecting.service import Inspecting
from kgcopy.market.curating import Curating
from kgcopy.market.publishing import Market
from kgcopy.market.service import Shelves
from kgcopy.pipeline.service import Jobs, add_stages, migrate
from kgcopy.rankings.service import Rankings
from kgcopy.replies.service import Replies
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.snapshot import Current
from kgcopy.summaries.service import Summaries
from kgcopy.tables.service import Tables

if TYPE_CHECKING:
    from recall.curation.decision_file import DecisionFile

P = ParamSpec("P")
T = TypeVar("T")


def _verb(method: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate["Workspace", P], T]:
    """Offer a feature's method, with its signature and its docstring, as the workspace's own."""
    feature = method.__qualname__.partition(".")[0]

    @wraps(method)
    def verb(workspace: "Workspace", /, *arguments: P.args, **named: P.kwargs) -> T:
        return method(workspace._features[feature], *arguments, **named)

    return verb


class Workspace:
    """A folder of snapshots. Every call sees the snapshot that is current when it starts."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        # Features do not import each other. What one needs of another, it is given here.
        self._open = workspace = OpenWorkspace(folder, migrate)
        self._shelves = shelves = Shelves(workspace)
        tables, ads = Tables(workspace), Ads(workspace, add_stages)
        copywriting = Copywriting(workspace, tables.stale_copies)
        rankings = Rankings(shelves, copywriting.highlights)
        features = (
            *(shelves, tables, ads, copywriting, rankings),
            Jobs(workspace, ads.train_ads),
            Curating(shelves, rankings.made_titles),
            Market(shelves, copywriting.highlights),
            Evaluating(workspace, copywriting.write, copywriting.controls, lambda: shelves.view().curator),
            Inspecting(workspace),
            Checking(workspace),
            Describing(workspace, shelves.decided_tags),
            Summaries(workspace, add_stages),
            Replies(workspace, add_stages),
        )
        self._features = {type(feature).__name__: feature for feature in features}

    @property
    def folder(self) -> Path:
        return self._open.folder

    @property
    def current(self) -> Current:
        return self._open.current

    @property
    def decision_file(self) -> "DecisionFile":
        return self._shelves.decision_file

    build = _verb(Jobs.build)
    demo = _verb(Jobs.demo)
    refresh = _verb(Jobs.refresh)
    retrain = _verb(Jobs.retrain)
    train = _verb(Jobs.train)
    history = _verb(Jobs.history)
    rollback = _verb(Jobs.rollback)

    tags = _verb(Shelves.tags)
    proposals = _verb(Shelves.proposals)
    themes = _verb(Shelves.themes)
    recall = _verb(Shelves.recall)
    recall_all = _verb(Shelves.recall_all)
    tags_of = _verb(Shelves.tags_of)

    approve = _verb(Curating.approve)
    reject = _verb(Curating.reject)
    rename = _verb(Curating.rename)
    merge = _verb(Curating.merge)
    define = _verb(Curating.define)
    pin = _verb(Curating.pin)
    ban = _verb(Curating.ban)
    like = _verb(Curating.like)
    unlike = _verb(Curating.unlike)
    rule = _verb(Curating.rule)
    campaign = _verb(Curating.campaign)
    dismiss = _verb(Curating.dismiss)
    retype = _verb(Curating.retype)
    preview = _verb(Curating.preview)
    undo = _verb(Curating.undo)
    decisions = _verb(Curating.decisions)
    notices = _verb(Curating.notices)

    review = _verb(Market.review)
    market = _verb(Market.market)
    publish = _verb(Market.publish)
    published = _verb(Market.published)
    campaigns = _verb(Market.campaigns)
    export_market = _verb(Market.export_market)

    rankings = _verb(Rankings.rankings)
    ranking = _verb(Rankings.ranking)
    ranking_titles = _verb(Rankings.ranking_titles)
    left_out = _verb(Rankings.left_out)

    link = _verb(Copywriting.link)
    write = _verb(Copywriting.write)
    write_each = _verb(Copywriting.write_each)
    controls = _verb(Copywriting.controls)
    attention = _verb(Copywriting.attention)

    describe = _verb(Describing.describe)
    inspect = _verb(Inspecting.inspect)
    inspect_each = _verb(Inspecting.inspect_each)

    check = _verb(Checking.check)
    check_each = _verb(Checking.check_each)

    evaluate = _verb(Evaluating.evaluate)

    summarize = _verb(Summaries.summarize)
    summarize_each = _verb(Summaries.summarize_each)
    train_summaries = _verb(Summaries.train_summaries)

    train_ads = _verb(Ads.train_ads)
    train_clicks = _verb(Ads.train_clicks)
    tune = _verb(Ads.tune)
    write_ads = _verb(Ads.write_ads)
    write_ads_each = _verb(Ads.write_ads_each)
    score_ads = _verb(Ads.score_ads)
    demo_ads = _verb(Ads.demo_ads)

    train_replies = _verb(Replies.train_replies)
    demo_replies = _verb(Replies.demo_replies)
    suggest_replies = _verb(Replies.suggest_replies)
    response_set = _verb(Replies.response_set)

    sql = _verb(Tables.sql)
    stream_sql = _verb(Tables.stream_sql)
    write_warehouse = _verb(Tables.write_warehouse)
