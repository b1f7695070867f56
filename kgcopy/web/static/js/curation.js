// Making and undoing decisions. Each one tells the page to redraw.

import { post } from "./api.js";
import { t } from "./language.js";
import { action, toast } from "./widgets.js";

const made = []; // the numbers of this page's decisions that still stand, for Ctrl+Z

export const author = () => localStorage.getItem("author") ?? "";
export const setAuthor = (name) => localStorage.setItem("author", name.trim());

/** Resolves to whether the decision was made. */
export function decide(verb, fields) {
  return send(verb, fields, (decisions) => {
    const { number } = decisions[0];
    made.push(number);
    const others = decisions.length > 1 ? t("andOthers", decisions.length - 1) : "";
    toast(describe(decisions[0]) + others, { button: undoButton(number) });
  });
}

export function undo(number = made.at(-1)) {
  if (number === undefined) return;
  send("undo", { number }, (decisions) => {
    if (made.includes(number)) made.splice(made.indexOf(number), 1);
    toast(t("undid", describe(decisions[0])));
  });
}

async function send(verb, fields, report) {
  try {
    report(await post(`decisions/${verb}`, { ...fields, author: author() || null }));
    dispatchEvent(new Event("decided"));
    return true;
  } catch (error) {
    toast(error.message, { isError: true });
    return false;
  }
}

export function describe({ action, tag, into, title, product, position, word, category }) {
  if (action !== "ban") return t(`did.${action}`, tag, into ?? title ?? product, position);
  const what = word ? t("theWord", word) : category ? t("theCategory", category) : (title ?? product);
  return tag ? t("did.ban", tag, what) : t("did.banEverywhere", what);
}

export const undoButton = (number) => action("button.quiet", "undo", `#${number}`, () => undo(number));

export const verdictButtons = ({ tag, status }) => [
  status !== "approved" && action("button.yes", "approve", tag, () => decide("approve", { tags: [tag] })),
  status !== "rejected" && action("button.no", "reject", tag, () => decide("reject", { tags: [tag] })),
];

export const mergeButton = ({ tag, into }) =>
  action("button", "merge", `${tag} → ${into}`, () => decide("merge", { tags: [tag], into }));

export const pinButton = (tag, { id, title }, position = 1) =>
  action("button", "pin", title, () => decide("pin", { tag, product: id, position }));

export const banButton = (tag, { id, title }) =>
  action("button.no", "ban", title, () => decide("ban", { tag, products: [id] }));
