// Keeps the page's recent downloads. They give a wait its stages and its outcome, never its end.
import { observeEntries } from "../entries";
import { guard, listen } from "../guard";
import { AT_ONCE_MS, type Activity, isRumline, isThirdParty } from "./activity";
import { nowMs } from "./frames";
import { operationOf } from "./graphql";
import { changed } from "./mutations";
import { patch } from "./patch";

/**
 * Takes the status: 0 for a failure on the network, none if there is none to tell. An answer that comes as an
 * event has that event's time, since Chromium calls the page's earlier listeners first, and those draw.
 */
type Answer = (status?: number, answeredMs?: number) => void;

const MAX_DOWNLOADS = 1000;
/** Nothing tells which message on a socket answers which, and the first may only confirm. So this many are answers. */
const SOCKET_ANSWERS = 4;

/** The latest first. */
export const downloads: Activity[] = [];

/** `onRequest` is told of each call that the page makes, and says whether the user is idle. */
export const watchNetwork = (ignored: RegExp, onRequest: (request: Activity) => boolean): void => {
  /** A network failure anywhere else may be a tracker that the user blocks. */
  const answeringHosts = new Set([location.host]);

  const remember = (download: Activity): unknown =>
    !ignored.test(download.name) && downloads.unshift(download) && downloads.splice(MAX_DOWNLOADS);

  const begin = (address: string, options: RequestInit, isSocket?: boolean): Answer => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options.body);
    // Numbers in the query are cursors and times.
    const pollKey =
      url.href.replace(/=\d+/g, "") + (operation || (options.body as string | undefined)?.slice?.(0, 100));
    const last = downloads.find((download) => download._pollKey == pollKey && download._answeredMs < Infinity);
    let request: Activity = {
      name: url.href,
      _kind: "request",
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _method: options.method,
      _operation: operation,
      _isBackground: options.keepalive || options.priority == "low" || options.mode == "no-cors",
      _isSocket: isSocket,
      _pollKey: pollKey,
    };
    if (remember(request)) request._idleTurns = +onRequest(request) + (last?._idleTurns || 0);
    return (status, answeredMs) => {
      if (status) answeringHosts.add(url.host);
      if (isSocket && request._answeredMs < Infinity) remember((request = { ...request }));
      request._hasFailed = status! >= 500 || (status == 0 && answeringHosts.has(url.host));
      request._answeredMs = answeredMs || nowMs();
      // A failure may be the end, which needs a frame.
      if (request._hasFailed) changed();
    };
  };

  patch(window, "fetch", (result: Promise<Response>, _, target: Request, options?: RequestInit) => {
    const answer = guard(begin(target.url || (target as unknown as string), options || target));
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

  const calls = new WeakMap<XMLHttpRequest, { method: string; name: string; _answer?: Answer }>();
  // A change of state comes ahead of `load`, in which the page draws.
  const onXhr = guard((event: { target: unknown; type?: string; timeStamp?: number }) => {
    const xhr = event.target as XMLHttpRequest;
    if (xhr.readyState > 1) calls.get(xhr)!._answer!(event.type == "abort" ? undefined : xhr.status, event.timeStamp);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr: XMLHttpRequest, method: string, name: string) => {
    calls.set(xhr, { method, name });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr: XMLHttpRequest, body: string) => {
    const call = calls.get(xhr)!;
    call._answer = begin(call.name, { ...call, body });
    // A synchronous one is over already.
    onXhr({ target: xhr });
  });

  patch(WebSocket.prototype, "send", (_, socket: WebSocket, body: string) => {
    const answer = begin(socket.url, { method: "SEND", body }, true);
    const awaitMessage = (left: number): unknown =>
      left &&
      socket.addEventListener(
        "message",
        guard((event) => (answer(undefined, event.timeStamp), awaitMessage(left - 1))),
        { once: true },
      );
    awaitMessage(SOCKET_ANSWERS);
  });

  // Safari tells a page no status. An async script of another site may be a tracker that the user blocks.
  listen("error", (event) => {
    const tag = event.target as HTMLScriptElement;
    const script: Activity = {
      name: tag.src,
      _kind: "scripts",
      _startMs: nowMs(),
      _answeredMs: changed(),
      _hasFailed: true,
    };
    if (tag.localName == "script" && !(tag.async && isThirdParty(script))) remember(script);
  });

  // The browser's own buffer stops at 250 entries.
  observeEntries("resource", (entry: PerformanceResourceTiming & { contentType: string }) => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    // Browsers disagree on the initiator of a module or a preload, so the file's name tells.
    const kind = /^(fetch|xml)/.test(initiatorType)
      ? "request"
      : /^script|\.m?js\b/.test(initiatorType + name)
        ? "scripts"
        : /\.css\b/.test(name)
          ? "styles"
          : "resources";
    // A server may answer for a file that is gone with the app's page. The status 0 is a connection that was cut.
    const hasFailed =
      kind == "scripts"
        ? responseStatus >= 400 || /html/.test(entry.contentType) || (responseStatus == 0 && name.startsWith(origin))
        : responseStatus >= 500;
    // A call is dated after it was made, which on a busy machine can be after a quick answer.
    const untimed = downloads.filter(
      (call) => call.name == name && call._pollKey && !call._entry && call._startMs < responseEnd + AT_ONCE_MS,
    );
    // Of several, it is one that has had its answer. But after a long task, the entry can come first.
    const known = untimed.find((call) => call._answeredMs < Infinity) || untimed[0];
    if (known) {
      known._startMs = startTime;
      known._entry = entry;
    } else {
      const isBackground = kind == "resources" || isRumline(name);
      remember({
        name,
        _kind: kind,
        _startMs: startTime,
        _answeredMs: responseEnd,
        _hasFailed: hasFailed,
        _isBackground: isBackground,
        _entry: entry,
      });
    }
    // A style's image has no event of its own, and another's can come before this entry.
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  });
};
