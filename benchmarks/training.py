"""The time to a validation loss: the writer beside a plain nn.Transformer with AdamW and a full softmax."""

import tempfile
import time
from pathlib import Path

from tabulate import tabulate

from benchmarks.arguments import parser
from benchmarks.plain_transformer import train_plainly
from kgcopy import Workspace, WriterConfig
from kgcopy.writer.config import DEVICES
from kgcopy.writer.hardware import pick_device
from kgcopy.writer.model.storage import WRITER_FILE, load_tensors, load_writer
from kgcopy.writer.training.corpus import encode_pairs
from kgcopy.writer.training.holdout import split_by_title
from kgcopy.writer.training.training import train_writer
from knowledge.vectors.word_vectors import WordVectors
from warehouse.store.stages import load_table


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--epochs", type=int, default=1)
    options.add_argument("--plain-epochs", type=float, default=2.5)
    options.add_argument("--plain-rate", type=float, default=4e-3, help="the best of 2e-3, 4e-3 and 8e-3")
    options.add_argument("--size", default="base")
    options.add_argument("--device", choices=DEVICES, default="auto")
    arguments = options.parse_args()
    stages, device = Workspace(arguments.workspace).current.stages, pick_device(arguments.device)
    pairs, vectors = load_table(stages["writer"], "pairs"), WordVectors.load(stages["word_vectors"] / "words")

    with tempfile.TemporaryDirectory() as name:
        folder, started = Path(name), time.perf_counter()
        train_writer(
            pairs, vectors, folder, WriterConfig(size=arguments.size, epochs=arguments.epochs, device=device.type)
        )
        seconds, blueprint = time.perf_counter() - started, load_writer(folder)[0]
        rows = [("kgcopy", arguments.epochs, min(load_tensors(folder / WRITER_FILE)[1]["validation_losses"]), seconds)]

    started = time.perf_counter()
    training, validation = (encode_pairs(part, blueprint) for part in split_by_title(pairs))
    loss = train_plainly(blueprint, training, validation, arguments.plain_epochs, arguments.plain_rate, device)
    rows.append(("nn.Transformer", arguments.plain_epochs, loss, time.perf_counter() - started))
    print(tabulate(rows, ["trainer", "epochs", "validation loss", "seconds"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
