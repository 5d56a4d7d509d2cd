// Who answered the document: the browser's cache, a CDN's cache, or the server behind it.
export type Cache = "browser" | "hit" | "miss" | "unknown";

/** The names under which CDNs give their verdict in Server-Timing. An app may use the last for a cache of its own. */
const VERDICT_NAMES = [/^(cf-?cache|(cdn|edge|x)-cache|hit-state|varnish)/i, /^cache(-status)?$/i];
const HIT = /hit|stale|updating/i;
/** A copy that had to be revalidated made the user wait for the server. */
const MISS = /miss|expired|pass|dynamic|refresh|revalidat/i;

export const cacheOf = (entry: Partial<PerformanceNavigationTiming> & { deliveryType?: string }): Cache => {
  // A service worker hides the size of the transfer, also when it goes to the network.
  if (entry.transferSize == 0 && entry.decodedBodySize && (!entry.workerStart || entry.deliveryType)) return "browser";
  for (const names of VERDICT_NAMES) {
    for (const { name, description } of entry.serverTiming || []) {
      const verdict = description || name;
      if (names.test(name) && HIT.test(verdict)) return "hit";
      if (names.test(name) && MISS.test(verdict)) return "miss";
    }
  }
  return "unknown";
};
