// src/guard.ts
var guard = (action) => (...args) => {
  try {
    const root = window.Zone?.root;
    return root ? root.run(() => action(...args)) : action(...args);
  } catch {
  }
};
var listen = (type, action) => addEventListener(type, guard(action), true);

// src/shared.ts
var shared = () => window[/* @__PURE__ */ Symbol.for("rumline")] ||= {};

// src/waits/patch.ts
var patch = (host, name, after) => {
  const original = host[name];
  host[name] = function(...args) {
    const result = original.apply(this, args);
    return guard(after)(result, this, ...args) || result;
  };
};

// src/waits/address.ts
var routeOf = (address) => address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");
var currentQuery = () => location.href.split("?")[1];
var onNavigation = (type, action) => window.navigation?.addEventListener(type, guard(action));
var watchAddress = (onRoute, onQuery) => {
  let route = routeOf(location);
  let query = currentQuery();
  const check2 = (isReplaced) => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(isReplaced);
  };
  for (const method of ["pushState", "replaceState"]) {
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check2(method == "replaceState"));
  }
  listen("popstate", () => check2());
  onNavigation("currententrychange", (event) => check2(event.navigationType == "replace"));
};

// src/waits/frames.ts
var frames = [];
var nowMs = () => performance.now();
var afterPaint = (action, onBegin) => (
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => {
    onBegin?.();
    setTimeout(guard(action), 0, nowMs());
  })
);
var forgetFrames = () => frames = [];
var awaitFrame = (onBegin, onPainted3) => afterPaint((beganMs) => {
  frames.push({ _beganMs: beganMs, _paintedMs: nowMs() });
  onPainted3();
}, onBegin);
var paintedAfter = (changedMs) => frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;

// src/waits/mutations.ts
var MAX_CHANGES = 200;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var mutatedMs = 0;
var floodedMs = 0;
var changesInFrame = 0;
var observer;
var onPainted;
var roots = /* @__PURE__ */ new Set();
var changed = () => {
  if (roots.size && !changesInFrame++) awaitFrame(beginFrame, onPainted);
  return lastChangedMs = nowMs();
};
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && (drawnAt.get(node) || floodedMs) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
var beginFrame = () => {
  if (changesInFrame > MAX_CHANGES) for (const root of roots) observe(root);
  changesInFrame = 0;
};
var onMutations = guard((records) => {
  const changedMs = mutatedMs = changed();
  for (const record of records) {
    if (++changesInFrame > MAX_CHANGES) {
      floodedMs = changedMs;
      return observer.disconnect();
    }
    const { type, target } = record;
    if (type == "attributes") restyledAt.set(target, changedMs);
    else {
      const isText = type == "characterData";
      const place = isText ? target.parentNode : target;
      if (place && (isText || record.removedNodes.length)) {
        const times = rewrittenAt.get(place) || [];
        if (times[0] != changedMs) rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
      }
      for (const node of isText || record.addedNodes[MAX_CHANGES] ? [target] : record.addedNodes)
        drawnAt.set(node, changedMs);
    }
  }
});
var drawn = (node) => void drawnAt.set(node, changed());
var onEvent = guard((event) => event.type == "scroll" ? changed() : drawn(event.target));
var observeRoot = (root) => {
  if (!roots.has(root)) {
    roots.add(root);
    observe(root);
    for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
  }
};
var startObserving = (listener) => {
  onPainted = listener;
  forgetFrames();
  drawnAt = /* @__PURE__ */ new WeakMap();
  rewrittenAt = /* @__PURE__ */ new WeakMap();
  observeRoot(document);
};
var stopObserving = () => {
  roots.clear();
  observer.disconnect();
};
var prepareObserving = () => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root, host) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas) => drawn(canvas));
};

// src/entries.ts
var supports = (entryType) => PerformanceObserver.supportedEntryTypes.includes(entryType);
var observeEntries = (type, action) => supports(type) && new PerformanceObserver(
  (list) => list.getEntries().map(guard(action))
).observe({
  type,
  buffered: true
});

