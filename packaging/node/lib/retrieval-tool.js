// The tool with which a model gets back what was omitted.
import { run } from "./binary.js";
import { RETRIEVE, STORE, flags } from "./options.js";

/** What a model gets if it names no part. Shown whole, an original could fill its context. */
const DEFAULT_BUDGET = 20_000;

const DESCRIPTION =
  "Fetch what a `[headroom: ... headroom retrieve HASH]` marker omitted. Ask for a part with" +
  " lines, grep, since and until, query or path, or count and group with sql.";
const PARAMETERS = {
  hash: "The HASH in the marker",
  lines: 'Only these lines, counted from 1, such as "120-180" or "3-9,70"',
  grep: "Only the lines that match this regular expression",
  context: "Lines of context around each grep match",
  since: 'Only a log\'s events from this time on, such as "14:03", or "5m" before its end',
  until: "Only a log's events up to this time",
  query: "Only what best matches this question",
  sql:
    "One SQLite SELECT on the table `rows`: line, text, each named field, and for logs" +
    " time, level and kind",
  path: 'Only the JSON values at this pointer, such as "/items/3" or "/items/*/id"',
};

/** @type {typeof import("../index.d.ts").retrievalTool} */
export function retrievalTool(options = {}) {
  const store = flags(options, STORE);
  const properties = Object.entries(PARAMETERS).map(([name, description]) => [
    name,
    { type: name === "context" ? "integer" : "string", description },
  ]);
  return {
    name: "headroom_retrieve",
    description: DESCRIPTION,
    parameters: { type: "object", properties: Object.fromEntries(properties), required: ["hash"] },
    async execute(input) {
      try {
        const given = Object.entries(typeof input === "string" ? JSON.parse(input) : input);
        // Some models fill in every optional field, with an empty string or a zero.
        const asked = given.filter(([name, value]) => Object.hasOwn(PARAMETERS, name) && value);
        const { hash = "", ...part } = Object.fromEntries(asked);
        const choice = Object.keys(part).length > 0 ? part : { budget: DEFAULT_BUDGET };
        const words = ["retrieve", ...store, ...flags(choice, RETRIEVE), "--", String(hash)];
        const { output, message } = await run(words);
        return output || message;
      } catch (error) {
        return String(error);
      }
    },
  };
}
