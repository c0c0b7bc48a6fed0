// Puts the binary itself in the launcher's place, so that the command starts no Node.
// Where that cannot be done, the launcher goes on working.
import { linkSync, renameSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { packagedBinary } from "./binary.js";

// On Windows, and under other package managers, a shim hands the file to Node whatever it holds.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const launcher = fileURLToPath(new URL("../bin/headroom", import.meta.url));
  try {
    linkSync(packagedBinary(), `${launcher}.new`);
    renameSync(`${launcher}.new`, launcher);
  } catch (error) {
    console.warn(`headroom will start through Node: ${error}`);
  }
}