// src/waits/activity.ts
var ROUNDING_MS = 2;
var AT_ONCE_MS = 50;
var REACTION_MS = 200;
var finishedMs = (activity) => activity._entry?.responseEnd || activity._answeredMs;
var precedes = (request, ms) => request._answeredMs <= ms + ROUNDING_MS && ms < Math.max(request._answeredMs, finishedMs(request)) + REACTION_MS;
var isPoll = (request) => request._idleTurns > 1;
var byStart = (activities) => [...activities].sort((a, b) => a._startMs - b._startMs);
var siteOf = (address) => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(new URL(address).hostname)?.[0];
var isThirdParty = (activity) => siteOf(activity.name) != siteOf(location.href);
var isRumline = (address) => /\/rumline[^/]*\.m?js/.test(address);

// src/waits/graphql.ts
var DEFINITION = /^\s*(?:query|mutation) (\w+) ?[({]/m;
var operationOf = (url, body) => {
  const sent = /"(query|operationName)"/.test(body) ? [JSON.parse(body)].flat()[0] : Object.fromEntries(url.searchParams);
  return /^[a-z]\w{0,63}$/i.exec(sent.operationName || DEFINITION.exec(sent.query)?.[1] || "")?.[0];
};

// src/waits/network.ts
var MAX_DOWNLOADS = 1e3;
var SOCKET_ANSWERS = 4;
var downloads = [];
var watchNetwork = (ignored, onRequest) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const remember = (download) => !ignored.test(download.name) && downloads.unshift(download) && downloads.splice(MAX_DOWNLOADS);
  const begin2 = (address, options, isSocket) => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options.body);
    const pollKey = url.href.replace(/=\d+/g, "") + (operation || options.body?.slice?.(0, 100));
    const last = downloads.find((download) => download._pollKey == pollKey && download._answeredMs < Infinity);
    let request = {
      name: url.href,
      _kind: "request",
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _method: options.method,
      _operation: operation,
      _isBackground: options.keepalive || options.priority == "low" || options.mode == "no-cors",
      _isSocket: isSocket,
      _pollKey: pollKey
    };
    if (remember(request)) request._idleTurns = +onRequest(request) + (last?._idleTurns || 0);
    return (status, answeredMs) => {
      if (status) answeringHosts.add(url.host);
      if (isSocket && request._answeredMs < Infinity) remember(request = { ...request });
      request._hasFailed = status >= 500 || status == 0 && answeringHosts.has(url.host);
      request._answeredMs = answeredMs || nowMs();
      if (request._hasFailed) changed();
    };
  };
  patch(window, "fetch", (result, _, target, options) => {
    const answer = guard(begin2(target.url || target, options || target));
    const signal = options?.signal || target.signal;
    const derived = result.then(
      // An opaque response has the status 0 too.
      (response) => (answer(response?.status || void 0), response),
      (error) => {
        answer(signal?.aborted && !/Timeout/.test(guard(String)(signal.reason)) ? void 0 : 0);
        throw error;
      }
    );
    for (const key in result) derived[key] ??= result[key];
    return derived;
  });
  const calls = /* @__PURE__ */ new WeakMap();
  const onXhr = guard((event) => {
    const xhr = event.target;
    if (xhr.readyState > 1) calls.get(xhr)._answer(event.type == "abort" ? void 0 : xhr.status, event.timeStamp);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, method, name) => {
    calls.set(xhr, { method, name });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr, body) => {
    const call = calls.get(xhr);
    call._answer = begin2(call.name, { ...call, body });
    onXhr({ target: xhr });
  });
  patch(WebSocket.prototype, "send", (_, socket, body) => {
    const answer = begin2(socket.url, { method: "SEND", body }, true);
    const awaitMessage = (left) => left && socket.addEventListener(
      "message",
      guard((event) => (answer(void 0, event.timeStamp), awaitMessage(left - 1))),
      { once: true }
    );
    awaitMessage(SOCKET_ANSWERS);
  });
  listen("error", (event) => {
    const tag = event.target;
    const script = {
      name: tag.src,
      _kind: "scripts",
      _startMs: nowMs(),
      _answeredMs: changed(),
      _hasFailed: true
    };
    if (tag.localName == "script" && !(tag.async && isThirdParty(script))) remember(script);
  });
  observeEntries("resource", (entry) => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    const kind = /^(fetch|xml)/.test(initiatorType) ? "request" : /^script|\.m?js\b/.test(initiatorType + name) ? "scripts" : /\.css\b/.test(name) ? "styles" : "resources";
    const hasFailed = kind == "scripts" ? responseStatus >= 400 || /html/.test(entry.contentType) || responseStatus == 0 && name.startsWith(origin) : responseStatus >= 500;
    const untimed = downloads.filter(
      (call) => call.name == name && call._pollKey && !call._entry && call._startMs < responseEnd + AT_ONCE_MS
    );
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
        _entry: entry
      });
    }
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  });
};

