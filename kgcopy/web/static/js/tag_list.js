// The left column: a box for any tag, and the known tags by theme.

import { get } from "./api.js";
import { sparkline } from "./charts.js";
import { fill, form, h } from "./dom.js";
import { number, t } from "./language.js";
import { badge, empty, load, option, paged, shelfAddress } from "./widgets.js";

const LEADING_TAGS = 12;
const STATUS_SIGNS = { approved: "✓", rejected: "✕", pending: "" };

export function tagList(skip) {
  let tags = [];
  let selected = null;
  const groups = new Map(); // by name: whether it is open, and how many of its tags show

  const box = h("input", { name: "tag", type: "search", id: "any-tag", maxlength: 200, autocomplete: "off" });
  box.placeholder = box.ariaLabel = t("anyTag");
  const statuses = ["pending", "approved", "rejected"].map((status) => option(status, t(status)));
  const status = h("select", { "aria-label": t("status") }, option("", t("allTags")), statuses);
  const order = h("p.hint");
  const list = h("nav.groups", { "aria-label": t("tags") });
  const go = ({ tag }) => tag.trim() && (location.hash = shelfAddress(tag.trim()));
  const search = form("form.search", go, box, h("button.primary", t("show")));
  const skipper = h("button.skip", { type: "button", onclick: skip }, t("skip"));
  const element = h("aside.tag-list", { onkeydown: walk }, search, skipper, h("div.order", order, status), list);
  for (const control of [box, status]) control.addEventListener("input", () => fill(list, draw()));

  function draw() {
    const typed = box.value.trim().toLowerCase();
    const passing = tags.filter((tag) => tag.tag.includes(typed) && [tag.status, ""].includes(status.value));
    if (!passing.length) return typed ? empty(t("noSuchTag"), t("pressEnter")) : empty(t("noTags"));
    if (typed || status.value) return paged(passing, row, {}, 100);
    const themes = Map.groupBy(passing, (tag) => tag.theme ?? t(tag.kind === "typed" ? "ownTags" : "otherTags"));
    const rising = passing.filter((tag) => tag.rising);
    const lead = rising.length ? [t("rising"), rising] : [t("strongest"), passing.slice(0, LEADING_TAGS)];
    return [lead, ...themes].map(([name, members], at) => group(name, members, at === 0));
  }

  function group(name, members, open) {
    if (!groups.has(name)) groups.set(name, { open });
    const state = groups.get(name);
    const summary = h("summary", { "data-key": name }, h("span", name), h("small", number(members.length)));
    const details = h("details", { open: state.open }, summary, paged(members, row, state));
    details.addEventListener("toggle", () => (state.open = details.open));
    return details;
  }

  function row(tag) {
    const link = h(
      "a",
      { href: shelfAddress(tag.tag), "data-key": tag.tag, "aria-current": String(tag.tag === selected) },
      h("span.sign", { "data-kind": tag.status, role: "img", title: t(tag.status) }, STATUS_SIGNS[tag.status]),
      h("span.name", { lang: "zh" }, tag.tag),
      tag.new ? badge("new") : tag.rising && badge("rising", `↑ ${tag.lift.toFixed(1)}×`),
      sparkline(tag),
      h("small", { title: t("copies", tag.copies) }, tag.copies ? number(tag.copies) : ""),
    );
    return h("li", link);
  }

  function walk(event) {
    if (event.isComposing) return; // the arrows then belong to the input method
    if (event.key === "ArrowRight" && list.contains(event.target)) return skip();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target === status) return;
    const stops = [box, ...list.querySelectorAll("summary, a, button")].filter((stop) => stop.checkVisibility());
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }

  return {
    element,
    first: () => tags.find((tag) => tag.status !== "rejected")?.tag,
    select(tag) {
      selected = tag;
      for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.dataset.key === tag;
    },
    reload: () =>
      load(list, async () => {
        tags = await get("tags");
        const basis = tags.some((tag) => tag.counts) ? "noneRising" : "noPeriods";
        order.textContent = t(tags.some((tag) => tag.rising) ? "risingFirst" : basis);
        return draw();
      }),
  };
}
