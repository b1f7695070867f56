import shutil

import pytest

from kgcopy import Workspace
from kgcopy.runtime.models import SAMPLE


@pytest.fixture(scope="session")
def with_replies(tmp_path_factory):
    """A workspace with no build, which has learned the sample's chats. Tests must not change it."""
    workspace = Workspace(tmp_path_factory.mktemp("replies") / "我的 客服")
    workspace.train_replies(SAMPLE / "chats.csv", size="tiny", epochs=2)
    return workspace


@pytest.fixture
def shop(with_replies, tmp_path):
    return Workspace(shutil.copytree(with_replies.folder, tmp_path / "shop"))
