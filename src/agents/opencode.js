// Written by `headroom init opencode`; `headroom init opencode --undo` removes it.
import { execFile } from "node:child_process";

/** @type {{ hook: string[], rewrite: boolean }} */
const settings = { hook: [], rewrite: false };

/**
 * @typedef {{ command?: string }} Args
 * @typedef {{ output?: string, hookSpecificOutput?: { updatedInput: Args } }} Reply
 */

/**
 * The hook's reply. It is empty on any failure, as a throw would fail the user's command.
 * @param {object} request
 * @returns {Promise<Reply>}
 */
function ask(request) {
  const [program, ...args] = settings.hook;
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 30_000 }, (_, stdout) => resolve(stdout));
    child.stdin?.on("error", () => resolve("")).end(JSON.stringify(request));
  })
    .then((stdout) => JSON.parse(stdout))
    .catch(() => ({}));
}

export const Headroom = async () => ({
  /** @type {(input: { tool: string }, output: { args: Args }) => Promise<void>} */
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool !== "bash" || !settings.rewrite) return;
    const reply = await ask({ hook_event_name: "PreToolUse", tool_name: tool, tool_input: args });
    Object.assign(args, reply.hookSpecificOutput?.updatedInput);
  },
  /** @type {(input: { tool: string, args: Args }, output: { output: string }) => Promise<void>} */
  "tool.execute.after": async ({ tool, args }, result) => {
    if (tool !== "bash") return;
    const request = { hook_event_name: "PostToolUse", tool_name: tool, tool_input: args };
    const reply = await ask({ ...request, tool_response: result });
    result.output = reply.output ?? result.output;
  },
});
