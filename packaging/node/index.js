// index.d.ts describes all of these.
export { HeadroomError, binary } from "./lib/binary.js";
export { createFetch, fetch, middleware } from "./lib/clients.js";
export { shorten } from "./lib/requests.js";
export { retrievalTool } from "./lib/retrieval-tool.js";
export { compress, retrieve } from "./lib/text.js";
