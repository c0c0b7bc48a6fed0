// Shortens the tool results in a chat request.
import { isDeepStrictEqual } from "node:util";

import { excuse, run } from "./binary.js";
import { REQUEST, flags } from "./options.js";

/** @type {typeof import("../index.d.ts").shorten} */
export function shorten(request, options = {}) {
  return shortenRequest(request, options, { asProxy: false });
}

/**
 * @template T
 * @param {T} request
 * @param {import("../index.d.ts").RequestOptions} options
 * @param {{ asProxy: boolean }} how With `asProxy`, a model with no tools in the request has none.
 * @returns {Promise<T>}
 */
export async function shortenRequest(request, options, { asProxy }) {
  const words = ["messages", ...flags(options, REQUEST), ...(asProxy ? ["--as-proxy"] : [])];
  try {
    if (typeof request === "string") return /** @type {T} */ ((await run(words, request)).output);
    // Bytes hold no result, and JSON would make a member of each.
    const sent = JSON.stringify(request, (_, value) => (ArrayBuffer.isView(value) ? "" : value));
    return merged(request, JSON.parse(sent), JSON.parse((await run(words, sent)).output));
  } catch (failure) {
    excuse(failure, options);
    return request;
  }
}

/**
 * The original with the changes that turned `sent`, its form in JSON, into `short`.
 * @param {any} original
 * @param {any} sent
 * @param {any} short
 * @returns {any}
 */
function merged(original, sent, short) {
  if (isDeepStrictEqual(sent, short)) return original;
  if (Array.isArray(sent) && Array.isArray(short)) {
    if (sent.length === short.length) return short.map((it, at) => merged(original[at], sent[at], it));
    // Items have come or gone, so only those that are unchanged can be matched.
    return short.map((it) => original[sent.findIndex((old) => isDeepStrictEqual(old, it))] ?? it);
  }
  // What an object with a `toJSON` was sent as need not be laid out as that object is.
  if (![original, sent, short].every(isRecord) || original.toJSON) return short;
  const members = Object.keys(short).map((key) => [key, merged(original[key], sent[key], short[key])]);
  // JSON leaves out functions, such as a tool's own.
  const unsent = Object.entries(original).filter(([key]) => !(key in sent));
  return Object.fromEntries([...unsent, ...members]);
}

/** @type {(value: unknown) => boolean} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