// src/waits/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_SHARE = 0.02;
var RICH_SHARE = 0.06;
var FADE_MS = 500;
var weightOf = (pieces) => {
  let weight = 0;
  for (const piece of pieces) weight += piece._weight;
  return weight;
};
var latestMs = (pieces) => Math.max(0, ...pieces.map((piece) => piece._drawnMs));
var mostlyDrawnMs = (pieces, factorOf) => {
  let total = 0;
  const runningTotals = pieces.sort((a, b) => a._drawnMs - b._drawnMs).map((piece) => total += factorOf(piece) * piece._weight);
  return pieces.find((_, index) => runningTotals[index] > total * CONTENT_SHARE)?._drawnMs || 0;
};
var placeholdersGoneMs = (main, content) => {
  const goneMs = content._placeholderGoneMs;
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const wasRich = weightOf(main.filter((piece) => piece._drawnMs < goneMs)) > RICH_SHARE;
  return Math.max(content._uncoveredMs, wasRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};

// src/waits/failure.ts
var ERROR_TEXT = /went wrong|(application|unexpected) error|failed to load/i;
var failedRequest = (requests) => requests.find(
  (request) => request._hasFailed && !requests.some(
    (retry) => retry.name == request.name && retry._pollKey == request._pollKey && retry._startMs > request._answeredMs
  )
);
var errorShownMs = (pieces, requests, failedMs, isSurely) => {
  const after = pieces.filter((piece) => piece._drawnMs >= failedMs - ROUNDING_MS);
  const isMessage = ({ _drawnMs: drawnMs }) => isSurely || drawnMs < failedMs + 2 * REACTION_MS && !requests.some((other) => !other._hasFailed && other._answeredMs > failedMs && precedes(other, drawnMs));
  return weightOf(after) < RICH_SHARE ? latestMs(after.filter(isMessage)) : 0;
};
var saysError = (pieces) => weightOf(pieces) < RICH_SHARE && pieces.some((piece) => ERROR_TEXT.test(piece._text?.data));

// src/waits/layout.ts
var MAX_PLACEHOLDER_LENGTH = 100;
var BAR_PX = 200;
var EDGE_PX = 40;
var saysLittle = (element) => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var findMain = () => [...document.querySelectorAll("main,[role=main]")].find((main) => {
  const box = main.getBoundingClientRect();
  return box.width && box.top < innerHeight / 2;
});
var isBeside = (element, box, main) => element.matches("nav,aside,footer") || (main && !main.contains(element) ? !element.contains(main) : box.height < BAR_PX ? !main && element.localName == "header" : box.width > 0 && box.width < innerWidth / 4 && (box.left < EDGE_PX || box.right > innerWidth - EDGE_PX));
var isOverlay = (element, style, viewportShare) => element.matches("dialog,[role=dialog]") || style.position == "fixed" && viewportShare < 0.5;
var isCover = (element, style, viewportShare) => viewportShare > 0.9 && style.position == "fixed" && !(+style.zIndex < 0) && style.backgroundColor.startsWith("rgb(") && saysLittle(element);
var placeholderElement = (element, style) => element.matches("[aria-busy=true],[role=progressbar]:not([aria-valuenow])") || element.matches("[class*=spinner i],[class*=skeleton i]") && element.getBoundingClientRect().height && saysLittle(element) ? 2 /* Certain */ : style.animationIterationCount == "infinite" ? 1 /* Possible */ : 0 /* None */;
var placeholderText = (text) => /^loading(.{0,30}(…|\.\.\.))?$/i.test(text) ? 2 /* Certain */ : /^.{0,30}(…|\.\.\.)$/.test(text) ? 1 /* Possible */ : 0 /* None */;

// src/waits/trigger.ts
var UNSEEN_WAIT_MS = 1e3;
var newTrigger = (event) => {
  const path = (event?.composedPath() || []).filter((node) => node.localName);
  const isTyping = event?.type == "keydown" ? event.key != "Enter" : event?.inputType;
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !(isTyping || event.button || event.ctrlKey || event.metaKey)
  );
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control: path.find((node) => node.matches("a,button,input")) || (/key|input/.test(event?.type) ? path[0] || document.body : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && routeOf(link)
  };
  afterPaint(() => trigger._handledMs = nowMs());
  return trigger;
};
var requestsOf = (trigger, downloads2) => {
  let untilMs = trigger._handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return byStart(downloads2).filter(
    (request) => request._startMs >= trigger._startMs && request._startMs < untilMs && !request._isBackground && // What the input's own handlers ask for is no poll.
    (!isPoll(request) || request._startMs < trigger._handledMs) && (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS))
  );
};
var workedUntilMs = (trigger, downloads2) => Math.max(
  trigger._handledMs,
  ...requestsOf(
    trigger,
    downloads2.filter((request) => request._answeredMs < Infinity)
  ).map((request) => finishedMs(request) + REACTION_MS)
);

