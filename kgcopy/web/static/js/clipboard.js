// Copying text.

import { h } from "./dom.js";
import { t } from "./language.js";
import { action, toast } from "./widgets.js";

export const copyButton = (text, subject = "") => action("button", "copyText", subject, () => toClipboard(text));

async function toClipboard(text) {
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (!isCopied && !copyBySelecting(text)) throw new Error(t("notCopied"));
  toast(t("copied"));
}

/** Browsers offer their clipboard API only on loopback and HTTPS. */
function copyBySelecting(text) {
  const [focused, box] = [document.activeElement, h("textarea.unseen", { readonly: true }, text)];
  focused.after(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused.focus();
  return isCopied;
}
