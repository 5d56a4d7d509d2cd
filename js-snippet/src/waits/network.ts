// Keeps the page's recent requests. They give a wait its stages and its outcome, never its end.
import { guard, listen } from "../guard";
import { nowMs } from "./frames";
import { operationOf } from "./graphql";
import { changed } from "./mutations";
import { patch } from "./patch";
import type { PageRequest } from "./requests";

type Answer = (status?: number) => void;

const MAX_REQUESTS = 1000;
const MAX_MESSAGES = 200;

/** The oldest first. */
export const requests: PageRequest[] = [];
/** The latest to each address. */
export const latestRequests = new Map<string, PageRequest>();

/** An address, or a host's last two labels, or three as in example.co.uk. The list of public suffixes is too large. */
const siteOf = (address: string): string | undefined =>
  /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(/\/\/([^/:]*)/.exec(address)?.[1] || "")?.[0];

export const isThirdParty = (address: string): boolean => siteOf(address) != siteOf(location.href);

/** Whether the address is that of one of our scripts. */
export const isRumline = (address: string): boolean => /\/rumline[^/]*\.m?js/.test(address);

/** `onRequest` is told of each call that the page makes, and says whether the user has been idle. */
export const watchRequests = (ignored: RegExp, onRequest: (request: PageRequest) => boolean | undefined): void => {
  /** A network failure anywhere else may be a tracker that the user blocks. */
  const answeringHosts = new Set([location.host]);
  /** The latest turn of each request that may be a poll. */
  const turns = new Map<string, PageRequest>();
  /** The calls whose timing the browser has not reported yet. */
  let untimed: PageRequest[] = [];

  const remember = (request: PageRequest): boolean => {
    if (ignored.test(request.name)) return false;
    if (requests.length >= MAX_REQUESTS) {
      requests.splice(0, MAX_REQUESTS / 2);
      untimed = untimed.slice(-MAX_REQUESTS / 2);
      latestRequests.clear();
      turns.clear();
    }
    request._isThirdParty = isThirdParty(request.name);
    requests.push(request);
    latestRequests.set(request.name, request);
    return true;
  };

  /** Gives the function to call with the status: 0 for a failure on the network, none if the page gave up. */
  const begin = (address: string, options: RequestInit, messagesMs?: number[]): Answer => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options.body);
    // Numbers in the query are cursors and times.
    const pollKey = url.href.replace(/=\d+/g, "") + (operation || (typeof options.body == "string" && options.body.slice(0, 100)));
    const request: PageRequest = {
      name: url.href,
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _kind: "data",
      _method: (options.method || "GET").toUpperCase(),
      _operation: operation,
      _isBackground: options.keepalive || options.priority == "low" || options.mode == "no-cors",
      _messagesMs: messagesMs,
    };
    if (remember(request)) {
      const last = turns.get(pollKey);
      if (!messagesMs) untimed.push(request);
      if (onRequest(request)) {
        request._idleTurns = (last?._idleTurns || 0) + 1;
        request._firstIdleMs = last?._firstIdleMs || request._startMs;
      } else Object.assign(request, { _idleTurns: last?._idleTurns, _firstIdleMs: last?._firstIdleMs });
    }
    return (status) => {
      if (status) answeringHosts.add(url.host);
      turns.set(pollKey, request);
      request._hasFailed = status! >= 500 || (status == 0 && answeringHosts.has(url.host));
      // A failure may be the end, which needs a frame.
      request._answeredMs = request._hasFailed ? changed() : nowMs();
    };
  };

  patch(self, "fetch", (result: Promise<Response>, _, target: Request, options?: RequestInit) => {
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

  const calls = new WeakMap<XMLHttpRequest, { _method: string; _url: string; _answer?: Answer }>();
  // A change of state comes ahead of `load`, in which the page draws.
  const onXhr = guard((event: Event) => {
    const xhr = event.target as XMLHttpRequest;
    if (xhr.readyState > 1) calls.get(xhr)!._answer?.(event.type == "abort" ? undefined : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr: XMLHttpRequest, method: string, url: string) => {
    calls.set(xhr, { _method: method, _url: url });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr: XMLHttpRequest, body: string) => {
    const call = calls.get(xhr)!;
    call._answer = begin(call._url, { method: call._method, body });
    // A synchronous one is over already.
    if (xhr.readyState > 1) call._answer(xhr.status);
  });

  /** Nothing tells which message answers which, so all are taken to answer the page's latest. */
  const exchanges = new WeakMap<EventTarget, { _messagesMs: number[]; _answers: Answer[] }>();
  const onSocket = guard((event: Event) => {
    const exchange = exchanges.get(event.target!)!;
    for (const answer of exchange._answers.splice(0)) answer(event.type == "error" ? 0 : undefined);
    if (exchange._messagesMs.length < MAX_MESSAGES) exchange._messagesMs.push(nowMs());
  });
  const beginExchange = (socket: WebSocket, body?: string): void => {
    const messagesMs: number[] = [];
    const unanswered = exchanges.get(socket)?._answers.slice(-MAX_MESSAGES) || [];
    const answer = begin(socket.url, { method: "SEND", body }, messagesMs);
    exchanges.set(socket, { _messagesMs: messagesMs, _answers: [...unanswered, answer] });
    for (const type of ["message", "error"]) socket.addEventListener(type, onSocket, true);
  };
  patch(WebSocket.prototype, "send", (_, socket: WebSocket, body: string) => beginExchange(socket, body));
  for (const name of ["WebSocket", "EventSource"] as "WebSocket"[]) {
    self[name] = new Proxy(self[name], {
      construct(...args) {
        const socket = Reflect.construct(...args) as WebSocket;
        guard(beginExchange)(socket);
        return socket;
      },
    });
  }

  /** Safari tells a page no status, and no browser says so if a script was HTML. */
  const failedCode = new Set<string>();
  listen("error", (event) => {
    const tag = event.target as HTMLScriptElement & HTMLLinkElement;
    const url = tag.localName == "script" ? tag.src : tag.rel == "modulepreload" && tag.href;
    if (url && !(tag.async && isThirdParty(url))) {
      failedCode.add(url);
      const known = latestRequests.get(url);
      if (known) known._hasFailed = true;
      else remember({ name: url, _startMs: nowMs(), _answeredMs: nowMs(), _kind: "code", _hasFailed: true });
      changed();
    }
  });

  const onEntry = (entry: PerformanceResourceTiming & { contentType?: string }): void => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    const isData = /^(fetch|xml)/.test(initiatorType);
    // Browsers disagree on the initiator of a module or a preload, so the file's name tells.
    const isCode = !isData && /^script|\.(m?js|css)\b/.test(initiatorType + name) && !isRumline(name);
    const matching = untimed.filter((request) => request.name == name && request._startMs <= responseEnd).reverse();
    // Of several, it is one that has had its answer. But after a long task, the entry can come first.
    const known = matching.find((request) => request._answeredMs < Infinity) || matching[0];
    const hasFailed = isCode
      ? responseStatus >= 400 ||
        /html/.test(entry.contentType!) ||
        failedCode.has(name) ||
        (responseStatus == 0 && name.startsWith(origin + "/"))
      : responseStatus >= 500;
    if (known) {
      known._entry = entry;
      untimed = untimed.filter((request) => request != known);
    } else if (!latestRequests.get(name)?._messagesMs) {
      remember({
        name,
        _startMs: startTime,
        // The page may draw from the start of a stream.
        _answeredMs: (isData && entry.responseStart) || responseEnd,
        _kind: isData ? "data" : isCode ? "code" : undefined,
        _hasFailed: hasFailed,
        _isBackground: !isData && !isCode,
        _entry: entry,
      });
    }
    // A style's image has no event of its own, and another's can come before this entry.
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  };
  // The browser's own buffer stops at 250 entries.
  new PerformanceObserver(guard((list) => (list.getEntries() as PerformanceResourceTiming[]).forEach(onEntry))).observe({
    type: "resource",
    buffered: true,
  });
};
