"""Messages are translated by their wording, so a rewording must not go unnoticed."""

import ast
import re
from importlib.resources import files

import pytest

from kgcopy.web.chinese import in_chinese
from warehouse.resources import shipped_toml

PLACE = re.compile(r"\{\w*\}|…|%[sd]")
ASSEMBLED = {"no title", "no copy", "no text", "no id", "There is no template field {}. …"}  # from parts


def texts(package):
    for path in files(package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
    yield from (path.read_text("utf-8") for path in files(package).rglob("wording.toml"))


def test_the_server_still_says_everything_that_it_translates():
    said = "\n".join(text for it in ("kgcopy", "recall", "tagging", "knowledge", "warehouse") for text in texts(it))
    messages = shipped_toml("kgcopy.web", "chinese.toml")["messages"].keys() - ASSEMBLED
    assert [it for it in messages if not all(piece.strip(" ,.") in said for piece in PLACE.split(it))] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("--style 真丝: the record does not support it", "商品信息不支持风格词「真丝」，请去掉或换一个。"),
        ("a.csv has no title column. Its columns are {0}.", "a.csv 里没有找到标题列，请在列的上方选择。"),
        (
            "There is no template field 'x'. Choose from copy.",
            "模板里不能用 {x}。可用的是 {copy}、{title} 和 {brand}。",
        ),
        ("Something new.", None),
    ],
)
def test_values_are_carried_over(english, chinese):
    assert in_chinese(english) == chinese


def test_the_page_has_a_string_for_each_key_that_it_names():
    scripts = {path.name: path.read_text("utf-8") for path in (files("kgcopy.web") / "static/js").iterdir()}
    keys = set(re.findall(r'^  "?([\w.]+)"?: \[', scripts.pop("strings.js"), re.M))
    named = set(re.findall(r'\b(?:t\(|action\("[\w.]+", )"([\w.]+)"', "".join(scripts.values())))
    assert len(named) > 100 and named - keys == set()
