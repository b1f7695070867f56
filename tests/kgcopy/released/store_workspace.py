"""Store the smallest whole workspace of a release, with that release first on PYTHONPATH:

    python store_workspace.py format_N.tar.xz

The archive has `answers.json` inside: what that release said of its own workspace.
"""

import contextlib
import csv
import json
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

import knowledge.glossary
from kgcopy import BuildConfig, Workspace, WriterConfig

SAMPLE = Path(sys.modules["kgcopy"].__file__).with_name("sample")
QUERIES = {
    "products": "select id, title, price, sales, category, brand from products order by id",
    "pairs": "select id, title, copy from pairs order by id",
    "entities": "select name, description from entities where not builtin order by name",
    "runs": "select run_id, kind, copies from runs order by run_id",
    "copies": "select run_id, copy_id, title, copy from copies order by run_id, copy_id",
    "decisions": "select number, action, tag, product, word, undone from decisions order by number",
}


def part_of(name, folder, rows):
    lines = (SAMPLE / name).read_text("utf-8").splitlines()
    header = [] if name.endswith(".jsonl") else [lines.pop(0)]
    (folder / name).write_text("\n".join(header + lines[rows]), "utf-8")
    return name  # relative, as a workspace records where its rows came from


def shrink_glossary(texts):
    """The glossary's vectors would be most of the archive."""
    whole = knowledge.glossary.load_glossary()
    used = whole.filter(pa.array([name in texts for name in whole["name"].to_pylist()]))
    knowledge.glossary.load_glossary = lambda: used[::4]


def coarsen(path):
    """Keep two bits of each weight's mantissa, so that the archive packs to a third."""
    data = bytearray(path.read_bytes())
    if path.suffix == ".npy":
        weights = np.load(path, "r")
        spans = [(weights.offset, len(data))] if weights.dtype == np.float32 else []
    else:
        start = 8 + int.from_bytes(data[:8], "little")
        tensors = [it for it in json.loads(data[8:start]).values() if it.get("dtype") == "F32"]
        spans = [[start + offset for offset in it["data_offsets"]] for it in tensors]
    for first, last in spans:
        np.frombuffer(data, np.uint32, (last - first) // 4, first)[:] &= 0xFFE00000
    path.write_bytes(data)


def store(folder, scratch):
    pairs, catalog = part_of("pairs.jsonl", scratch, slice(0, None, 9)), part_of("catalog.csv", scratch, slice(150))
    shrink_glossary(Path(pairs).read_text("utf-8") + Path(catalog).read_text("utf-8"))
    workspace, tiny = Workspace(folder), {"size": "tiny", "epochs": 1}
    config = BuildConfig(writer=WriterConfig(**tiny), sample=10, tuning_steps=60, shelved_tags=5)
    workspace.build(pairs, catalog, part_of("knowledge.csv", scratch, slice(None)), config=config)
    workspace.refresh(catalog=part_of("catalog.csv", scratch, slice(160)))
    workspace.train_replies(part_of("chats.csv", scratch, slice(400)), **tiny)
    workspace.train_clicks(part_of("simulated_clicks.csv", scratch, slice(None)))
    workspace.train_ads(part_of("ads.csv", scratch, slice(60)), **tiny)

    with (folder / "replies.csv").open(encoding="utf-8-sig", newline="") as file:
        replies = list(csv.DictReader(file))
    replies[0]["reply"] = "亲，这句是店主改过的话"
    with (folder / "replies.csv").open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, list(replies[0]))
        table.writeheader()
        table.writerows(replies)
    (folder / "forbidden.txt").write_text("爆单\n", "utf-8")

    decide = {"author": "运营"}
    workspace.approve(["露营", "通勤", "送礼"], **decide)
    workspace.reject("送礼", **decide)
    workspace.rename("通勤", "上班路上", **decide)
    workspace.pin("露营", "P0002", 1, **decide)
    workspace.ban(products="P0003", **decide)
    workspace.ban(words="儿童", tag="露营", **decide)
    workspace.define("小户型", ["P0004"], **decide)
    workspace.ban(products="P0005", **decide)
    workspace.undo(**decide)
    written = workspace.write("法式复古碎花雪纺连衣裙女夏收腰显瘦", raw=True)[0]
    workspace.write_warehouse()
    return {name: {"query": query, "rows": workspace.sql(query).to_pylist()} for name, query in QUERIES.items()} | {
        "history": [[snapshot.number, snapshot.job] for snapshot in workspace.history()],
        "replies": [reply.reply for reply in workspace.response_set()],
        "written": vars(written) | {"attention": vars(workspace.attention(written.run_id, 0))},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, tarfile.open(sys.argv[1], "w:xz") as archive:
        root = Path(name)
        with contextlib.chdir(root):
            Path("answers.json").write_text(json.dumps(store(root / "workspace", root), ensure_ascii=False), "utf-8")
        for weights in [*root.glob("workspace/stages/*/*.npy"), *root.glob("workspace/stages/*/*.safetensors")]:
            coarsen(weights)
        for part in ("workspace", "answers.json"):
            archive.add(root / part, part)
