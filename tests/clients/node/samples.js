export const KEY = "dummy-key";
export const MARKER = /\[headroom: .*headroom retrieve ([0-9a-f]{12,})/;
export const FATAL = "FATAL shard 7 lost its quorum";
export const LOG = Array.from({ length: 600 }, (_, n) => {
  const event = n === 300 ? FATAL : `INFO served order=${n * 7919} status=200`;
  return `2031-03-09T02:10:00Z ${event}\n`;
}).join("");
