// The page's language: the operator's choice, else the browser's.

import { STRINGS } from "./strings.js";

const chosen = () => localStorage.getItem("language") ?? navigator.language;
export const isChinese = () => chosen().startsWith("zh");

export const language = () => (isChinese() ? "zh-CN" : "en");
export const switchLanguage = () => localStorage.setItem("language", isChinese() ? "en" : "zh");

export const has = (key) => Object.hasOwn(STRINGS, key);

/** The string for a key, with {0}, {1}… filled in. Text that has no entry stays as it is. */
export function t(key, ...values) {
  if (!has(key)) return key;
  return STRINGS[key][isChinese() ? 0 : 1].replace(/\{(\d)\}/g, (_, at) => values[at]);
}

/** A text of the server's, such as a `reason`, which it gives in both languages. */
export const said = (record, name) => (isChinese() && record[`${name}_zh`]) || record[name];

export const number = (value) => value.toLocaleString(language());
export const price = (yuan) => `¥${yuan.toLocaleString(language(), { minimumFractionDigits: yuan % 1 ? 2 : 0 })}`;
export const percent = (share) => share.toLocaleString(language(), { style: "percent", maximumFractionDigits: 1 });
export const moment = (iso) => new Date(iso).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
