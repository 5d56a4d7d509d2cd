// Who answered the document: the browser's cache, a CDN's cache, or the server behind it.
export type Cache = "browser" | "hit" | "miss" | "unknown";

/**
 * How CDNs give their verdict in Server-Timing: in a name such as `cdn-cache-hit`, or in its description. A copy
 * that was refreshed or revalidated made the user wait for the server.
 */
const VERDICT = /^(?:cf|cdn-|x-)?cache(?:status)?[ -](?:(hit|stale)|miss|expired|bypass|dynamic|re)/i;

export const cacheOf = (entry: Partial<PerformanceNavigationTiming>): Cache => {
  // A CDN adds its verdict after whatever the server has said of a cache of its own.
  const verdict = entry.serverTiming
    ?.map(({ name, description }) => VERDICT.exec(`${name} ${description}`))
    .filter(Boolean)
    .pop();
  // A service worker hides the size of the transfer, also when it goes to the network.
  if (entry.transferSize == 0 && entry.decodedBodySize && !entry.workerStart) return "browser";
  return verdict ? (verdict[1] ? "hit" : "miss") : "unknown";
};
