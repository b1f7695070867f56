// The known tags by theme, and a box for any other.

import { amend, amended, here } from "./address.js";
import { get } from "./api.js";
import { sparkline } from "./charts.js";
import { column } from "./column.js";
import { fill, h } from "./dom.js";
import { number, t } from "./language.js";
import { follow } from "./loading.js";
import { workspace } from "./session.js";
import { badge, empty, paged, select } from "./widgets.js";

const LEADING_TAGS = 12;
const STATUS_SIGNS = { approved: "✓", rejected: "✕", pending: "" };

const folded = (name) => name.normalize("NFKC").toLowerCase().replace(/\s/g, "");
const namesOf = (tag) => [tag.tag, ...tag.aliases].map(folded);

export function tagList(pane) {
  let tags = [];
  let revision = null; // of `tags`
  const groups = new Map(); // by name: whether it is open, and how many of its tags show
  const found = {}; // how many of the tags that match a search show

  const statuses = [["", t("allTags")], ...Object.keys(STATUS_SIGNS).map((status) => [status, t(status)])];
  const onchange = () => amend({ status: status.value });
  const status = select({ name: "status", "aria-label": t("status"), onchange }, statuses);
  const order = h("p.hint");
  const side = column({ label: t("tags"), prompt: t("anyTag"), open: (tag) => amend({ tag }), pane }, order, status);

  async function produce() {
    const wanted = workspace.status.revision;
    if (revision !== wanted) [tags, revision] = [await get("tags"), wanted];
    const basis = tags.some((tag) => tag.counts) ? "noneRising" : "noPeriods";
    order.textContent = t(tags.some((tag) => tag.rising) ? "risingFirst" : basis);
    const { view, query } = here();
    const first = tags.find((tag) => tag.status !== "rejected");
    if (view === "shelves" && !query.tag && first) amend({ tag: first.tag }, { replace: true });
    return draw(query);
  }

  function draw({ find = "", status }) {
    const typed = folded(find);
    const passing = tags.filter(
      (tag) => (!status || tag.status === status) && namesOf(tag).some((name) => name.includes(typed)),
    );
    if (!passing.length) return typed ? empty(t("noSuchTag"), t("pressEnter")) : empty(t("noTags"));
    if (typed || status) return paged(passing, (tag) => row(tag, ""), found, 100);
    const themes = Map.groupBy(passing, (tag) => tag.theme ?? t(tag.kind === "typed" ? "ownTags" : "otherTags"));
    const rising = passing.filter((tag) => tag.rising);
    const lead = rising.length ? [t("rising"), rising] : [t("strongest"), passing.slice(0, LEADING_TAGS)];
    return [lead, ...themes].map(([name, members], at) => group(name, members, at === 0));
  }

  function group(name, members, open) {
    if (!groups.has(name)) groups.set(name, { open });
    const state = groups.get(name);
    const summary = h("summary", { "data-key": `group ${name}` }, h("span", name), h("small", number(members.length)));
    const list = () => paged(members, (tag) => row(tag, name), state);
    const rows = h("div", state.open && list());
    const ontoggle = (event) => {
      state.open = event.target.open;
      if (state.open && !rows.firstChild) fill(rows, list());
    };
    return h("details", { open: state.open, ontoggle }, summary, rows);
  }

  return {
    element: side.element,
    show(query) {
      side.show(query);
      follow(side.list, "tags", produce, workspace.status.revision + location.hash);
    },
  };
}

function row(tag, group) {
  const isOpen = namesOf(tag).includes(folded(here().query.tag ?? ""));
  const uses = tag.copies || tag.demand;
  const link = h(
    "a",
    {
      href: amended({ tag: tag.tag, product: null }),
      "data-key": `${group} ${tag.tag}`,
      "aria-current": String(isOpen),
    },
    h("span.sign", { "data-kind": tag.status, role: "img", title: t(tag.status) }, STATUS_SIGNS[tag.status]),
    h("span.name", { lang: "zh" }, tag.tag),
    tag.new ? badge("new") : tag.rising && badge("rising", `↑ ${tag.lift.toFixed(1)}×`),
    sparkline(tag),
    h("small", { title: t(tag.copies ? "copies" : "demand", uses) }, uses ? number(uses) : ""),
  );
  return h("li", link);
}
