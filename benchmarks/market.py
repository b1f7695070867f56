"""CPU seconds for the steps of an operator's week on 30 approved tags, and for tagging the whole catalog."""

import time
from collections.abc import Callable

from benchmarks.arguments import parser, scratch_copy


def main() -> None:
    workspace = scratch_copy(parser(__doc__).parse_args().workspace, "market")
    tag = workspace.approve(top=30)[0].tag or ""
    first = workspace.recall(tag).ids[0]
    tagged = "select count(*) as pairs, count(distinct tag) as tags, count(distinct id) as products from product_tags"
    steps: dict[str, Callable[[], object]] = {
        "publish": workspace.publish,
        "preview a product's ban, with offers": lambda: workspace.preview("ban", products=first, tag=tag),
        "preview a word's ban on every shelf": lambda: workspace.preview("ban", words="儿童"),
        "that ban, and the review after it": lambda: (workspace.ban(words="儿童"), workspace.review()),
        "what a storefront gets": workspace.published,
        "tag every product": lambda: workspace.sql(tagged),
        "the same after another decision": lambda: (workspace.unlike(tag, first), workspace.sql(tagged)),
    }
    for name, step in steps.items():
        started = time.process_time()
        step()
        print(f"{name}: {time.process_time() - started:.2f} s", flush=True)
    print(
        workspace.sql(tagged).to_pylist(),
        workspace.sql("select count(*) as unreached from unreached_products").to_pylist(),
    )


if __name__ == "__main__":
    main()