// src/waits/progress.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var LOAD_PATIENCE_MS = 3e3;
var MAX_RENDER_MS = 3e3;
var LOAD_TURNS = 3;
var MINOR_FACTOR = 0.1;
var FEW_WORDS_SHARE = 4e-3;
var assess = (facts, content, downloads2, nowMs2) => {
  const startMs = facts._trigger._startMs;
  const placeholder = content._placeholder;
  const { _addressedMs: addressedMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == 2 /* Load */;
  const isInteraction = facts._kind == 0 /* Interaction */;
  const recent = downloads2.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter(
    (request) => isLoad ? request._idleTurns > LOAD_TURNS : isPoll(request) && Math.abs(request._startMs - startMs) > AT_ONCE_MS && Math.abs(request._startMs - addressedMs) > AT_ONCE_MS
  );
  const needed = recent.filter(
    (request) => request._isBackground ? content._pieces.some((piece) => piece._url == request.name) : !polls.includes(request)
  );
  const made = isInteraction ? requestsOf(facts._trigger, recent) : needed.filter((request) => request._startMs >= startMs && !request._isBackground);
  const isAnswer = (ms, among = made) => among.some((request) => precedes(request, ms));
  const failed = failedRequest(made);
  const faultMs = failed?._answeredMs || facts._thrownMs || 0;
  const isPending = facts._isArriving || // Many a message on a socket has no answer.
  made.some((request) => request._answeredMs == Infinity && !request._isSocket) || // Browsers cut requests off as the user leaves: when the navigation begins, or shortly before the page goes.
  failed && (nowMs2 < faultMs + UNSEEN_WAIT_MS || reactedMs && faultMs > reactedMs);
  const pieces = content._pieces.filter(
    ({ _drawnMs: drawnMs, _isRepeated: isRepeated }) => !isInteraction || addressedMs || made.some(
      (request) => request._answeredMs <= drawnMs + ROUNDING_MS && drawnMs < finishedMs(request) + (isRepeated ? UNSEEN_WAIT_MS : MAX_RENDER_MS)
    )
  );
  const factorOf = (piece) => !isInteraction && (piece._isBeside || piece._isOverlay) || piece._isRepeated || isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs) ? MINOR_FACTOR : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > SUBSTANTIAL_SHARE && !content._cover;
  const served = main.filter((piece) => piece._drawnMs <= servedMs);
  const isServed = weightOf(served) > Math.max(SUBSTANTIAL_SHARE, weightOf(main) / 2);
  let contentMs = mostlyDrawnMs(isServed ? served : isSubstantial || isLoad && main[0] ? main : pieces, factorOf);
  if (isInteraction && !contentMs && weightOf(content._pieces) < SUBSTANTIAL_SHARE) {
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }
  contentMs &&= Math.max(contentMs, placeholdersGoneMs(main, content));
  const isBlank = !contentMs || isLoad && weightOf(pieces) < RICH_SHARE && pieces.every((piece) => piece._isBeside && !piece._isOverlay);
  const isComplete = isSubstantial || isLoad && content._hasForm;
  const isConvincing = isComplete || !isBlank && !placeholder && contentMs > servedMs && isAnswer(contentMs);
  const isEmpty = !isConvincing && (isBlank || placeholder || isLoad && weightOf(main) < FEW_WORDS_SHARE);
  let failedMs = !isServed && saysError(main) ? contentMs : 0;
  if (faultMs && !failedMs) {
    if (reactedMs >= faultMs && reactedMs < faultMs + REACTION_MS || failed?.name == location.href)
      failedMs = faultMs;
    else if (isEmpty) failedMs = !isPending && (placeholder || !isInteraction) ? faultMs : 0;
    else if (!isServed && (failed ? !(isLoad && content._hasForm) : !isComplete)) {
      const drawn2 = (main[0] ? main : pieces).filter((piece) => piece._drawnMs > servedMs);
      failedMs = errorShownMs(drawn2, made, faultMs, !isComplete && failed?._kind == "request");
    }
  }
  const endMs = Math.max(contentMs, failedMs);
  const isLoading = endMs == Infinity || !failedMs && (isConvincing ? isPending && placeholder && !isServed : isPending || placeholder == 2 /* Certain */ || isLoad && isBlank && !isAnswer(contentMs));
  const changedMs = Math.max(addressedMs, endMs) + (isLoad ? LOAD_PATIENCE_MS : 0);
  const isInDoubt = !isConvincing || placeholder || content._awaitsImage || // Its body may still be arriving.
  made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: needed.filter((request) => !isInteraction || request._isBackground || made.includes(request)),
    // A poll or a stream that the page opened never goes quiet.
    _isFinal: !isLoading && (nowMs2 > changedMs + MAX_DOUBT_MS ? isComplete || !isPending : !isInDoubt && nowMs2 > Math.max(changedMs, ...made.map(finishedMs)) + QUIET_MS)
  };
};

