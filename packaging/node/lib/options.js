// The options that each call takes, and the flags that they become.

export const STORE = ["store", "config"];
const FILTER = [...STORE, "budget", "query", "keep", "drop", "lossless", "redact", "noStore"];
export const COMPRESS = [...FILTER, "format", "against"];
export const REQUEST = [
  ...FILTER,
  ...["include", "exclude", "role", "canRetrieve", "exactReads", "retire", "deferTools"],
];
export const RETRIEVE = [
  ...STORE,
  ...["lines", "grep", "ignoreCase", "context", "beforeContext", "afterContext"],
  ...["since", "until", "query", "sql", "path", "source", "budget", "all"],
];

/**
 * A value is joined to its flag, so none can be taken for another.
 * @param {object} options
 * @param {string[]} known
 * @returns {string[]}
 */
export function flags(options, known) {
  return Object.entries(options).flatMap(([name, given]) => {
    // A misspelt `redact` must not pass for a failure of the binary, which lets the text through.
    if (!known.includes(name)) throw new TypeError(`unknown option: ${name}`);
    const flag = `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    const values = [given].flat().filter((value) => value != null && value !== false);
    return values.map((value) => (value === true ? flag : `${flag}=${value}`));
  });
}
