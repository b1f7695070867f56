// A tag's share of each period's copy. Shares, since a busy week would lift every count.

import { h, svg } from "./dom.js";
import { percent, t } from "./language.js";

const FEWEST_COPIES = 20; // with fewer, a line with no scale shows only noise

const sharesOf = ({ counts, totals }) => counts.map((count, at) => (totals[at] ? count / totals[at] : 0));

export function sparkline(tag) {
  if (!tag.counts || (!tag.rising && tag.counts.reduce((sum, count) => sum + count) < FEWEST_COPIES)) return null;
  const shares = sharesOf(tag);
  const highest = Math.max(...shares) || 1;
  const points = shares.map((share, at) => `${1 + (46 * at) / (shares.length - 1)},${15 - (14 * share) / highest}`);
  const look = { viewBox: "0 0 48 16", "aria-hidden": "true", "data-rising": tag.rising };
  return svg("svg.spark", look, svg("polyline", { points: points.join(" ") }));
}

export function trendChart(tag) {
  const shares = sharesOf(tag);
  const highest = Math.max(...shares) || 1;
  const firstRecent = tag.rising ? tag.periods.indexOf(tag.since) : Infinity;
  const bars = shares.map((share, at) => {
    const title = t("periodShare", tag.periods[at], tag.counts[at], tag.totals[at], percent(share));
    return h("span", { role: "img", title, "--share": share / highest, "data-rising": at >= firstRecent });
  });
  return h(
    "figure.trend",
    h("figcaption", t("shareOf", t(`texts.${tag.trend_of ?? "copy"}`), percent(Math.max(...shares)))),
    h("div.bars", bars),
    h("div.axis", h("span", tag.periods[0]), h("span", tag.periods.at(-1))),
  );
}
