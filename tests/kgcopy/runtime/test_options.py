"""An option that is declared once reaches Python, the command line and HTTP."""

import inspect
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

import pytest
from pydantic import ValidationError

from kgcopy import InputError, Workspace
from kgcopy.cli.arguments import add_options, given
from kgcopy.runtime.options import Paths, Request, Texts, option
from kgcopy.web.limits import fields_of


@dataclass(frozen=True)
class Wrapping(Request):
    gifts: Texts = option((), "what to wrap", flag="GIFT")
    input: Paths = option((), "a file of gifts")
    layers: int = option(1, "of paper", least=1, most=3)
    colour: str | None = option(None, "of the paper", choices=("red", "gold"))
    is_urgent: bool = option(False, "before all others", flag="--urgent", local=True)


def test_the_three_interfaces_make_the_same_request():
    parser = ArgumentParser()
    add_options(parser, Wrapping)
    typed = given(parser.parse_args(["茶", "--layers", "2", "--colour", "red"]), Wrapping)
    posted = fields_of(Wrapping)(gifts=["茶"], layers=2, colour="red")
    assert Wrapping(**typed) == Wrapping(**dict(posted)) == Wrapping("茶", layers=2, colour="red")
    assert Wrapping(**given(parser.parse_args(["--input", "a", "--urgent"]), Wrapping)).input == [Path("a")]


@pytest.mark.parametrize("bad", [{"layers": 4}, {"layers": 1.5}, {"layers": "2"}, {"colour": "blue"}, {"gifts": [3]}])
def test_a_bad_value_is_named(bad):
    with pytest.raises(InputError, match=str(*bad.values()).strip("[]")):
        Wrapping(**bad)


@pytest.mark.parametrize("bad", [{"input": ["orders.csv"]}, {"is_urgent": True}, {"layers": 4}])
def test_http_takes_no_file_no_local_option_and_no_value_out_of_range(bad):
    with pytest.raises(ValidationError):
        fields_of(Wrapping)(**bad)


def test_a_verb_shows_its_requests_fields_as_its_own_arguments():
    parameters = inspect.signature(Workspace("unused").write).parameters
    assert list(parameters)[:2] == ["titles", "input"] and parameters["n"].default == 1