// src/waits/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|path|rect)$/;
var contentReader = (existingMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs2 = -1;
  let content;
  return (startMs) => {
    const last = content;
    if (lastReadMs2 == lastChangedMs && !last._hasTicker && !last._placeholder) return last;
    const heightPx = innerHeight;
    const viewportPx = innerWidth * heightPx;
    const found = content = {
      _pieces: [],
      _touchesMs: [],
      _placeholder: 0 /* None */,
      _placeholderGoneMs: 0,
      _uncoveredMs: last?._uncoveredMs || 0
    };
    const repeats = /* @__PURE__ */ new Map();
    const main = findMain();
    const unseenMs = floodedMs > Math.max(lastReadMs2, startMs) && (last || existingMs) ? floodedMs : 0;
    const notePlaceholder = (placeholder) => found._placeholder = Math.max(found._placeholder, placeholder);
    const add = (label, piece, context) => {
      const repeat = (repeats.get(label) || 0) + 1;
      const firstMs = firstDrawn.get(repeat + label);
      const isRepeated = firstMs < startMs;
      repeats.set(label, repeat);
      if (firstMs == void 0 && piece._drawnMs <= Math.max(lastReadMs2, existingMs))
        piece._drawnMs = unseenMs || piece._drawnMs;
      if (context._hasTicker && !(firstMs >= startMs)) found._hasTicker = true;
      else {
        if (piece._drawnMs < Infinity) firstDrawn.set(repeat + label, firstMs ?? piece._drawnMs);
        if (firstMs >= startMs) piece._drawnMs = firstMs;
        if (piece._drawnMs >= startMs) {
          found._pieces.push({ ...context, ...piece, _isRepeated: isRepeated });
        }
      }
    };
    const readText = (node, context) => {
      const text = node.data.trim();
      if (text && context._visibleShare) {
        const placeholder = context._drawnMs ? placeholderText(text) : 0 /* None */;
        const weight = text.length * CHARACTER_PX * context._visibleShare / viewportPx;
        notePlaceholder(placeholder);
        if (placeholder != 2 /* Certain */) {
          add(text.replace(/\d/g, ""), { _drawnMs: context._drawnMs, _weight: weight, _text: node }, context);
        }
      }
    };
    const readPicture = (element, areaPx, context, url) => {
      const loadedMs = downloads.find((download) => download.name == url)?._answeredMs || 0;
      const drawnMs = loadedMs > startMs ? Math.max(context._drawnMs, loadedMs) : context._drawnMs;
      const isLoading = element.complete == false;
      found._awaitsImage ||= isLoading || !PICTURES.test(element.localName) && drawnMs > 0 && !loadedMs;
      add(
        // Of a canvas or a frame, nothing tells whether it shows the same as before.
        `${url || drawnMs}${loadedMs}`,
        {
          _drawnMs: isLoading ? Infinity : drawnMs,
          _weight: Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5) / viewportPx,
          _url: url
        },
        context
      );
    };
    const readElement = (element, context) => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context._inOneLine) && element.getBoundingClientRect();
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }
      const style = getComputedStyle(element);
      const restyledMs = restyledAt.get(element) || 0;
      const touchedMs = Math.max(restyledMs, rewrittenAt.get(element)?.[0] || 0);
      if (touchedMs > startMs && !hidden.has(element)) found._touchesMs.push(touchedMs);
      context._restyledMs = Math.max(context._restyledMs, restyledMs);
      if (isHidden(element, style, box)) return hidden.add(element), 0;
      if (hidden.delete(element)) {
        context._drawnMs = Math.max(
          context._drawnMs,
          context._restyledMs > lastReadMs2 ? context._restyledMs : lastChangedMs
        );
        drawnAt.set(element, context._drawnMs);
      }
      if (context._drawnMs || restyledMs > startMs) {
        notePlaceholder(placeholderElement(element, style));
        found._hasForm ||= !context._isBeside && /password|email/.test(element.type);
      }
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const viewportShare = areaPx / viewportPx;
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context._visibleShare = visiblePx / box.height;
          context._inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context._isOverlay ||= isOverlay(element, style, viewportShare);
        context._isBeside ||= isBeside(element, box, main);
        if (context._drawnMs && isCover(element, style, viewportShare)) found._cover = element;
        if (url || isPicture) readPicture(element, areaPx, context, url);
      }
      const root = element.shadowRoot || shadowRoots.get(element);
      if (root) {
        observeRoot(root);
        readChildren(root, context);
      }
      if (!isPicture) readChildren(element, context);
      return 1;
    };
    const readChildren = (parent, around) => {
      for (let node = parent.firstChild, count = 0; node && count < MAX_CHILDREN; node = node.nextSibling) {
        const context = {
          ...around,
          _drawnMs: Math.max(around._drawnMs, drawnAt.get(node) || 0),
          _hasTicker: around._hasTicker || isTicking(node)
        };
        if (node.nodeType == 1) count += readElement(node, context);
        else if (node.nodeType == 3) readText(node, context);
      }
    };
    readChildren(document, { _drawnMs: existingMs, _restyledMs: 0, _visibleShare: 1 });
    if (found._cover) notePlaceholder(1 /* Possible */);
    else if (last?._cover && saysLittle(last._cover)) found._uncoveredMs = lastChangedMs;
    found._placeholderGoneMs = found._placeholder < last?._placeholder ? lastChangedMs : last?._placeholderGoneMs || 0;
    lastReadMs2 = lastChangedMs;
    return found;
  };
};

