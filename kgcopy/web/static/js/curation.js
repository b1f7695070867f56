// The buttons and forms that decide. A `place` is a shelf or a list: its `tag`, its `scope` and the `decisions` on it.

import { get } from "./api.js";
import { banned, describe, ruleText } from "./decision_text.js";
import { decide, undoButton } from "./decisions.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { kept } from "./session.js";
import { action, badge, card, field, form, hint, input, paged, row, select, tagLink } from "./widgets.js";

export const placeOf = async (tag, scope) => ({ tag, scope, decisions: await get("decisions", { tag, scope }) });

export const standing = ({ decisions }, action, id) =>
  decisions.findLast((decision) => decision.action === action && decision.product === id);

/** Both stay in place, so that nothing moves under the pointer or the keyboard. */
export function verdictButtons({ tag, status }) {
  const verdict = (selector, verb, outcome) => {
    const button = action(selector, verb, tag, () => decide(verb, { tags: [tag], scope: "shelf" }));
    button.ariaPressed = String(status === outcome);
    if (status === outcome) Object.assign(button, { ariaDisabled: "true", textContent: t(outcome) });
    return button;
  };
  return [verdict("button.yes", "approve", "approved"), verdict("button.no", "reject", "rejected")];
}

export const proposalRow = ({ tag, into }) =>
  row(
    [tagLink(tag), " → ", tagLink(into)],
    action("button", "merge", `${tag} → ${into}`, () => decide("merge", { tags: [tag], into, scope: "shelf" })),
    action("button.no", "dismiss", `${tag} → ${into}`, () => decide("dismiss", { tags: [tag], into })),
  );

/** It takes the first position that no pin has, whether or not that pin is on screen. */
export function pinButton({ tag, scope }, { id, title }) {
  return action("button", "pin", title, async () => {
    const taken = (await placeOf(tag, scope)).decisions.map((decision) => decision.position);
    let position = 1;
    while (taken.includes(position)) position += 1;
    await decide("pin", { tag, scope, product: id, position });
  });
}

export const banButton = ({ tag, scope }, { id, title }) =>
  action("button.no", "ban", title, () => decide("ban", { tag, scope, products: [id] }));

export function productButtons(place, product) {
  const [pin, like] = ["pin", "like"].map((action) => standing(place, action, product.id));
  const judge = (selector, verb) =>
    action(selector, verb, product.title, () => decide(verb, { tag: place.tag, products: [product.id] }));
  return [
    place.scope === "shelf" && [
      like ? undoButton(like.number, "undoLike", product.title) : judge("button", "like"),
      judge("button.no", "unlike"),
    ],
    pin ? undoButton(pin.number, "unpin", product.title) : pinButton(place, product),
    banButton(place, product),
  ];
}

/** A box and a button. `submit` gets the text. */
export function editForm(owner, label, button, submit, attributes) {
  const box = input(owner, label, { required: true, ...attributes });
  return form("form.edit", () => submit(box.value.trim()), field(t(label), box), h("button", t(button)));
}

export function banForm({ tag, scope }) {
  const where = select({ name: "where" }, [
    ["here", t(`only.${scope}`)],
    ["everywhere", t("everywhere")],
  ]);
  const ban = ({ word }) => decide("ban", { words: [word], ...(where.value === "here" && { tag, scope }) });
  const word = field(t("bannedWord"), input(`${scope} ${tag}`, "word", { required: true }));
  return form(
    "form.edit.pair",
    ban,
    word,
    field(t("where"), kept(`${scope} ${tag} where`, where)),
    h("button", t("ban")),
  );
}

/** Everything that shapes a shelf or a list, each with its undo. */
export function shapingCard({ decisions }, shown) {
  const line = (decision) => {
    const { action, tag, number, title, product, position } = decision;
    const text = action === "ban" ? banned(decision) : action === "rule" ? ruleText(decision) : (title ?? product);
    const kind = badge(action, t(tag ? `kind.${action}` : "kind.banEverywhere", position));
    return row(h("p.clipped", { title: describe(decision) }, kind, " ", text), undoButton(number));
  };
  return (
    decisions.length > 0 && card(t("shaping"), hint(t("shapingHint")), paged(decisions.toReversed(), line, shown, 6))
  );
}
