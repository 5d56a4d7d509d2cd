// The page's recent requests. They give a route change its stages and its outcome, never its end.
import { guard } from "../guard";
import { nowMs } from "./frames";
import { changed, isObserving } from "./mutations";
import { patch } from "./patch";

export interface PageRequest {
  url: string;
  /** The same for every turn of a poll. Only `fetch` and XHR have one. */
  pollKey?: string;
  startMs: number;
  /** When the page got the headers, or learnt that there would be none. Infinite until then. */
  answeredMs: number;
  hasFailed?: boolean;
  /** An image, a beacon, or one that the page marked as unimportant. */
  isBackground?: boolean;
  /** How many times, one after another, it was made while the user did nothing. */
  idleTurns: number;
  /** Arrives with the end of the body, and never if the page leaves the body unread. */
  entry?: PerformanceResourceTiming;
}

const MAX_REQUESTS = 400;
/** Browsers round their clocks, so the same moment can read this much apart. */
export const ROUNDING_MS = 2;

/** The latest first. */
export let requests: PageRequest[] = [];

export const finishedMs = (request: PageRequest): number => request.entry?.responseEnd || request.answeredMs;

export const watchRequests = (ignored: RegExp): void => {
  /** A network failure anywhere else may be a tracker that the user blocks. */
  const answeringHosts = new Set([location.host]);

  const remember = (request: PageRequest): unknown =>
    ignored.test(request.url) || (requests = [request, ...requests].slice(0, MAX_REQUESTS));

  /** Gives the function to call with the status: 0 for a failure on the network, none if the page gave up. */
  const begin = (address: string, options?: RequestInit): ((status?: number) => void) => {
    const { host, href: url } = new URL(address, document.baseURI);
    // Numbers in the query are cursors and times. The body tells GraphQL's queries apart.
    const pollKey = url.replace(/=\d+/g, "") + (options?.body as string | undefined)?.slice?.(0, 100);
    const last = requests.find((request) => request.pollKey == pollKey && request.answeredMs < Infinity);
    const request: PageRequest = {
      url,
      pollKey,
      startMs: nowMs(),
      answeredMs: Infinity,
      isBackground: options?.keepalive || options?.priority == "low" || options?.mode == "no-cors",
      idleTurns: +!isObserving + (last?.idleTurns || 0),
    };
    remember(request);
    return (status) => {
      if (status) answeringHosts.add(host);
      request.hasFailed = status! >= 500 || (status == 0 && answeringHosts.has(host));
      // A failure may be the end, which needs a frame.
      request.answeredMs = request.hasFailed ? changed() : nowMs();
    };
  };

  patch(self, "fetch", (result: Promise<Response>, _, target: Request, options?: RequestInit) => {
    const answer = guard(begin(target["url"] || (target as unknown as string), options || target));
    const signal = options?.signal || target.signal;
    // The caller gets a derived promise, so that a rejection which it leaves unhandled is still reported.
    const derived = result.then(
      // An opaque response has the status 0 too.
      (response) => (answer(response?.status || undefined), response),
      (error: Error) => {
        // To give a request up is no failure, unless for taking too long. Not every reason can be made text.
        answer(signal?.aborted && !/Timeout/.test(guard(String)(signal.reason)!) ? undefined : 0);
        throw error;
      },
    );
    // An earlier wrapper may have put something on its promise, such as `abort`.
    for (const key in result) derived[key as never] ??= result[key as never];
    return derived;
  });

  const answers = new WeakMap<XMLHttpRequest, (status?: number) => void>();
  // A change of state comes ahead of `load`, in which the page draws.
  const onXhr = guard((event: Event) => {
    const xhr = event.target as XMLHttpRequest;
    if (xhr.readyState > 1) answers.get(xhr)!(event.type == "abort" ? undefined : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr: XMLHttpRequest, __, url: string) => {
    answers.set(xhr, begin(url));
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });

  // The browser's own buffer stops at 250 entries.
  new PerformanceObserver(
    guard((list) => {
      for (const entry of list.getEntries() as PerformanceResourceTiming[]) {
        const { name: url, startTime: startMs, responseEnd: answeredMs, initiatorType } = entry;
        const hasFailed = entry.responseStatus >= 500;
        const untimed = requests.filter((request) => request.url == url && !request.entry && request.startMs <= answeredMs);
        // Of several, it is one that has had its answer. But after a long task, the entry can come first.
        const known = untimed.find((request) => request.answeredMs < Infinity) || untimed[0];
        if (known) known.entry = entry;
        else {
          remember({
            url,
            startMs,
            answeredMs,
            hasFailed,
            // Browsers disagree on the initiator of a module or a preload, so the file's name tells.
            isBackground: !/^(script|fetch)|\.(m?js|css)\b/.test(initiatorType + url),
            idleTurns: 0,
            entry,
          });
        }
        // A style's image has no event of its own, and another's can come before this entry.
        if (/css|img/.test(initiatorType) || hasFailed) changed();
      }
    }),
  ).observe({ type: "resource", buffered: true });
};
