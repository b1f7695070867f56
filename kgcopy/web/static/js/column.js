// The left column of tags or lists: a search box that the address holds, arrow keys, and a way past it all.

import { amend, showIn } from "./address.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { form } from "./widgets.js";

/** `open` gets the text when Enter is pressed, and `pane` is what the column leads to. */
export function column({ label, prompt, open, pane }, ...controls) {
  const box = h("input", { name: "find", type: "search", id: "find", maxlength: 200, autocomplete: "off" });
  box.placeholder = box.ariaLabel = prompt;
  const list = h("nav.groups", { "aria-label": label });
  const skip = () => pane.querySelector("button, a, input")?.focus();
  const submit = ({ find }) => find.trim() && open(find.trim());
  const search = form("form.search", submit, box, h("button.primary", t("show")));
  const skipper = h("button.skip", { type: "button", onclick: skip }, t("skip"));
  const element = h("aside.tag-list", { onkeydown: walk }, search, skipper, h("div.order", controls), list);
  // While an input method is composing, the box holds pinyin and the arrows choose among its words.
  const find = (event) => event.isComposing || amend({ find: box.value }, { replace: true });
  for (const typed of ["input", "compositionend"]) box.addEventListener(typed, find);

  function walk(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowRight" && list.contains(event.target)) return skip();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.matches("select")) return;
    const stops = [box, ...list.querySelectorAll("summary, a, button")].filter((stop) => stop.checkVisibility());
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }

  return { element, list, show: (query) => showIn(element, query) };
}
