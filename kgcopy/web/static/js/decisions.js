// Making and undoing decisions. Each is tried first, and one that reaches beyond what was clicked is asked about.

import { amend, here } from "./address.js";
import { post } from "./api.js";
import { describe, describeAll, effects } from "./decision_text.js";
import { t } from "./language.js";
import { author, stored } from "./session.js";
import { action, confirm, reportFailure, toast } from "./widgets.js";

const FORCEABLE = ["no_such_word", "no_such_type", "merge_into_rejected"];
const OFFERS_SHOWN = 2;

const madeIn = (view) => stored(`made.${view}`, []); // the numbers of this tab's decisions, for Ctrl+Z

export const signed = (fields) => ({ ...fields, author: author() || null });
export const announceChange = () => dispatchEvent(new Event("changed"));

/** Resolves to whether the decision now stands. */
export async function decide(verb, fields) {
  const made = madeIn(here().view);
  try {
    const effect = await post(`decisions/${verb}/preview`, fields);
    if (!effect.decisions.length) {
      toast(t("standsAlready", describeAll(effect.repeated)));
    } else {
      if (reachesFar(effect) && !(await confirm(t("areYouSure"), effects(effect)))) return false;
      const decisions = await post(`decisions/${verb}`, signed(fields));
      made.set([...made.get(), decisions[0].number]);
      const covered = effect.covered > 1 ? t("coveredInAll", effect.covered) : "";
      const offers = effect.offers.slice(0, OFFERS_SHOWN).map((offer) => offerButton(fields.tag, offer));
      toast(describeAll(decisions) + covered, { buttons: [offers, undoButton(decisions[0].number)] });
    }
    announceChange();
    return true;
  } catch (error) {
    const force = () => decide(verb, { ...fields, force: true });
    reportFailure(error, FORCEABLE.includes(error.code) && action("button.quiet", "anyway", "", force));
    return false;
  }
}

function reachesFar({ decisions, shelves, notices }) {
  const [{ action, tag, product, position, tags }] = decisions;
  const moved = shelves.flatMap((shelf) => shelf.pins);
  if (action === "ban") return !(tag && product) || notices.length > 0;
  if (action === "pin")
    return moved.some((pin) => pin.id !== product || pin.after !== position) || position > shownRows();
  return ["merge", "rule", "example"].includes(action) || (action === "campaign" && !tags);
}

const shownRows = () => Number(here().query.top ?? (here().view === "rankings" ? 10 : 20));

function offerButton(tag, { by, value, products }) {
  const ban = () => decide("ban", { tag, scope: "shelf", [`${by}s`]: [value] });
  return action("button.quiet", t("alsoBan", t(`the.${by}`, value), products), "", ban);
}

export const undoButton = (number, label = "undo", subject = `#${number}`) =>
  action("button.quiet", label, subject, () => undo(number));

async function undo(number) {
  const undone = await post("decisions/undo", signed({ number })).finally(announceChange);
  const [{ action, tag, into }] = undone;
  const name = here().view === "rankings" ? "title" : "tag";
  if (action === "rename" && here().query[name] === into) amend({ [name]: tag }, { replace: true });
  toast(t("undid", describe(undone[0])));
}

/** Undo this tab's last decision in this view that still stands. */
export async function undoLast() {
  const made = madeIn(here().view);
  const number = made.get().at(-1);
  if (number === undefined) return toast(t("nothingToUndo"));
  const failure = await undo(number).catch((error) => error);
  if (failure && !["already_undone", "no_decision"].includes(failure.code)) return reportFailure(failure);
  made.set(made.get().filter((other) => other !== number));
  if (failure) await undoLast();
}
