// Decisions, and what they would touch, in words.

import { h } from "./dom.js";
import { number, price, t } from "./language.js";

const TITLES_SHOWN = 5;
const DESCRIBED = 3;

export function describe(decision) {
  const { action, tag, scope, into, title, product, position, type, campaign, tags } = decision;
  if (action === "ban") return tag ? t("did.ban", tag, banned(decision)) : t("did.banEverywhere", banned(decision));
  if (action === "rule") return t("did.rule", tag, ruleText(decision));
  if (action === "retype") return t("did.retype", title ?? product, type);
  if (action === "campaign")
    return tags ? t("did.campaign", campaign, tags.join("、")) : t("did.endCampaign", campaign);
  if (scope === "list" && ["approve", "reject"].includes(action)) return t(`did.${action}List`, tag);
  return t(`did.${action}`, tag, into ?? title ?? product, position);
}

export const describeAll = (decisions) =>
  describe(decisions[0]) + (decisions.length > 1 ? t("andOthers", decisions.length - 1) : "");

export function banned(ban) {
  const by = ["word", "category", "type"].find((name) => ban[name]);
  return by ? t(`the.${by}`, ban[by]) : (ban.title ?? ban.product);
}

export const orderName = (order) => (["fit", "sales", "price"].includes(order) ? t(`order.${order}`) : order);

export const priceLimits = ({ min_price, max_price }) =>
  [min_price !== null && t("from", price(min_price)), max_price !== null && t("upTo", price(max_price))].filter(
    Boolean,
  );

export function ruleText(rule) {
  const { categories, per_type, order, reverse } = rule;
  const parts = [
    ...priceLimits(rule),
    categories && t("the.category", categories.join("、")),
    per_type && t("perTypeAtMost", per_type),
    order && t(reverse ? "orderedBackwards" : "orderedBy", orderName(order)),
  ];
  return parts.filter(Boolean).join(" · ") || t("noRule");
}

/** What a preview of decisions says. */
export function effects({ decisions, covered, covered_titles, shelves, notices }) {
  const [{ action, position }] = decisions;
  return [
    decisions.slice(0, DESCRIBED).map((decision) => h("p", h("strong", describe(decision)))),
    decisions.length > DESCRIBED && h("p", t("andOthers", decisions.length - DESCRIBED)),
    action === "ban" && titles(t("covers", number(covered)), covered_titles),
    action === "pin" && h("p", t("pinsCount", position)),
    shelves.map(shelfEffects),
    notices.length > 0 &&
      titles(
        t("pinsLost"),
        notices.map((notice) => notice.title),
      ),
  ];
}

function shelfEffects({ tag, published_before, published_after, added, dropped, pins }) {
  const titlesOf = (moves) => moves.map((move) => move.title);
  const moved = pins.map(({ title, after }) => `${after ? t("toPlace", after) : t("dropped")} · ${title}`);
  return [
    published_before !== published_after && h("p", t(published_after ? "willPublish" : "willUnpublish", tag)),
    dropped.length > 0 && titles(t("willDrop", tag, dropped.length), titlesOf(dropped)),
    added.length > 0 && titles(t("willAdd", tag, added.length), titlesOf(added)),
    moved.length > 0 && titles(t("pinsMove", tag), moved),
  ];
}

const titles = (heading, lines) =>
  h(
    "div",
    h("p", heading),
    lines.slice(0, TITLES_SHOWN).map((line) => h("p.hint.clipped", { lang: "zh" }, line)),
  );
