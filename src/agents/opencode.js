// Written by `headroom init opencode`; `headroom init opencode --undo` removes it.
import { execFile } from "node:child_process";

/** @type {{ hook: string[], rewrite: boolean }} */
const settings = { hook: [], rewrite: false };

/**
 * @typedef {{ command?: string }} Args
 * @typedef {{ output?: string, hookSpecificOutput?: { updatedInput: Args } }} Reply
 * @typedef {{ content?: string | { text?: string }[], metadata?: object }} Result
 * @typedef {{ tool: string, input: Args, result?: Result }} ToolEvent
 * @typedef {(name: string, callback: (event: ToolEvent) => Promise<void>) => Promise<unknown>} Hook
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

/** @param {string} tool */
const isShell = (tool) => tool === "bash" || tool === "shell";

/**
 * The arguments to change before a command runs, if any.
 * @param {Args} args
 */
async function before(args) {
  if (!settings.rewrite) return undefined;
  const reply = await ask({ hook_event_name: "PreToolUse", tool_name: "bash", tool_input: args });
  return reply.hookSpecificOutput?.updatedInput;
}

/**
 * The text to show for a command's output.
 * @param {Args} args
 * @param {string} output
 * @param {object | undefined} metadata
 */
async function after(args, output, metadata) {
  const request = { hook_event_name: "PostToolUse", tool_name: "bash", tool_input: args };
  const reply = await ask({ ...request, tool_response: { output, metadata } });
  return reply.output ?? output;
}

export default {
  id: "headroom",

  // OpenCode 1 calls this.
  server: async () => ({
    /** @type {(input: { tool: string }, output: { args: Args }) => Promise<void>} */
    "tool.execute.before": async ({ tool }, { args }) => {
      if (isShell(tool)) Object.assign(args, await before(args));
    },
    /** @type {(input: { tool: string, args: Args }, result: { output: string, metadata?: object }) => Promise<void>} */
    "tool.execute.after": async ({ tool, args }, result) => {
      if (isShell(tool)) result.output = await after(args, result.output, result.metadata);
    },
  }),

  /**
   * OpenCode 2 calls this.
   * @param {{ tool?: { hook: Hook } }} context
   */
  async setup({ tool }) {
    await tool?.hook("execute.before", async (event) => {
      if (isShell(event.tool)) event.input = { ...event.input, ...(await before(event.input)) };
    });
    await tool?.hook("execute.after", async (event) => {
      const { input, result } = event;
      if (!isShell(event.tool) || !result?.content) return;
      const { content, metadata } = result;
      // The first part is the command's output, and the next has its exit status.
      const [first, ...rest] = typeof content === "string" ? [{ type: "text", text: content }] : content;
      if (!first?.text) return;
      const text = await after(input, first.text, metadata);
      if (text !== first.text) event.result = { ...result, content: [{ ...first, text }, ...rest] };
    });
  },
};
