// Runs the binary as the `headroom` command, where install.js could not put it in place.
import { spawn } from "node:child_process";
import { delimiter, dirname } from "node:path";

import { packagedBinary } from "./binary.js";

/** @type {(error: unknown) => never} */
const fail = (error) => {
  console.error(`headroom: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
};

try {
  const binary = packagedBinary();
  // So `doctor` knows that the first `headroom` in PATH is itself, and not this launcher.
  process.env.PATH = dirname(binary) + delimiter + process.env.PATH;
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  // A terminal sends Ctrl-C to the child too, and a second one would cut its last output short.
  process.on("SIGINT", () => {});
  child.on("error", fail).on("exit", (status, signal) => {
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
    process.exitCode = status ?? 1;
  });
} catch (error) {
  fail(error);
}