// src/waits/critical-path.ts
var PAUSE_SHARE = 0.3;
var hasJustArrived = (activity, ms) => activity._answeredMs < ms + ROUNDING_MS && ms < finishedMs(activity) + AT_ONCE_MS + (finishedMs(activity) - activity._startMs) * PAUSE_SHARE;
var isDoubtful = (activity, endMs) => activity._isSocket || finishedMs(activity) > endMs + AT_ONCE_MS || (activity._kind == "scripts" || activity._method == "POST") && isThirdParty(activity);
var criticalPath = (startMs, endMs, certain, possible) => {
  const path = [];
  const all = [...certain, ...possible].filter(
    (activity) => (activity._kind == "execution" || activity._answeredMs < endMs + ROUNDING_MS) && finishedMs(activity) > startMs
  ).sort((a, b) => finishedMs(b) - finishedMs(a));
  for (let untilMs = endMs; untilMs > startMs; ) {
    const earlier = all.filter((activity2) => activity2._startMs < untilMs);
    const causes = earlier.filter((activity2) => hasJustArrived(activity2, untilMs));
    const lastCertain = earlier.find((other) => certain.includes(other));
    const activity = causes.find((cause) => certain.includes(cause)) || lastCertain && finishedMs(lastCertain) > untilMs && lastCertain || causes.find((cause) => !cause._isBackground && !isDoubtful(cause, untilMs)) || causes[0] || lastCertain;
    if (!activity) break;
    path.push({
      _activity: activity,
      _startMs: Math.max(activity._startMs, startMs),
      _endMs: Math.min(finishedMs(activity), untilMs)
    });
    untilMs = activity._startMs;
  }
  return path;
};

// src/waits/stages.ts
var serverTimings = (entry) => {
  const durations = {};
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations[name] = (durations[name] || 0) + duration;
  }
  return durations;
};
var addStages = (add, path, untilChangeMs, paintMs) => {
  let renderMs = untilChangeMs;
  for (const step of path) {
    const waitMs = step._endMs - step._startMs;
    const entry = step._activity._entry;
    const durations = serverTimings(entry);
    renderMs -= waitMs;
    add("request", waitMs);
    for (const name in durations) add("server-" + name, Math.min(durations[name] / entry.duration, 1) * waitMs);
  }
  add("render", renderMs);
  add("paint", paintMs);
};

