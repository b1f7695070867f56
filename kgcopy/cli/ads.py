"""The commands for ads."""

from argparse import Namespace
from collections import Counter

from kgcopy.ads.request import PRETRAINED_HELP, AdRequest, ScoreRequest, TuneRequest
from kgcopy.cli.arguments import (
    Commands,
    add_files,
    add_options,
    add_read_options,
    add_training_options,
    check_typed,
    given,
    read_options,
    training_options,
)
from kgcopy.cli.output import note, show
from kgcopy.workspace import Workspace
from warehouse.errors import InputError

AD_COLUMNS = ("ad_title", "ad_body", "predicted_ctr", "reason")


def add_commands(commands: Commands) -> None:
    ads = commands.group("ads", "write ads for landing pages, and tune writers toward predicted clicks")
    ads.add("demo", "train, tune and write on the sample, whose clicks are simulated", _demo)

    train = ads.add("train", "train a writer of ad titles and bodies", _train)
    train.set_defaults(job="ads train")
    add_files(train, "--pairs", "pages (title, details) with ads (short_title, copy); default: the workspace's pairs")
    train.add_argument("--name", help="for --writer; default: ads, or pretrained")
    train.add_argument("--pretrained", metavar="MODEL", help=PRETRAINED_HELP)
    add_training_options(train)
    add_read_options(train)

    write = ads.add("write", "write an ad's title and body for each page", _write)
    add_options(write, AdRequest)

    clicks = ads.add("clicks", "train the click model on impressions and clicks", _clicks)
    clicks.set_defaults(job="ads clicks")
    clicks.add_argument("files", nargs="+", metavar="FILE", help="headline, impressions, clicks; test, body, image")
    add_read_options(clicks)

    score = ads.add("score", "rank your own texts by predicted clicks", _score)
    add_options(score, ScoreRequest)

    tune = ads.add("tune", "tune a writer toward the click model", _tune)
    tune.set_defaults(job="ads tune")
    add_options(tune, TuneRequest)


def _demo(workspace: Workspace, arguments: Namespace) -> None:
    rows = ({"writer": writer, **vars(ad)} for writer, ad in workspace.demo_ads())
    show(arguments, rows, ["writer", *AD_COLUMNS])
    note("The sample is model-written and its clicks are simulated: the predictions say nothing of real shoppers.")


def _train(workspace: Workspace, arguments: Namespace) -> None:
    options, settings = read_options(arguments), training_options(arguments)
    report = workspace.train_ads(
        arguments.pairs, arguments.name, pretrained=arguments.pretrained, options=options, **settings
    )
    show(arguments, [report], ["writer", "titles", "bodies", "snapshot", "seconds"])
    note(f"Use it with `kgcopy ads write --writer {report['writer']}`.")


def _write(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.titles or arguments.input or arguments.ids):
        raise InputError("There is no page to write for. Give a title, --input FILE or --id ID.")
    check_typed(arguments.titles)
    ads = workspace.write_ads_each(**given(arguments, AdRequest))
    if arguments.out and not arguments.json:
        whole = Counter(ad.reason is None for ad in ads)
        note(f"Wrote {whole[True]:,} whole ads to {arguments.out}, and {whole[False]:,} rows with a part missing.")
    else:
        show(arguments, ads, ["id"] * (not arguments.titles) + ["title", *AD_COLUMNS])


def _clicks(workspace: Workspace, arguments: Namespace) -> None:
    report = workspace.train_clicks(arguments.files, options=read_options(arguments))
    show(arguments, [report], ["ads", "tests", "rejected", "accuracy", "snapshot", "seconds"])
    note("The accuracy is the share of pairs of unseen ads that it ranks as their clicks did. Chance is 0.5.")


def _score(workspace: Workspace, arguments: Namespace) -> None:
    if not (arguments.texts or arguments.input):
        raise InputError("There is nothing to score. Give texts or --input FILE.")
    check_typed(arguments.texts)
    scored = workspace.score_ads(**given(arguments, ScoreRequest))
    if arguments.out and not arguments.json:
        note(f"Wrote {len(scored):,} rows to {arguments.out}.")
    else:
        rows = scored if arguments.json else sorted(scored, key=lambda row: row.rank or len(scored))
        show(
            arguments, rows, ["id"] * any(row.id for row in rows) + ["rank", "predicted_lift", "predicted_ctr", "text"]
        )


def _tune(workspace: Workspace, arguments: Namespace) -> None:
    report = workspace.tune(**given(arguments, TuneRequest))
    show(arguments, [report], ["writer", "predicted_gain", "faults_before", "faults_after", "snapshot", "seconds"])
    note(f"Use it with --writer {report['writer']}. The gain is the click model's own guess: test it on real traffic.")
