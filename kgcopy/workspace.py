"""The Python API. The command line and the server do everything through it."""

from kgcopy.ads.service import Ads
from kgcopy.copywriting.service import Writing
from kgcopy.evaluation.service import Training
from kgcopy.market.service import Market
from kgcopy.pipeline.service import Jobs
from kgcopy.rankings.service import Rankings
from kgcopy.replies.service import Replies
from kgcopy.summaries.service import Summaries
from kgcopy.tables.service import Tables


class Workspace(Ads, Rankings, Replies, Summaries, Jobs, Market, Tables, Training, Writing):
    """A folder of snapshots. Every call sees the snapshot that is current when it starts."""
