// Shortens one text, and gives it back.
import { excuse, run } from "./binary.js";
import { COMPRESS, RETRIEVE, flags } from "./options.js";

/** @type {typeof import("../index.d.ts").compress} */
export async function compress(text, options = {}) {
  if (typeof text !== "string") throw new TypeError("compress takes a string");
  const words = ["--json", ...flags(options, COMPRESS)];
  try {
    const { output, hash, tokens_in, tokens_out, format } = JSON.parse((await run(words, text)).output);
    return { text: output, hash, tokensIn: tokens_in, tokensOut: tokens_out, format };
  } catch (failure) {
    excuse(failure, options);
    return { text, hash: null, tokensIn: 0, tokensOut: 0, format: "text" };
  }
}

/** @type {typeof import("../index.d.ts").retrieve} */
export async function retrieve(hash, options = {}) {
  return (await run(["retrieve", ...flags(options, RETRIEVE), "--", hash])).output;
}
