"""The commands that add writers and measure them."""

from argparse import Namespace
from dataclasses import fields

from kgcopy.cli.arguments import (
    Commands,
    add_files,
    add_options,
    add_read_options,
    add_training_options,
    assignment,
    given,
    read_options,
    training_options,
)
from kgcopy.cli.output import note, show
from kgcopy.evaluation.request import Check, EvaluateRequest, ShelfScores
from kgcopy.workspace import Workspace
from kgcopy.writer.config import PRESETS

SETTINGS = ("knowledge", "attributes", "vae")


def add_commands(commands: Commands) -> None:
    train = commands.add("train", "train another writer on the workspace's pairs", _train)
    train.set_defaults(job="train")
    train.add_argument("preset", choices=PRESETS)
    train.add_argument("--name", help="for `write --writer`; default: the preset's")
    add_training_options(train)
    train.add_argument("--vae", action="store_true", help="with style: learn a space of styles to sample from")
    train.add_argument("--no-knowledge", dest="knowledge", action="store_false", help="leave out the descriptions")
    train.add_argument("--no-attributes", dest="attributes", action="store_false", help="leave out aspect, user…")
    train.add_argument("--feed-tag2tag", action="store_true", help="let this writer's attention find tags' keywords")
    for flag, metavar, example in (
        ("--aspect-name", "CODE=NAME", "a=外观"),
        ("--user-name", "CODE=NAME", "2=学生"),
        ("--seed-words", "ASPECT=WORDS", "口味=香甜,酥脆"),
    ):
        train.add_argument(
            flag, action="append", default=[], type=assignment, metavar=metavar, help=f"such as {example}"
        )
    add_files(train, "--clicks", "clicks and dwell times by user group, which give pairs their user category")
    add_read_options(train)

    evaluate = commands.add("evaluate", "score a writer's copy, or shelves against your labels", _evaluate)
    add_options(evaluate, EvaluateRequest)


def _train(workspace: Workspace, arguments: Namespace) -> None:
    seed_words: dict[str, list[str]] = {}
    for aspect, words in arguments.seed_words:
        seed_words.setdefault(aspect, []).extend(words.translate(str.maketrans(",，、", "   ")).split())
    report = workspace.train(
        arguments.preset,
        arguments.name,
        clicks=arguments.clicks,
        feed_tag2tag=arguments.feed_tag2tag,
        options=read_options(arguments),
        aspect_names=dict(arguments.aspect_name),
        user_names=dict(arguments.user_name),
        seed_words=seed_words,
        **training_options(arguments),
        **{name: getattr(arguments, name) for name in SETTINGS},
    )
    show(arguments, [report], ["writer", "preset", "snapshot", "seconds"])
    note(f"Use it with `kgcopy {'ads ' * (arguments.preset == 'ads')}write --writer {report['writer']}`.")


def _evaluate(workspace: Workspace, arguments: Namespace) -> None:
    found = workspace.evaluate(**given(arguments, EvaluateRequest))
    if found.shelves:
        show(arguments, found.shelves, [field.name for field in fields(ShelfScores)])
        return
    from kgcopy.writer.scores import Scores

    show(arguments, found.scores, [field.name for field in fields(Scores)])
    if found.checks and not arguments.json:
        print()
    show(arguments, found.checks, [field.name for field in fields(Check)])
