// `compress`, `retrieve`, `shorten`, the retrieval tool and the command.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { HeadroomError, compress, retrievalTool, retrieve, shorten } from "headroom-filter";

import { FATAL, LOG, MARKER } from "./samples.js";

/** @type {(content: string) => { model: string, messages: { role: string, content: string }[] }} */
const requestWith = (content) => ({ model: "m", messages: [{ role: "tool", content }] });

test("a log folds and comes back", async () => {
  const log = LOG.replaceAll("\n", "\r\n").replaceAll("served", "sérvé 注文 😀");
  const { text, hash, tokensIn, tokensOut } = await compress(log, { query: "--no-store" });
  assert.ok(hash && text.includes(FATAL) && tokensOut < tokensIn / 10);
  assert.equal(await retrieve(hash), log);
  assert.match(await retrieve(hash, { grep: "fatal", ignoreCase: true }), /^301:/);
  assert.equal(await retrieve(hash, { grep: "no such line" }), "");
  await assert.rejects(retrieve("0123456789ab"), HeadroomError);
});

test("a request keeps its type, and all that is no result", async () => {
  const extras = { image: new Uint8Array(9), link: new URL("http://a.example"), run: () => 1 };
  const request = { ...requestWith(LOG), ...extras };
  const short = await shorten(request, { budget: 200 });
  assert.match(short.messages[0].content, MARKER);
  assert.deepEqual({ ...short, messages: request.messages }, request);
  assert.equal(request.messages[0].content, LOG);
  const body = await shorten(JSON.stringify(requestWith(LOG)), { budget: 200 });
  assert.deepEqual(JSON.parse(body).messages, short.messages);
});

test("a failure passes the text, unless it had to be masked", async (context) => {
  const config = join(mkdtempSync(join(homedir(), "test-")), "own.toml");
  writeFileSync(config, "redact = true\n");
  assert.equal((await compress("password=hunter2", { config })).text, "password=REDACTED_1");
  context.after(() => delete process.env.HEADROOM_BINARY);
  for (const program of ["/no/such/program", "/bin/false", "/bin/echo"]) {
    process.env.HEADROOM_BINARY = program;
    const [[warning], short] = await Promise.all([once(process, "warning"), compress(LOG)]);
    assert.match(warning.message, /passes unchanged/);
    assert.equal(short.text, LOG);
    await assert.rejects(compress(LOG, { redact: true }), /unmasked/);
    await assert.rejects(shorten(requestWith(LOG), { config }), /unmasked/);
  }
  // @ts-expect-error The option is misspelt.
  await assert.rejects(compress(LOG, { redcat: true }), TypeError);
});

test("the retrieval tool answers mistakes too", async () => {
  const [{ hash }, { execute }] = [await compress(LOG), retrievalTool()];
  assert.ok((await execute({ hash, grep: "FATAL", sql: "", store: "/none" })).includes(FATAL));
  assert.match(await execute(JSON.stringify({ hash, grep: "absent" })), /no line/);
  assert.match(await execute({ hash: "--help" }), /is not a hash/);
});

test("the command is the binary itself, and its launcher does the same", () => {
  const command = "node_modules/.bin/headroom";
  assert.notEqual(readFileSync(command).subarray(0, 2).toString(), "#!");
  const launcher = "node_modules/headroom-filter/lib/launch.js";
  const launched = execFileSync(process.execPath, [launcher], { input: LOG });
  assert.deepEqual(launched, execFileSync(command, { input: LOG }));
  assert.equal(spawnSync(process.execPath, [launcher, "run", "sh", "-c", "exit 7"]).status, 7);
});