// src/waits/wait.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 1e3;
var AFTER_CLICK_MS = 1e4;
var wait;
var nextReadMs = 0;
var lastReadMs = 0;
var timer;
var read = () => wait._read(wait._trigger._startMs);
var isActive = () => wait?._measurement && (wait._kind != 0 /* Interaction */ || wait._addressedMs || requestsOf(wait._trigger, downloads)[0]);
var progress = () => {
  if (isActive()) {
    const found = assess(wait, read(), downloads, nowMs());
    const isUnpainted = found._endMs && found._endMs != wait._reactedMs && !found._hasFailed && !wait._paintedAfter(found._endMs);
    return isUnpainted ? { ...found, _isLoading: true, _isFinal: false } : found;
  }
};
var isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }, endMs) => {
  const appStartMs = shared().appStartMs;
  const untilMs = kind == 1 /* Route */ ? addressedMs + AT_ONCE_MS : endMs || Infinity;
  return kind != 2 /* Load */ && appStartMs >= trigger._startMs - ROUNDING_MS && appStartMs <= untilMs;
};
var report = (current, measurement, found, isCutShort) => {
  const startMs = current._trigger._startMs;
  const { _endMs: endMs, _needed: needed } = found;
  const endTime = current._paintedAfter(endMs) || endMs;
  if (current._name) measurement.rename(current._name(found._made));
  if (found._isLoading) {
    if (!isCutShort) measurement.abort();
    else if (found._isSubstantial) measurement.drop?.();
  } else if (endMs && endTime > startMs) {
    const likely = needed.filter((request) => !isDoubtful(request, endMs));
    const path = criticalPath(startMs, endMs, likely, needed);
    const ending = { endTime, _waitedFor: !(endMs <= current._servedMs) && path.map((step) => step._activity) };
    if (current._kind != 2 /* Load */) addStages(measurement.add, path, endMs - startMs, endTime - endMs);
    if (found._hasFailed) measurement.fail("", ending);
    else measurement.end(ending);
  } else measurement.drop?.();
};
var finish = (found = progress(), isCutShort) => {
  const measurement = wait?._measurement;
  if (measurement && wait._isAutomatic?.() != false) {
    const isNoWait = wait._kind == 0 /* Interaction */ && (found?._isLoading ? wait._trigger._linkRoute && isCutShort && window.event : !found?._endMs);
    if (!found || isNoWait || isTimedByApp(wait, found._endMs)) measurement.discard?.();
    else report(wait, measurement, found, isCutShort);
  }
  wait = void 0;
  clearTimeout(timer);
  stopObserving();
};
var onPainted2 = () => {
  if (nowMs() > nextReadMs && mutatedMs >= lastReadMs && isActive()) {
    nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
    lastReadMs = nowMs();
    read();
  }
};
var check = guard(() => {
  const found = progress();
  const trigger = wait._trigger;
  const isOver = wait._kind != 0 /* Interaction */ || found?._endMs || found?._isLoading ? found?._isFinal != false : nowMs() > workedUntilMs(trigger, downloads) + (trigger._control && !trigger._isTyping ? AFTER_CLICK_MS : UNSEEN_WAIT_MS) && !found?._made.some((request) => request._answeredMs == Infinity);
  if (isOver) finish(found);
});
var begin = (given) => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = lastReadMs = 0;
  startObserving(onPainted2);
  if (given._kind == 2 /* Load */) changed();
  else read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
};
var interrupt = (isDeliberate) => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};

