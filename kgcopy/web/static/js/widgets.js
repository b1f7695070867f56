// The small parts that every view shares, and the loading, empty and error states.

import { withQuery } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./language.js";

const TOAST_MS = 10_000;
const wanted = new WeakMap(); // by container: what it is to load next

export const badge = (kind, text = t(kind)) => h("span.badge", { "data-kind": kind }, text);
export const empty = (headline, advice) => h("div.state", h("strong", headline), advice && h("p", advice));
export const field = (label, control) => h("label.field", h("span", label), control);
export const card = (title, ...children) => h("section.card", h("h2", title), children);
export const option = (value, label = value) => h("option", { value }, label);
export const shelfAddress = (tag) => withQuery("#shelves", { tag });
export const tagLink = (tag) => h("a.tag", { href: shelfAddress(tag), lang: "zh" }, tag);

/** A button that says what it acts on, for screen readers and for `fill`. */
export function action(selector, label, subject, onclick) {
  const name = `${t(label)} ${subject}`;
  return h(selector, { type: "button", "aria-label": name, "data-key": name, onclick }, t(label));
}

/**
 * Show what `produce` gives; until then the old content stays, dimmed. A container loads one thing at a time and then
 * only the latest that was asked for, so quick clicks neither pile up on the server nor arrive out of order.
 */
export async function load(container, produce) {
  wanted.set(container, produce);
  if (!container.firstChild) fill(container, h("div.state", h("span.spinner"), t("loading")));
  if (container.ariaBusy) return;
  container.ariaBusy = "true";
  let content;
  while (wanted.has(container)) {
    const latest = wanted.get(container);
    wanted.delete(container);
    content = await latest().catch((error) => failure(error, () => load(container, latest)));
  }
  fill(container, content);
  container.ariaBusy = null;
}

export function failure(error, onclick) {
  const retry = h("button", { type: "button", onclick }, t("retry"));
  return h("div.state.error", { role: "alert" }, h("strong", t("failed")), h("p", error.message), retry);
}

export function toast(message, { button, isError = false } = {}) {
  const note = h(isError ? "div.error" : "div", h("span", message), button);
  fill(document.getElementById("toast"), note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export const reportFailure = (error) => toast(error.message, { isError: true });

/** A long list shows its first rows, and the rest a page at a time. `shown` remembers how many, across redraws. */
export function paged(items, draw, shown, page = 12) {
  const list = h("ul.rows");
  const show = (count) => {
    shown.count = count;
    const more = h("button.quiet", { type: "button", onclick: () => show(count + 4 * page) });
    more.append(t("more", items.length - count));
    fill(list, items.slice(0, count).map(draw), items.length > count && h("li.more", more));
  };
  show(shown.count ?? page);
  return list;
}
