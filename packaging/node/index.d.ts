/**
 * Shortens tool output for a language model: the fewest tokens that still hold the answer.
 *
 * Each call runs the `headroom` binary that was installed with this package. Each option is that
 * command's flag of the same name, which `headroom --help` explains.
 */

export interface StoreOptions {
  store?: string;
  config?: string;
}

export interface FilterOptions extends StoreOptions {
  budget?: number;
  query?: string;
  keep?: string | readonly string[];
  drop?: string | readonly string[];
  lossless?: boolean;
  redact?: boolean;
  noStore?: boolean;
}

export interface CompressOptions extends FilterOptions {
  format?: string;
  against?: string;
}

export interface RequestOptions extends FilterOptions {
  include?: string | readonly string[];
  exclude?: string | readonly string[];
  role?: string | readonly string[];
  canRetrieve?: boolean;
  exactReads?: boolean;
  retire?: boolean;
  deferTools?: boolean;
}

export interface RetrieveOptions extends StoreOptions {
  lines?: string;
  grep?: string;
  ignoreCase?: boolean;
  context?: number;
  beforeContext?: number;
  afterContext?: number;
  since?: string;
  until?: string;
  query?: string;
  sql?: string;
  path?: string;
  source?: string;
  budget?: number;
  all?: boolean;
}

export interface Compressed {
  /** What the model should read. */
  text: string;
  /** The original's name for `retrieve`, or `null` if nothing is omitted. */
  hash: string | null;
  /** Both counts are 0 if the binary failed. */
  tokensIn: number;
  tokensOut: number;
  format: string;
}

export type Fetch = typeof globalThis.fetch;

/** The binary could not do what was asked. */
export class HeadroomError extends Error {}

/** The path of the binary: `HEADROOM_BINARY`, or the one that came with this package. */
export function binary(): string;

/**
 * The shorter form of a text. If the binary fails, that is the text itself, with a process
 * warning. If redaction was asked for, it rejects with a `HeadroomError` instead.
 */
export function compress(text: string, options?: CompressOptions): Promise<Compressed>;

/**
 * An original, or the part of it that the options choose. It is empty if nothing matches. An
 * unknown hash or a bad request rejects with a `HeadroomError`.
 */
export function retrieve(hash: string, options?: RetrieveOptions): Promise<string>;

/**
 * A copy of a request, or of a list of messages, with its tool results shortened. It may be JSON
 * text. All that does not change is shared with the original. A failure is treated as by `compress`.
 */
export function shorten<T extends object | string>(request: T, options?: RequestOptions): Promise<T>;

/** A `fetch` for the official SDKs, which shortens each chat request as the proxy would. */
export const fetch: Fetch;

/** The same with options, and around a `fetch` of your own. */
export function createFetch(options?: RequestOptions & { fetch?: Fetch }): Fetch;

/** Middleware for the AI SDK's `wrapLanguageModel`, which does the same for any provider. */
export function middleware(options?: RequestOptions): {
  readonly specificationVersion: "v3";
  transformParams<P extends { prompt: unknown; tools?: unknown }>(call: { params: P }): Promise<P>;
};

/** The tool with which a model gets back what was omitted. Give it the same `store`. */
export function retrievalTool(options?: StoreOptions): {
  /** By this name, headroom knows that the model can retrieve, and leaves the results alone. */
  name: "headroom_retrieve";
  description: string;
  /** The JSON Schema of its arguments. */
  parameters: {
    type: "object";
    properties: Record<string, { type: "string" | "integer"; description: string }>;
    required: string[];
  };
  /** The answer to a model's call. A mistake in it gets an answer that the model can read. */
  execute(input: unknown): Promise<string>;
};
