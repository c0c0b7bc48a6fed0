// Finds and runs the binary, and decides what its failure means.
import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** A call takes milliseconds, and some seconds for a gigabyte. */
const TIMEOUT_MS = 60_000;
/** With this status `retrieve` says that it has the original, and nothing in it matched. */
const NO_MATCH = 1;

export class HeadroomError extends Error {
  name = "HeadroomError";
}

/** @type {typeof import("../index.d.ts").binary} */
export function binary() {
  return process.env.HEADROOM_BINARY || packagedBinary();
}

/** @returns {string} */
export function packagedBinary() {
  const name = `headroom-filter-${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "headroom.exe" : "headroom";
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/${file}`);
  } catch (cause) {
    throw new HeadroomError(`the binary is missing: install ${name} too`, { cause });
  }
}

/**
 * Runs the binary on this text. Any end but success, or finding no match, is an error.
 * @param {string[]} words
 * @param {string} text
 * @returns {Promise<{ output: string, message: string }>}
 */
export function run(words, text = "") {
  const settings = { timeout: TIMEOUT_MS, maxBuffer: Infinity, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(binary(), words, settings, (error, output, stderr) => {
      const message = stderr.trim();
      if (!error && message) process.emitWarning(message, "HeadroomWarning");
      if (!error || (error.code === NO_MATCH && words[0] === "retrieve")) {
        resolve({ output, message });
      } else {
        const ending = error.signal ?? error.code;
        reject(new HeadroomError(message || `cannot run headroom: ${ending}`));
      }
    });
    // If it ends before it has read everything, its status says why.
    child.stdin?.on("error", () => {}).end(text);
  });
}

/**
 * Warns that a text is to pass unchanged, or throws if it had to be masked.
 * @param {unknown} failure
 * @param {import("../index.d.ts").FilterOptions} options
 * @returns {void}
 */
export function excuse(failure, options) {
  const cause = failure instanceof Error ? failure.message : failure;
  if (options.redact || settingsRedact(options.config)) {
    throw new HeadroomError(`${cause}; nothing passes unmasked`);
  }
  process.emitWarning(`${cause}; the text passes unchanged`, "HeadroomWarning");
}

/**
 * Whether any file of settings seems to ask for redaction. The binary cannot be asked now.
 * @param {string | undefined} config
 * @returns {boolean}
 */
function settingsRedact(config) {
  const folders = [join(usersSettings(), "headroom-filter"), process.cwd()];
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(dirname(folder));
  }
  const named = config || process.env.HEADROOM_CONFIG || "";
  return [named, ...folders.map((folder) => join(folder, "headroom.toml"))]
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    // Without its zero bytes, ASCII in UTF-16 reads the same.
    .map((file) => readFileSync(file, "latin1").replaceAll("\0", ""))
    .some((text) => /^[^#\n]*redact\W*true/m.test(text));
}

/** @returns {string} */
function usersSettings() {
  if (process.platform === "win32") return process.env.APPDATA ?? "";
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
}
