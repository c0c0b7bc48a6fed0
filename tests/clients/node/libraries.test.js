// The real libraries, against the scripted model.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText, jsonSchema, stepCountIs, tool, wrapLanguageModel } from "ai";
import * as headroom from "headroom-filter";
import OpenAI from "openai";

import { FATAL, KEY, LOG, MARKER } from "./samples.js";

/**
 * Starts the scripted model, and gives the results that it has seen after this client's work.
 * @param {(string | object)[]} commands
 * @param {(url: string) => Promise<unknown>} client
 * @returns {Promise<string[]>}
 */
async function resultsOf(commands, client) {
  const model = spawn("python3", ["model.py", JSON.stringify(commands)]);
  try {
    const url = String(await once(model.stdout, "data")).trim();
    await client(url);
    return /** @type {string[]} */ (await (await fetch(url)).json());
  } finally {
    model.kill();
  }
}

/** @type {(result: string) => Promise<void>} */
async function assertDigest(result) {
  assert.ok(result.includes(FATAL) && result.length < LOG.length / 10, result.slice(0, 300));
  assert.equal(await headroom.retrieve(MARKER.exec(result)?.[1] ?? ""), LOG);
}

/** @type {Record<string, (url: string) => Promise<unknown>>} */
const clients = {
  openai: (baseURL) =>
    new OpenAI({ baseURL, apiKey: KEY, fetch: headroom.fetch }).responses.create({
      model: "m",
      tools: [{ type: "function", name: "bash", parameters: {}, strict: false }],
      input: [
        { type: "function_call", call_id: "a", name: "bash", arguments: "{}" },
        { type: "function_call_output", call_id: "a", output: LOG },
      ],
    }),
  anthropic: (baseURL) =>
    new Anthropic({ baseURL, apiKey: KEY, fetch: headroom.createFetch({ budget: 400 }) }).messages
      .stream({
        model: "m",
        max_tokens: 9,
        tools: [{ name: "bash", input_schema: { type: "object" } }],
        messages: [
          { role: "assistant", content: [{ type: "tool_use", id: "a", name: "bash", input: {} }] },
          { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: LOG }] },
        ],
      })
      .finalText(),
  google: (baseUrl) =>
    new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl, fetch: headroom.fetch } }).models.generateContent({
      model: "m",
      config: { tools: [{ functionDeclarations: [{ name: "bash" }] }] },
      contents: [
        { role: "model", parts: [{ functionCall: { name: "bash", args: {} } }] },
        { role: "user", parts: [{ functionResponse: { name: "bash", response: { output: LOG } } }] },
      ],
    }),
  "a Request": (url) => {
    const body = { tools: [{ name: "bash" }], messages: [{ role: "tool", content: LOG }] };
    const init = { method: "POST", body: JSON.stringify(body) };
    return headroom.fetch(new Request(`${url}/v1/chat/completions`, init));
  },
};

for (const [name, client] of Object.entries(clients)) {
  test(`fetch sends a digest for ${name}`, async () => {
    const [result] = await resultsOf([], client);
    await assertDigest(result);
  });
}

test("an agent of the AI SDK reads a digest and retrieves", async () => {
  const { name, description, parameters, execute } = headroom.retrievalTool();
  const [digest, retrieved] = await resultsOf(["./service", { lines: "1-200" }], (baseURL) =>
    generateText({
      model: wrapLanguageModel({
        model: createOpenAI({ baseURL, apiKey: KEY }).chat("m"),
        middleware: headroom.middleware(),
      }),
      tools: {
        bash: tool({ inputSchema: jsonSchema({ type: "object" }), execute: async () => LOG }),
        [name]: tool({ description, inputSchema: jsonSchema(parameters), execute }),
      },
      stopWhen: stepCountIs(5),
      prompt: "Go",
    }),
  );
  await assertDigest(digest);
  assert.equal(retrieved, LOG.split(/(?<=\n)/, 200).join(""));
});
