// Checking pasted copy against its product's record and the Advertising Law.

import { addressOf, go } from "./address.js";
import { post } from "./api.js";
import { copyButton } from "./clipboard.js";
import { copyTabs } from "./controls.js";
import { fieldsOf, h } from "./dom.js";
import { has, isChinese, t } from "./language.js";
import { follow } from "./loading.js";
import { kept } from "./session.js";
import { badge, card, empty, field, form, hint, row } from "./widgets.js";

export function checkingView() {
  const box = (name, label, attributes) =>
    field(t(label), kept(`check ${name}`, h("textarea", { name, lang: "zh", ...attributes })));
  const result = h("div.result");
  const submit = () => {
    go(addressOf("check", { checked: 1 }), { replace: true });
    result.scrollIntoView({ block: "nearest" });
  };
  const order = form(
    "form.card.stack",
    submit,
    box("title", "title", { rows: 2, maxlength: 1000, required: true }),
    box("attributes", "attributes", { rows: 2, maxlength: 5000, placeholder: t("attributesExample") }),
    box("copy", "copyToCheck", { rows: 8, maxlength: 10_000, required: true }),
    h("button.primary", t("checkCopy")),
  );
  order.addEventListener("input", () => go(addressOf("check"), { replace: true })); // the verdict was on other text

  async function check({ title, attributes, copy }) {
    return verdict((await post("check", { title, attributes: attributes || null, copies: [copy] }))[0]);
  }
  return {
    element: h("div.writing", copyTabs(), order, result),
    show({ checked }) {
      const fields = checked && order.checkValidity() && fieldsOf(order);
      follow(result, fields, () => (fields ? check(fields) : empty(t("nothingChecked"), t("nothingCheckedHint"))));
    },
  };
}

function verdict({ copy, ok, findings, repaired }) {
  const finding = ({ text, rule, reason }) =>
    row([h("mark", { lang: "zh" }, text), hint(isChinese() ? whyInChinese(rule) : reason)]);
  return [
    card(
      t("verdict"),
      h("p", ok ? badge("approved", t("noFindings")) : badge("rejected", t("findings", findings.length))),
      h("p.copy", { lang: "zh" }, withFindings([...copy], findings)),
      h("ul.rows", findings.map(finding)),
      hint(t("noLegalAdvice")),
    ),
    repaired && card(t("repaired"), h("ul.rows", row(h("span.copy", { lang: "zh" }, repaired), copyButton(repaired)))),
  ];
}

const whyInChinese = (rule) => t(has(`rule.${rule}`) ? `rule.${rule}` : "rule.other");

/** A finding's place is counted in characters, of which JavaScript's strings split some in two. */
function withFindings(characters, findings) {
  const text = (start, end) => characters.slice(start, end).join("");
  const pieces = findings.map(({ start, end }, at) => [
    text(findings[at - 1]?.end ?? 0, start),
    h("mark", text(start, end)),
  ]);
  return [pieces, text(findings.at(-1)?.end)];
}
