// Shortens each chat request of an SDK.
import { excuse } from "./binary.js";
import { REQUEST, flags } from "./options.js";
import { shortenRequest } from "./requests.js";

/** How the paths end whose bodies hold a conversation, to generate from or to count. */
const CHAT_ENDINGS = [
  "/messages",
  "/messages/count_tokens",
  ":rawPredict",
  ":streamRawPredict",
  "/chat/completions",
  "/responses",
  "/responses/compact",
  "/responses/input_tokens",
  ":generateContent",
  ":streamGenerateContent",
  ":countTokens",
  "/interactions",
  "/converse",
  "/converse-stream",
  "/invoke",
  "/invoke-with-response-stream",
];

/** @type {typeof import("../index.d.ts").createFetch} */
export function createFetch({ fetch: own, ...options } = {}) {
  flags(options, REQUEST);
  return async (input, init) => {
    const send = own ?? globalThis.fetch;
    const request = input instanceof Request ? input : undefined;
    const path = new URL(request?.url ?? String(input)).pathname.replace(/\/$/, "");
    const method = (init?.method ?? request?.method ?? "GET").toUpperCase();
    if (method !== "POST" || !CHAT_ENDINGS.some((ending) => path.endsWith(ending))) {
      return send(input, init);
    }
    const headers = new Headers(init?.headers ?? request?.headers);
    if (headers.get("authorization")?.startsWith("AWS4-") || headers.has("content-encoding")) {
      excuse("the request is signed or compressed: call shorten() before that is done", options);
      return send(input, init);
    }
    const body = await new Response(init?.body ?? request?.body).text();
    headers.delete("content-length");
    const short = await shortenRequest(body, options, { asProxy: true });
    return send(input, { ...init, headers, body: short });
  };
}

export const fetch = createFetch();

/** @type {typeof import("../index.d.ts").middleware} */
export function middleware(options = {}) {
  flags(options, REQUEST);
  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const request = { prompt: params.prompt, tools: params.tools };
      const { prompt } = await shortenRequest(request, options, { asProxy: true });
      return { ...params, prompt };
    },
  };
}
