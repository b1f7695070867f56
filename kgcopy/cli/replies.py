"""The commands for suggested replies."""

from argparse import Namespace
from collections.abc import Iterator

from kgcopy.cli.arguments import (
    Commands,
    add_files,
    add_options,
    add_read_options,
    add_training_options,
    check_typed,
    given,
    positive,
    read_options,
    training_options,
)
from kgcopy.cli.output import note, show, show_table
from kgcopy.replies.request import LEAST_USES, SET_FILE, Suggested, SuggestRequest
from kgcopy.workspace import Workspace
from warehouse.errors import InputError


def add_commands(commands: Commands) -> None:
    replies = commands.group("replies", "suggest replies to buyers' messages")
    replies.add("demo", "learn from the sample chats, and answer a few messages", _demo)

    train = replies.add("train", "learn the replies that agents send, and when, from chat logs", _train)
    train.set_defaults(job="replies")
    add_files(train, "--chats", "a row for each exchange, or for each turn", required=True)
    train.add_argument(
        "--agent", action="append", default=[], metavar="NAME", help="a speaker on the shop's side; may be repeated"
    )
    train.add_argument(
        "--least", type=positive, default=LEAST_USES, metavar="N", help="conversations that a reply needs (%(default)s)"
    )
    add_training_options(train)
    add_read_options(train)

    suggest = replies.add("suggest", "suggest up to three replies to each message", _suggest)
    add_options(suggest, SuggestRequest)

    replies.add("list", "list the replies in use", _list)


def _demo(workspace: Workspace, arguments: Namespace) -> None:
    _show_suggested(arguments, workspace.demo_replies())
    note(f"Try `kgcopy replies suggest 可以开发票吗`, and edit the replies in {workspace.folder / SET_FILE}.")


def _train(workspace: Workspace, arguments: Namespace) -> None:
    report = workspace.train_replies(
        arguments.chats,
        agents=arguments.agent,
        least=arguments.least,
        options=read_options(arguments),
        **training_options(arguments),
    )
    show(arguments, [report], ["exchanges", "replies", "intents", "coverage", "threshold", "snapshot", "seconds"])
    if report["withheld"]:
        note(f"Frequent replies withheld: {', '.join(f'{n} {reason}' for reason, n in report['withheld'].items())}.")
    note(f"Review the replies in {report['file']}. Edits take effect when you save it.")


def _suggest(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.messages or arguments.input):
        raise InputError("There is nothing to reply to. Give a message, or --input FILE.")
    if arguments.earlier and not arguments.messages:
        raise InputError("--earlier goes with typed messages. In a file, put the earlier turns in a context column.")
    check_typed(arguments.messages, may_name_files=True)
    suggested = workspace.suggest_replies(**given(arguments, SuggestRequest))
    if arguments.out and not arguments.json:
        answered = sum(bool(row.replies) for row in suggested)
        risky = sum(row.needs_person for row in suggested)
        note(f"Wrote {len(suggested):,} messages to {arguments.out}: {answered:,} answered, {risky:,} for a person.")
    else:
        _show_suggested(arguments, suggested)


def _show_suggested(arguments: Namespace, suggested: list[Suggested]) -> None:
    if arguments.json:
        show(arguments, suggested, [])
    else:
        show_table((line for row in suggested for line in _lines(row)), ["message", "reply", "intent", "score"])


def _lines(row: Suggested) -> Iterator[list[object]]:
    notice = f"(needs a person: {row.topic})" if row.needs_person else row.reason and f"(none: {row.reason})"
    if notice:
        yield [row.message, notice, None, None]
    for rank, suggestion in enumerate(zip(row.replies, row.intents, row.scores, strict=True)):
        yield [None if rank or notice else row.message, *suggestion]


def _list(workspace: Workspace, arguments: Namespace) -> None:
    show(arguments, workspace.response_set(), ["intent", "tone", "count", "reply", "when"])
    note(f"Edit them in {workspace.folder / SET_FILE}.")
