// The rankings view: the lists on the left, then one list's products, or the best sellers that are on none.

import { amend, amended, here, showIn } from "./address.js";
import { get } from "./api.js";
import { column } from "./column.js";
import { banForm, editForm, placeOf, shapingCard } from "./curation.js";
import { decide, undoButton } from "./decisions.js";
import { fieldsOf, h } from "./dom.js";
import { countField, exportButtons } from "./export.js";
import { number, said, t } from "./language.js";
import { follow } from "./loading.js";
import { layoutField, productLink, productList } from "./product_list.js";
import { showsImages, workspace } from "./session.js";
import { action, addressForm, badge, card, chip, confirm, empty, hint, paged, row } from "./widgets.js";

const MOST_EXPORTED = 1000;
const scope = "list";

const listsFound = () => get("ranking-titles", { word: here().query.find?.trim() });
const opening = (title) => ({ title, left_out: null, product: null });

export function rankingsView() {
  const shown = { lists: {}, decisions: {}, leftOut: {} }; // how far each has been opened
  const [heading, products, about, hidden] = [h("div.heading"), h("div.shelf"), h("div.facts"), h("div")];
  const [count, leftOutLink] = [h("p.hint"), h("a", t("leftOut"))];
  const options = addressForm("form.filters", [countField("perList", "top", 100), layoutField()]);
  const exporting = card(t("export"), hint(t("exportListsHint")), exportButtons("rankings", exportQuery));
  const pane = h("div.tag-pane", heading, h("section", options, products), h("aside.facts", about, exporting, hidden));
  const side = column({ label: t("rankings"), prompt: t("findList"), open: openFirst, pane }, count, leftOutLink);

  async function drawColumn() {
    const lists = await listsFound();
    const { view, query } = here();
    count.textContent = t("listCount", number(lists.length));
    if (!lists.length) return query.find ? empty(t("noSuchList")) : empty(t("noLists"), t("noListsHint"));
    if (view === "rankings" && !query.title && !query.left_out) amend({ title: lists[0].title }, { replace: true });
    return paged(lists, listRow, shown.lists, 100);
  }

  async function exportQuery() {
    if (!options.reportValidity()) return null;
    const { length } = await listsFound();
    if (length > MOST_EXPORTED && !(await confirm(t("tooManyLists", number(length), number(MOST_EXPORTED)))))
      return null;
    return { word: here().query.find?.trim(), top: fieldsOf(options).top, lists: MOST_EXPORTED, images: showsImages() };
  }

  return {
    element: h("div.shelves.rankings", side.element, pane),
    place: ({ title }) => title && { tag: title, scope },
    show(query) {
      const { title, top = 10, layout, left_out } = query;
      let loading;
      const load = () =>
        (loading ??= Promise.all([get("ranking", { title, top }), placeOf(title, scope)]).finally(
          () => (loading = null),
        ));
      const part = (draw) => async () => title && draw(...(await load()));
      side.show(query);
      showIn(options, { top, layout });
      options.hidden = !title;
      leftOutLink.href = amended({ title: null, left_out: 1 });
      products.classList.toggle("grid", layout === "grid");
      follow(heading, [title, left_out], left_out ? () => h("h1", t("leftOut")) : part(headline));
      follow(
        products,
        [title, top, left_out],
        left_out ? () => leftOut(shown.leftOut) : part((found, place) => listed(found, top, place)),
      );
      follow(
        about,
        title,
        part((found, place) => aboutList(found, place, shown.decisions)),
      );
      follow(hidden, "hidden", hiddenLists);
      follow(side.list, "lists", drawColumn, workspace.status.revision + location.hash);
    },
  };
}

async function openFirst() {
  const [first] = await listsFound();
  if (first) amend(opening(first.title));
}

function listRow({ title, size }) {
  const link = {
    href: amended(opening(title)),
    "data-key": title,
    "aria-current": String(title === here().query.title),
  };
  return h("li", h("a", link, h("span.name", { lang: "zh" }, title), h("small", number(size))));
}

function headline({ ranking }, { tag }) {
  const title = ranking?.title ?? tag;
  const hide = action("button.no", "hideList", title, () => decide("reject", { tags: [title], scope }));
  const more = ranking && [badge("machineTitle"), hint(t("bestOf", number(ranking.size))), h("div.actions", hide)];
  return [h("h1", { lang: "zh" }, title), more];
}

const listed = ({ ranking }, top, place) => (ranking ? productList(ranking.matches, top, place) : empty(t("goneList")));

function aboutList({ ranking, notices }, place, shown) {
  const noticeRow = (notice) => row([h("p", notice.title), hint(said(notice, "problem"))], undoButton(notice.number));
  const rename = (name) => decide("rename", { tag: place.tag, name, scope });
  const conditions = ranking && h("div.chips", [...ranking.keywords, ranking.product_type].map(chip));
  return [
    notices.length > 0 && card(t("notices"), h("ul.rows", notices.map(noticeRow))),
    shapingCard(place, shown),
    ranking && card(t("aboutList"), conditions, hint(t("aboutListHint"))),
    ranking && card(t("edit"), editForm(`list ${place.tag}`, "newName", "rename", rename), banForm(place)),
  ];
}

async function hiddenLists() {
  const isVerdict = (it) => it.scope === scope && !it.undone && ["approve", "reject"].includes(it.action);
  const verdicts = new Map((await get("decisions")).filter(isVerdict).map(({ tag, action }) => [tag, action]));
  const titles = [...verdicts.keys()].filter((title) => verdicts.get(title) === "reject");
  const line = (title) =>
    row(
      title,
      action("button", "showList", title, () => decide("approve", { tags: [title], scope })),
    );
  return titles.length > 0 && card(t("hiddenLists"), h("ul.rows", titles.map(line)));
}

async function leftOut(shown) {
  const products = await get("left-out");
  const line = (product) => {
    const sales = product.sales !== null && ` · ${t("sold", number(product.sales))}`;
    const why = hint(t("salesRank", product.sales_rank), sales, " · ", said(product, "reason"));
    return row([productLink(product.id, product.title), why]);
  };
  return products.length
    ? h("div.card", hint(t("leftOutHint")), paged(products, line, shown, 100))
    : empty(t("noneLeftOut"));
}
