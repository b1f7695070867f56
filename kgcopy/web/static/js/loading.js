// Keeping a part of the page true: it shows what was last asked for, or that it is loading, or why it failed.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { workspace } from "./session.js";

const loads = new WeakMap(); // by container: what it last asked for

export const spinner = () => h("div.state.loading", h("span.spinner"), t("loading"));

export function failure(error, onclick) {
  const retry = h("button", { type: "button", onclick }, t("retry"));
  return h("div.state.error", { role: "alert" }, h("strong", t("failed")), h("p", error.message), retry);
}

/**
 * Show what `produce` gives for `subject`, and again whenever `version` changes. Another subject's content goes at
 * once; the same one's stays until the new arrives. An answer that comes too late is dropped.
 */
export async function follow(container, subject, produce, version = workspace.status.revision) {
  const [last, load] = [loads.get(container), { subject: JSON.stringify([subject]), version }];
  if (last?.subject === load.subject && last.version === version && !last.hasFailed) return;
  loads.set(container, load);
  if (last?.subject !== load.subject) fill(container, spinner());
  container.ariaBusy = "true";
  let content;
  try {
    content = await produce();
  } catch (error) {
    load.hasFailed = true;
    content = failure(error, () => follow(container, subject, produce, version));
  }
  if (loads.get(container) !== load) return;
  fill(container, content);
  container.ariaBusy = null;
}
