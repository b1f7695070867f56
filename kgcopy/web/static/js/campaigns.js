// Campaigns: named sets of shelves that are published apart, between two dates.

import { addressOf, amend, amended } from "./address.js";
import { get } from "./api.js";
import { decide } from "./decisions.js";
import { h } from "./dom.js";
import { moment, t } from "./language.js";
import { follow } from "./loading.js";
import { action, badge, card, empty, field, form, hint, input, row, tagLink } from "./widgets.js";

const BETWEEN_TAGS = /[、，,；;]|(?<=\p{Script=Han})\s+(?=\p{Script=Han})/u;

export function campaignsView() {
  const [list, editor] = [h("div.changes"), h("aside")];
  return {
    element: h("div.two-columns", list, editor),
    show({ edit }) {
      follow(list, "campaigns", async () => {
        const campaigns = await get("campaigns");
        const rows = campaigns.length > 0 && h("ul.card.rows", campaigns.map(campaignRow));
        return [h("div.heading", h("h1", t("campaigns")), hint(t("campaignsHint"))), rows || empty(t("noCampaigns"))];
      });
      follow(editor, edit, async () => campaignForm((await get("campaigns")).find(({ name }) => name === edit)));
    },
  };
}

function campaignRow({ name, tags, starts, ends, state, published }) {
  const dates = t("between", starts ?? t("now"), ends ?? t("noEnd"));
  return row(
    [
      h("p.line", h("strong", { lang: "zh" }, name), badge(state, t(`campaign.${state}`))),
      h("div.chips", tags.map(tagLink)),
      hint(`${dates} · ${published ? t("publishedAt", moment(published)) : t("unpublished")}`),
    ],
    h("a", { href: addressOf("review", { campaign: name }) }, t("reviewAndPublish")),
    h("a", { href: amended({ edit: name }), "aria-label": `${t("change")} ${name}` }, t("change")),
    action("button.no", "remove", name, () => decide("campaign", { name, reset: true })),
  );
}

function campaignForm(saved) {
  const box = (name, attributes) => input(`campaign ${saved?.name}`, name, { value: saved?.[name], ...attributes });
  async function save({ name, tags, starts, ends }) {
    const named = tags.split(BETWEEN_TAGS).filter((tag) => tag.trim());
    const dates = { starts: starts || null, ends: ends || null };
    const isMade = await decide("campaign", { name, tags: named, ...dates, reset: Boolean(saved) });
    if (isMade) amend({ edit: null });
    return isMade;
  }
  const tags = { required: true, maxlength: 4000, value: saved?.tags.join("、"), placeholder: t("tagsExample") };
  const fields = form(
    "form.fields",
    save,
    h("div.wide", field(t("campaignName"), box("name", { required: true, readonly: Boolean(saved) }))),
    h("div.wide", field(t("campaignTags"), box("tags", tags))),
    field(t("starts"), box("starts", { type: "date" })),
    field(t("ends"), box("ends", { type: "date" })),
    h("button.primary", t("save")),
    saved && action("button", "cancel", "", () => amend({ edit: null })),
  );
  return card(t(saved ? "editCampaign" : "newCampaign"), fields);
}