// src/waits/watch.ts
var BEACONS = "/beacon$";
var ledHere = (input) => input._linkRoute == routeOf(location) || nowMs() < workedUntilMs(input, downloads) + (input._control ? UNSEEN_WAIT_MS : 0);
var watchedInput = () => wait?._kind == 0 /* Interaction */ ? wait._trigger : void 0;
var watch = (options) => {
  const routes = { rename: (name) => wait?._kind == 1 /* Route */ && wait._measurement?.rename(name) };
  let input;
  let overlapping;
  let lastInputMs = -Infinity;
  const start = (trigger, isInteraction, settle) => shared().routes == routes ? options._core()?.start("", { startTime: trigger._startMs, isInteraction, settle }) : void 0;
  const measure = () => {
    const current = wait;
    const isInteraction = current._kind == 0 /* Interaction */;
    current._measurement?.discard?.();
    current._name = isInteraction && options._interactionNamer && (current._name || options._interactionNamer(current._trigger._control));
    current._measurement = (isInteraction ? current._name : options.routes != "off") ? (
      // A measurement that was left open when the page was hidden can ask during a later wait.
      start(current._trigger, isInteraction, () => current == wait && finish(void 0, true))
    ) : void 0;
  };
  const beginInteraction = (trigger) => {
    begin({ _kind: 0 /* Interaction */, _trigger: trigger });
    measure();
  };
  const onInput = (event) => {
    const { type, detail } = event;
    if (type == "click" && detail ? !input : /click|input/.test(type) && event.isTrusted && input?._handledMs == Infinity)
      return;
    const next = newTrigger(event);
    const watched = watchedInput();
    const found = progress();
    const awaitsLink = input?._linkRoute && !found?._endMs && nowMs() < workedUntilMs(input, downloads) + AFTER_CLICK_MS;
    const awaitsInput = watched && (found?._isLoading || awaitsLink);
    const isSameControl = watched && watched._control == next._control;
    lastInputMs = next._startMs;
    if (isSameControl && watched._isTyping && /key|input/.test(type) && (awaitsInput || lastInputMs < watched._startMs + UNSEEN_WAIT_MS)) {
      wait._trigger = input = next;
      wait._addressedMs = 0;
      changed();
      measure();
    } else if (!awaitsInput || next._control && !isSameControl) {
      if (!found || event.isTrusted || next._linkRoute || type != "click") interrupt(next._control || watched);
      if (!(next._isTyping && (awaitsInput || awaitsLink))) input = next;
      if (type != "mousedown") {
        if (wait) overlapping = next;
        else beginInteraction(next);
      }
    }
  };
  const takeOverlapping = () => {
    const trigger = overlapping;
    overlapping = void 0;
    if (trigger?._control && trigger._handledMs == Infinity && !trigger._linkRoute && options._interactionNamer) {
      if (watchedInput()) beginInteraction(trigger);
      else start(trigger, true, () => {
      })?.drop?.();
    }
  };
  const onRequest = (request) => {
    if (!request._isBackground) takeOverlapping();
    return wait?._kind != 1 /* Route */ && nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };
  const onQuery = () => {
    takeOverlapping();
    if (watchedInput() && ledHere(wait._trigger)) wait._addressedMs = changed();
  };
  const onRoute = (isReplaced) => {
    const cause = [input, watchedInput()].find((trigger) => trigger && ledHere(trigger));
    input = overlapping = void 0;
    if (wait?._kind == 2 /* Load */ && !cause && !progress()?._isSubstantial)
      return wait._measurement.rename(options.name);
    if (!isReplaced && !watchedInput()) interrupt();
    if (cause) {
      if (cause != wait?._trigger) beginInteraction(cause);
    } else if (isReplaced) {
      if (wait?._kind != 1 /* Route */) return;
    } else if (wait?._kind != 1 /* Route */ || nowMs() > workedUntilMs(wait._trigger, downloads)) {
      beginInteraction(newTrigger());
    }
    wait._addressedMs = changed();
    if (wait._kind == 1 /* Route */) wait._measurement?.rename();
    else {
      wait._kind = 1 /* Route */;
      measure();
    }
  };
  const ignored = guard(RegExp)(`${BEACONS}|${options.ignore || BEACONS}`);
  if (!ignored) console.error("rumline: invalid data-ignore");
  shared().routes = routes;
  prepareObserving();
  watchNetwork(ignored || RegExp(BEACONS), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"]) listen(type, onInput);
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) {
    listen(type, (event) => wait && event.target == window && (wait._thrownMs = changed()));
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination.sameDocument || onReaction());
  const originalAlert = alert;
  window.alert = (...args) => (onReaction(), originalAlert(...args));
};

// src/routes-module.ts
var watchRoutes = (rumline, options) => {
  const isBrowser = typeof document != "undefined";
  if (isBrowser && !shared().routes) guard(watch)({ ...options, _core: () => rumline });
  return { rename: (name) => isBrowser && shared().routes?.rename(name) };
};
export {
  watchRoutes
};
