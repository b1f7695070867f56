"""Each shop export built alone: the time that it takes, and its first tags with their shelves, to be judged."""

import json
import shutil

from benchmarks.arguments import WORK, data_parser
from benchmarks.build import run
from kgcopy import Workspace

TAGS, PRODUCTS = 30, 10


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("exports", nargs="*", help="names of files in catalog/exports; default: all")
    arguments = options.parse_args()
    folder = arguments.data / "catalog" / "exports"
    for export in [folder / name for name in arguments.exports] or sorted(folder.iterdir()):
        workspace = Workspace(WORK / "exports" / export.name)
        shutil.rmtree(workspace.folder, ignore_errors=True)
        seconds, _ = run(workspace.folder, "--quiet", "build", "--catalog", export)
        tags = [tag.tag for tag in workspace.tags(TAGS)]
        shelves = {tag: [match.title for match in workspace.recall(tag, PRODUCTS)] for tag in tags}
        target = workspace.folder.with_name(f"{export.name}.json")
        target.write_text(json.dumps(shelves, ensure_ascii=False, indent=1), "utf-8")
        print(f"{export.name}: {seconds:.0f} s, {len(workspace.tags())} tags: {' '.join(tags)}\n  shelves in {target}")


if __name__ == "__main__":
    main()
