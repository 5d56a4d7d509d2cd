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
var shared = () => self[/* @__PURE__ */ Symbol.for("rumline")] ||= { appStartsMs: [] };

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
var currentQuery = () => location.search + location.hash.split("?")[1];
var onNavigation = (type, action) => self.navigation?.addEventListener(type, guard(action));
var watchAddress = (onRoute, onQuery) => {
  let route = routeOf(location);
  let query = currentQuery();
  const check2 = (how) => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(how);
  };
  for (const how of ["push", "replace"]) {
    const method = `${how}State`;
    patch(history[method] == History.prototype[method] ? History.prototype : history, method, () => check2(how));
  }
  listen("popstate", () => check2("traverse"));
  onNavigation("currententrychange", (event) => check2(event.navigationType));
};

// src/waits/frames.ts
var frames = [];
var onPainted;
var isAwaited;
var nowMs = () => performance.now();
var afterPaint = (action) => (
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => setTimeout(guard(action), 0, nowMs()))
);
var watchFrames = (listener) => {
  frames = [];
  onPainted = listener;
};
var awaitFrame = () => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    requestAnimationFrame(() => isAwaited = false);
    afterPaint((beganMs2) => {
      frames.push({ _beganMs: beganMs2, _paintedMs: nowMs() });
      onPainted?.();
    });
  }
  return nowMs();
};
var paintedAfter = (changedMs) => frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;

// src/waits/mutations.ts
var MAX_CHANGES = 200;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var floodedMs = 0;
var changesInFrame = 0;
var observer;
var roots = /* @__PURE__ */ new Set();
var changed = () => lastChangedMs = awaitFrame();
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && (drawnAt.get(node) || floodedMs) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
var beginFrame = () => {
  if (changesInFrame > MAX_CHANGES) roots.forEach(observe);
  changesInFrame = 0;
};
var onMutations = guard((records) => {
  const changedMs = changed();
  if (!changesInFrame) requestAnimationFrame(beginFrame);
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
      for (const node of isText || record.addedNodes[MAX_CHANGES] ? [target] : record.addedNodes) drawnAt.set(node, changedMs);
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
var startObserving = () => {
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

// src/waits/graphql.ts
var NAME = /^[A-Za-z_]\w{0,63}$/;
var DEFINITION = /^\s*(?:query|mutation|subscription)\s+(\w+)\s*[({@]/m;
var MAX_BODY_LENGTH = 1e5;
var operationOf = (url, body) => {
  const sent = typeof body == "string" && body.length < MAX_BODY_LENGTH && /"(query|operationName)"/.test(body) ? [JSON.parse(body)].flat()[0] : Object.fromEntries(url.searchParams);
  const name = sent.operationName || DEFINITION.exec(sent.query)?.[1];
  return typeof name == "string" ? NAME.exec(name)?.[0] : void 0;
};

// src/waits/network.ts
var MAX_REQUESTS = 1e3;
var MAX_MESSAGES = 200;
var requests = [];
var latestRequests = /* @__PURE__ */ new Map();
var siteOf = (address) => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(/\/\/([^/:]*)/.exec(address)?.[1] || "")?.[0];
var isThirdParty = (address) => siteOf(address) != siteOf(location.href);
var isRumline = (address) => /\/rumline[^/]*\.m?js/.test(address);
var watchRequests = (ignored, onRequest) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const turns = /* @__PURE__ */ new Map();
  let untimed = [];
  const remember = (request) => {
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
  const begin2 = (address, options, messagesMs) => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options.body);
    const pollKey = url.href.replace(/=\d+/g, "") + (operation || typeof options.body == "string" && options.body.slice(0, 100));
    const request = {
      name: url.href,
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _kind: "data",
      _method: (options.method || "GET").toUpperCase(),
      _operation: operation,
      _isBackground: options.keepalive || options.priority == "low" || options.mode == "no-cors",
      _messagesMs: messagesMs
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
      request._hasFailed = status >= 500 || status == 0 && answeringHosts.has(url.host);
      request._answeredMs = request._hasFailed ? changed() : nowMs();
    };
  };
  patch(self, "fetch", (result, _, target, options) => {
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
    if (xhr.readyState > 1) calls.get(xhr)._answer?.(event.type == "abort" ? void 0 : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, method, url) => {
    calls.set(xhr, { _method: method, _url: url });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr, body) => {
    const call = calls.get(xhr);
    call._answer = begin2(call._url, { method: call._method, body });
    if (xhr.readyState > 1) call._answer(xhr.status);
  });
  const exchanges = /* @__PURE__ */ new WeakMap();
  const onSocket = guard((event) => {
    const exchange = exchanges.get(event.target);
    for (const answer of exchange._answers.splice(0)) answer(event.type == "error" ? 0 : void 0);
    if (exchange._messagesMs.length < MAX_MESSAGES) exchange._messagesMs.push(nowMs());
  });
  const beginExchange = (socket, body) => {
    const messagesMs = [];
    const unanswered = exchanges.get(socket)?._answers.slice(-MAX_MESSAGES) || [];
    const answer = begin2(socket.url, { method: "SEND", body }, messagesMs);
    exchanges.set(socket, { _messagesMs: messagesMs, _answers: [...unanswered, answer] });
    for (const type of ["message", "error"]) socket.addEventListener(type, onSocket, true);
  };
  patch(WebSocket.prototype, "send", (_, socket, body) => beginExchange(socket, body));
  for (const name of ["WebSocket", "EventSource"]) {
    self[name] = new Proxy(self[name], {
      construct(...args) {
        const socket = Reflect.construct(...args);
        guard(beginExchange)(socket);
        return socket;
      }
    });
  }
  const failedCode = /* @__PURE__ */ new Set();
  listen("error", (event) => {
    const tag = event.target;
    const url = tag.localName == "script" ? tag.src : tag.rel == "modulepreload" && tag.href;
    if (url && !(tag.async && isThirdParty(url))) {
      failedCode.add(url);
      const known = latestRequests.get(url);
      if (known) known._hasFailed = true;
      else remember({ name: url, _startMs: nowMs(), _answeredMs: nowMs(), _kind: "code", _hasFailed: true });
      changed();
    }
  });
  const onEntry = (entry) => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    const isData = /^(fetch|xml)/.test(initiatorType);
    const isCode = !isData && /^script|\.(m?js|css)\b/.test(initiatorType + name) && !isRumline(name);
    const matching = untimed.filter((request) => request.name == name && request._startMs <= responseEnd).reverse();
    const known = matching.find((request) => request._answeredMs < Infinity) || matching[0];
    const hasFailed = isCode ? responseStatus >= 400 || /html/.test(entry.contentType) || failedCode.has(name) || responseStatus == 0 && name.startsWith(origin + "/") : responseStatus >= 500;
    if (known) {
      known._entry = entry;
      untimed = untimed.filter((request) => request != known);
    } else if (!latestRequests.get(name)?._messagesMs) {
      remember({
        name,
        _startMs: startTime,
        // The page may draw from the start of a stream.
        _answeredMs: isData && entry.responseStart || responseEnd,
        _kind: isData ? "data" : isCode ? "code" : void 0,
        _hasFailed: hasFailed,
        _isBackground: !isData && !isCode,
        _entry: entry
      });
    }
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  };
  new PerformanceObserver(guard((list) => list.getEntries().forEach(onEntry))).observe({
    type: "resource",
    buffered: true
  });
};

// src/waits/requests.ts
var ROUNDING_MS = 2;
var LATE_END_MS = 50;
var REACTION_MS = 200;
var finishedMs = (request) => request._entry?.responseEnd || request._answeredMs;
var usedMs = (request, byMs) => Math.min(request._messagesMs?.filter((ms) => ms <= byMs + ROUNDING_MS).pop() || finishedMs(request), byMs);
var precedes = (request, ms) => request._answeredMs <= ms + ROUNDING_MS && ms - usedMs(request, ms) < REACTION_MS;
var isPoll = (request, waitStartMs) => request._idleTurns > (request._firstIdleMs < waitStartMs ? 1 : 3);

// src/waits/trigger.ts
var UNSEEN_WAIT_MS = 1e3;
var CONTROLS = "a,button,input,select,textarea,summary,[role=button],[data-rumline-name]";
var newTrigger = (event) => {
  const path = (event?.composedPath() || []).filter((node) => node instanceof Element);
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !event.button && !event.ctrlKey && !event.metaKey
  );
  const isKey = event?.type == "keydown";
  const isTyping = isKey ? event.key != "Enter" : !!event?.inputType;
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control: path.find((node) => node.matches(CONTROLS)) || (isKey ? path[0] || document.body : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && !isTyping ? routeOf(link) : void 0
  };
  afterPaint(() => trigger._handledMs = nowMs());
  return trigger;
};
var requestsOf = (trigger, requests2) => {
  const { _startMs: startMs, _handledMs: handledMs } = trigger;
  let untilMs = handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return requests2.filter(
    (request) => request._startMs >= startMs && !request._isBackground && // What the input's own handlers ask for is no poll.
    (!isPoll(request, startMs) || request._startMs < handledMs)
  ).sort((a, b) => a._startMs - b._startMs).filter((request) => request._startMs < untilMs && (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS)));
};
var workedUntilMs = (trigger, requests2) => Math.max(
  trigger._handledMs,
  ...requestsOf(
    trigger,
    requests2.filter((request) => request._answeredMs < Infinity)
  ).map((request) => finishedMs(request) + REACTION_MS)
);
var ledHere = (input, requests2) => input._linkRoute == routeOf(location) || nowMs() < workedUntilMs(input, requests2) + (input._control ? UNSEEN_WAIT_MS : 0);

// src/waits/layout.ts
var MAX_PLACEHOLDER_LENGTH = 100;
var MAX_BAR_PX = 200;
var LANDMARKS = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo],[role=menu]";
var saysLittle = (element) => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var findMain = () => [...document.querySelectorAll("main,[role=main]")].find((main) => main.getClientRects()[0]?.top < innerHeight / 2);
var isBeside = (element, box, main) => element.matches(LANDMARKS) || (main && !main.contains(element) ? !element.contains(main) : box.height < MAX_BAR_PX ? (
  // A bar of links along the top.
  !main && box.top < 20 && box.width > innerWidth * 0.9 && !element.matches("html,body") && isBar(element)
) : (
  // A narrow column at the window's edge.
  box.width < innerWidth / 4 && (box.left < 40 || box.right > innerWidth - 40)
));
var isBar = (element) => element.localName == "header" || element.clientHeight < MAX_BAR_PX / 2 && !!element.nextElementSibling?.clientWidth && !!element.querySelectorAll("a")[1];
var isOverlay = (element, style, viewportShare) => style.position == "fixed" && viewportShare < 0.5 || element.matches("dialog,[role=dialog]");
var isCover = (element, style, viewportShare) => viewportShare > 0.9 && /fixed|absolute/.test(style.position) && style.opacity == "1" && style.backgroundColor.startsWith("rgb(") && !(+style.zIndex < 0) && saysLittle(element);
var placeholderElement = (element, spinning) => {
  if (element.ariaBusy == "true") return 2 /* Certain */;
  const placeholder = element.matches(
    "[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner i],[class*=skeleton i]"
  ) ? 2 /* Certain */ : spinning.has(element) || element.matches("[role=progressbar],[class*=loading i]:not(img),[class*=loader i]") ? 1 /* Possible */ : 0 /* None */;
  return placeholder && saysLittle(element) && element.getBoundingClientRect().height ? placeholder : 0 /* None */;
};
var placeholderText = (text) => {
  if (text.length > 40) return 0 /* None */;
  const hasEllipsis = /(…|\.\.\.)$/.test(text);
  const saysLoading = /\b(loading|wait|(ge)?l[aä]d(en|t)|charge|carga|carrega|carica)|загруз|加载|読み込|로딩/i.test(text);
  if (hasEllipsis && saysLoading || /^loading$/i.test(text)) return 2 /* Certain */;
  return hasEllipsis || /^loading/i.test(text) ? 1 /* Possible */ : 0 /* None */;
};

// src/waits/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|embed|object|path|rect)$/;
var contentReader = (existingMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs = -1;
  let content;
  return (startMs) => {
    const last = content;
    if (lastReadMs == lastChangedMs && !last._hasTicker && !last._placeholder) return last;
    const heightPx = innerHeight;
    const found = content = {
      _pieces: [],
      _viewportPx: innerWidth * heightPx,
      _touchesMs: [],
      _placeholder: 0 /* None */,
      _placeholderGoneMs: 0,
      _uncoveredMs: last?._uncoveredMs || 0
    };
    const repeats = /* @__PURE__ */ new Map();
    const main = findMain();
    const spinning = new Set(
      document.getAnimations().map(({ effect }) => effect?.getTiming().iterations == Infinity && effect.target)
    );
    const unseenMs = floodedMs > Math.max(lastReadMs, startMs) && (last || existingMs) ? floodedMs : 0;
    let lastCoverStays;
    const notePlaceholder = (placeholder) => found._placeholder = Math.max(found._placeholder, placeholder);
    const add = (label, piece, context) => {
      const repeat = (repeats.get(label) || 0) + 1;
      const firstMs = firstDrawn.get(repeat + label);
      const isRepeated = firstMs < startMs;
      repeats.set(label, repeat);
      if (firstMs == void 0 && piece._drawnMs <= Math.max(lastReadMs, existingMs)) piece._drawnMs = unseenMs || piece._drawnMs;
      if (context._hasTicker && !(firstMs >= startMs)) found._hasTicker = true;
      else {
        if (piece._drawnMs < Infinity) firstDrawn.set(repeat + label, firstMs ?? piece._drawnMs);
        if (firstMs >= startMs) piece._drawnMs = firstMs;
        if (piece._drawnMs >= startMs) {
          piece._isBeside = context._isBeside;
          piece._isOverlay = context._isOverlay;
          piece._isRepeated = isRepeated;
          found._pieces.push(piece);
        }
      }
    };
    const readText = (node, context) => {
      const text = node.data.trim();
      if (text && context._visibleShare) {
        const placeholder = context._drawnMs ? placeholderText(text) : 0 /* None */;
        const weightPx = text.length * CHARACTER_PX * context._visibleShare;
        notePlaceholder(placeholder);
        if (placeholder != 2 /* Certain */) {
          add(text.replace(/\d/g, ""), { _drawnMs: context._drawnMs, _weightPx: weightPx, _node: node, _text: text }, context);
        }
      }
    };
    const readPicture = (element, areaPx, context, url) => {
      const loadedMs = latestRequests.get(url)?._answeredMs || 0;
      const drawnMs = loadedMs > startMs ? Math.max(context._drawnMs, loadedMs) : context._drawnMs;
      const isLoading = element.complete == false && (drawnMs > 0 || restyledAt.get(element) > startMs);
      found._awaitsImage ||= isLoading || !PICTURES.test(element.localName) && drawnMs > 0 && !loadedMs;
      add(
        // Of a canvas or a frame, nothing tells whether it shows the same as before.
        `${url || drawnMs}${loadedMs}`,
        {
          _drawnMs: isLoading ? Infinity : drawnMs,
          _weightPx: Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5),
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
        context._drawnMs = Math.max(context._drawnMs, context._restyledMs > lastReadMs ? context._restyledMs : lastChangedMs);
        drawnAt.set(element, context._drawnMs);
      }
      if (context._drawnMs || restyledMs > startMs) {
        notePlaceholder(placeholderElement(element, spinning));
        found._hasForm ||= !context._isBeside && /password|email|textarea/.test(element.type);
      }
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const viewportShare = areaPx / found._viewportPx;
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context._visibleShare = visiblePx / box.height;
          context._inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context._isOverlay ||= isOverlay(element, style, viewportShare);
        context._isBeside ||= isBeside(element, box, main);
        lastCoverStays ||= element == last?._cover && style.opacity == "1";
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
    else if (last?._cover && !lastCoverStays) found._uncoveredMs = lastChangedMs;
    found._placeholderGoneMs = found._placeholder < last?._placeholder ? lastChangedMs : last?._placeholderGoneMs || 0;
    lastReadMs = lastChangedMs;
    return found;
  };
};

// src/waits/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_SHARE = 0.02;
var RICH_SHARE = 0.06;
var FADE_MS = 500;
var weightOf = (pieces) => pieces.reduce((sumPx, piece) => sumPx + piece._weightPx, 0);
var latestMs = (pieces) => Math.max(0, ...pieces.map((piece) => piece._drawnMs));
var mostlyDrawnMs = (pieces, factorOf) => {
  const sorted = [...pieces].sort((a, b) => a._drawnMs - b._drawnMs);
  let totalPx = 0;
  const runningTotalsPx = sorted.map((piece) => totalPx += factorOf(piece) * piece._weightPx);
  return sorted.find((_, index) => runningTotalsPx[index] > totalPx * CONTENT_SHARE)?._drawnMs || 0;
};
var placeholdersGoneMs = (main, content) => {
  const goneMs = content._placeholderGoneMs;
  const before = main.filter((piece) => piece._drawnMs < goneMs);
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const isRich = weightOf(before) > content._viewportPx * RICH_SHARE;
  return Math.max(content._uncoveredMs, isRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};
var isServerRendered = (main, byMs, viewportPx) => {
  const servedPx = weightOf(main.filter((piece) => piece._drawnMs <= byMs));
  return servedPx > viewportPx * SUBSTANTIAL_SHARE && servedPx * 2 >= weightOf(main);
};

// src/waits/failure.ts
var ERROR_TEXT = /went wrong|(application|unexpected|server) error|error (has )?occurred|(failed|unable) to (load|fetch)/i;
var failedRequest = (requests2) => requests2.find(
  (request) => request._hasFailed && !requests2.some(
    (retry) => retry.name == request.name && retry._operation == request._operation && retry._startMs > request._answeredMs
  )
);
var errorShownMs = (drawn2, isSmallPage, maxMessagePx, requests2, thrownMs) => {
  const failed = failedRequest(requests2);
  const lastMs = latestMs(drawn2.filter((piece) => piece._drawnMs < Infinity));
  if (failed) {
    const after = drawn2.filter((piece) => piece._drawnMs >= failed._answeredMs - 2);
    const successes = requests2.filter(
      (other) => other._kind == "data" && !other._hasFailed && other._answeredMs > failed._answeredMs && other._answeredMs <= lastMs
    );
    if (isSmallPage && after[0] && (failed._kind == "data" || !successes[0])) return lastMs;
    const message = after.filter(
      (piece) => precedes(failed, piece._drawnMs) && !successes.some((other) => precedes(other, piece._drawnMs))
    );
    if (message.some((piece) => piece._text) && weightOf(after) < maxMessagePx) return latestMs(message);
  }
  return isSmallPage && thrownMs && Math.abs(lastMs - thrownMs) < REACTION_MS ? lastMs : 0;
};
var saysError = (pieces) => pieces.some((piece) => ERROR_TEXT.test(piece._text));

// src/waits/progress.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var UNSEEN_PATIENCE = 2;
var AT_ONCE_MS = 50;
var MINOR_FACTOR = 0.1;
var BESIDE_FACTOR = 0.02;
var FEW_WORDS_PX = 30 * CHARACTER_PX;
var drawnInAnswer = (content, made) => content._pieces.filter(
  (piece) => made.some(
    (request) => request._answeredMs <= piece._drawnMs + ROUNDING_MS && (precedes(request, piece._drawnMs) || piece._drawnMs == Infinity || piece._drawnMs <= content._placeholderGoneMs || piece._drawnMs - finishedMs(request) < (piece._isRepeated ? UNSEEN_WAIT_MS : QUIET_MS + UNSEEN_WAIT_MS) || piece._url)
  )
);
var assess = (facts, content, requests2, nowMs2) => {
  const { _startMs: startMs } = facts._trigger;
  const { _placeholder: placeholder, _viewportPx: viewportPx } = content;
  const { _addressedMs: addressedMs = 0, _thrownMs: thrownMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == "load";
  const isInteraction = facts._kind == "interaction";
  const recent = requests2.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter(
    (request) => isPoll(request, startMs) && [startMs, addressedMs].every((ms) => Math.abs(request._startMs - ms) > AT_ONCE_MS)
  );
  const shownUrls = new Set(content._pieces.map((piece) => piece._url));
  const needed = recent.filter((request) => request._isBackground ? shownUrls.has(request.name) : !polls.includes(request));
  const made = isInteraction ? requestsOf(facts._trigger, needed) : needed.filter((request) => (isLoad || request._startMs >= startMs) && !request._isBackground);
  const isAnswer = (ms, among = made) => among.some((request) => precedes(request, ms));
  const pieces = isInteraction && !addressedMs ? drawnInAnswer(content, made) : content._pieces;
  const factorOf = (piece) => !isInteraction && (piece._isOverlay ? isLoad : piece._isBeside) ? BESIDE_FACTOR : !isInteraction && piece._isOverlay || piece._isRepeated || isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs) ? MINOR_FACTOR : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > viewportPx * SUBSTANTIAL_SHARE && !content._cover;
  const isServed = isServerRendered(main, servedMs, viewportPx);
  let contentMs = mostlyDrawnMs(isServed ? main.filter((piece) => piece._drawnMs <= servedMs) : isSubstantial ? main : pieces, factorOf);
  if (contentMs || isInteraction && made[0]) contentMs = Math.max(contentMs, placeholdersGoneMs(main, content));
  if (isInteraction && !contentMs && weightOf(content._pieces) < viewportPx * SUBSTANTIAL_SHARE) {
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }
  const unanswered = made.filter((request) => request._answeredMs == Infinity);
  const isPending = facts._isArriving || unanswered.some((request) => !request._messagesMs);
  const inFrame = pieces.filter((piece) => !piece._isBeside || piece._isOverlay || isInteraction);
  const isOnlyShell = isLoad && !inFrame[0] && weightOf(pieces) < viewportPx * RICH_SHARE;
  const hasAnswered = contentMs > servedMs && isAnswer(contentMs);
  const isEmpty = !contentMs || isOnlyShell || !isSubstantial && placeholder > 0 /* None */ && !content._hasForm;
  const isConvincing = isSubstantial || !isEmpty && (hasAnswered || isLoad && content._hasForm);
  const failed = failedRequest(made);
  const isSmallPage = !isSubstantial && !(content._hasForm && !isInteraction);
  let failedMs = 0;
  if (failed && (precedes(failed, reactedMs) || failed.name == facts._address)) failedMs = failed._answeredMs;
  else if (thrownMs && Math.abs(reactedMs - thrownMs) < REACTION_MS) failedMs = thrownMs;
  else if (isEmpty || isLoad && !isConvincing && weightOf(inFrame) < FEW_WORDS_PX) {
    if (!isPending && (placeholder || !isInteraction)) failedMs = failed?._answeredMs || thrownMs;
  }
  if (!failedMs && !isServed && (!isEmpty || !placeholder)) {
    const drawn2 = (isSubstantial ? main : inFrame).filter((piece) => piece._drawnMs > servedMs);
    failedMs = errorShownMs(drawn2, isSmallPage, viewportPx * RICH_SHARE, made, thrownMs);
  }
  if (!failedMs && weightOf(main) < viewportPx * RICH_SHARE && !isServed && saysError(main)) failedMs = contentMs;
  const endMs = Math.max(contentMs < Infinity || !failedMs ? contentMs : 0, failedMs);
  const isLoading = !failedMs && (endMs == Infinity || (isConvincing ? isPending && placeholder > 0 /* None */ && !isServed : isPending || placeholder == 2 /* Certain */ || isLoad && (isOnlyShell || !contentMs)));
  const patience = facts._beganUnseen ? UNSEEN_PATIENCE : 1;
  const sinceEndMs = nowMs2 - Math.max(startMs, addressedMs, endMs);
  const quietMs = nowMs2 - Math.max(startMs, addressedMs, endMs, ...made.map(finishedMs));
  const isInDoubt = !isConvincing || placeholder || content._awaitsImage || // A picture alone may be the logo of a splash screen.
  isLoad && !main.some((piece) => piece._text) || // Its body may still be arriving.
  made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: isInteraction ? needed.filter((request) => request._isBackground || made.includes(request)) : needed,
    _isFinal: !isLoading && // A poll or a stream that the page opened never goes quiet.
    (sinceEndMs > MAX_DOUBT_MS * patience ? isSubstantial || isConvincing && !isPending || quietMs > REACTION_MS || isLoad && !isPending : !isInDoubt && quietMs > QUIET_MS * patience)
  };
};

// src/waits/stages.ts
var PAUSE_SHARE = 0.3;
var beganMs = (request) => request._entry?.startTime || request._startMs;
var isLikely = (request, endMs) => !request._messagesMs && finishedMs(request) < endMs + LATE_END_MS && !(request._isThirdParty && request._kind == "code");
var sharesOf = (needed, startMs, endMs) => {
  const shares = [];
  const answered = needed.filter((request) => request._answeredMs <= endMs + ROUNDING_MS).sort((a, b) => usedMs(b, endMs) - usedMs(a, endMs));
  for (let untilMs = endMs; untilMs > startMs; ) {
    const earlier = answered.filter((request2) => beganMs(request2) < untilMs && usedMs(request2, endMs) > startMs);
    const justArrived = earlier.filter((request2) => {
      const arrivedMs = usedMs(request2, endMs);
      return arrivedMs < untilMs + LATE_END_MS && untilMs - arrivedMs < REACTION_MS + (arrivedMs - beganMs(request2)) * PAUSE_SHARE;
    });
    const likely = (request2) => isLikely(request2, endMs);
    const request = justArrived.find(likely) || justArrived[0] || earlier.find(likely);
    if (!request) break;
    const fromMs = Math.max(startMs, beganMs(request));
    shares.push({ _request: request, _waitMs: Math.min(untilMs, usedMs(request, endMs)) - fromMs });
    untilMs = fromMs;
  }
  return shares;
};
var waitedFor = (shares) => shares.filter(({ _request: request, _waitMs: waitMs }) => waitMs > Math.min(REACTION_MS, (finishedMs(request) - beganMs(request)) / 10)).map((share) => share._request);
var serverTimings = (entry) => {
  const durations = /* @__PURE__ */ new Map();
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations.set(name, (durations.get(name) || 0) + duration);
  }
  return durations;
};
var addStages = (add, shares, untilChangeMs, paintMs) => {
  let renderMs = untilChangeMs;
  for (const { _request: request, _waitMs: waitMs } of shares) {
    renderMs -= waitMs;
    add("request", waitMs);
    for (const [name, durationMs] of serverTimings(request._entry)) {
      add("server-" + name, Math.min(durationMs / request._entry.duration, 1) * waitMs);
    }
  }
  add("render", renderMs);
  add("paint", paintMs);
};

// src/waits/wait.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 750;
var AFTER_INPUT_MS = 1e4;
var AT_ONCE_MS2 = 50;
var wait;
var nextReadMs = 0;
var timer;
var read = () => wait._read(wait._trigger._startMs);
var isActive = () => wait?._measurement && (wait._kind != "interaction" || wait._addressedMs || requestsOf(wait._trigger, requests)[0]);
var progress = () => {
  if (!isActive()) return;
  const found = assess(wait, read(), requests, nowMs());
  if (found._endMs && !found._hasFailed && !wait._paintedAfter(found._endMs)) found._isFinal = !(found._isLoading = true);
  return found;
};
var stop = () => {
  wait = void 0;
  clearInterval(timer);
  stopObserving();
  watchFrames();
};
var isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }, endMs) => {
  const untilMs = kind == "route" ? Math.max(trigger._handledMs, addressedMs + AT_ONCE_MS2) : endMs || Infinity;
  return kind != "load" && shared().appStartsMs.some((ms) => ms >= trigger._startMs - ROUNDING_MS && ms <= untilMs);
};
var toReport = (found) => {
  const measurement = wait?._measurement;
  if (!found) return void measurement?.discard?.();
  const isNoWait = wait._kind == "interaction" && !((found._made[0] || wait._addressedMs) && (found._endMs || found._isLoading));
  if (isNoWait || isTimedByApp(wait, found._endMs)) return void measurement?.discard?.();
  if (wait._name) measurement?.rename(wait._name(found));
  return measurement;
};
var finish = (found = progress()) => {
  const measurement = toReport(found);
  if (found && measurement) {
    const { _startMs: startMs } = wait._trigger;
    const { _endMs: endMs, _needed: needed } = found;
    if (found._isLoading) measurement.abort();
    else if (endMs) {
      const endTime = wait._paintedAfter(endMs) || endMs;
      const shares = sharesOf(needed, startMs, endMs);
      const ending = { endTime, needed, waitedFor: endMs <= wait._servedMs ? void 0 : waitedFor(shares) };
      if (wait._kind != "load") addStages(measurement.add, shares, endMs - startMs, endTime - endMs);
      if (found._hasFailed) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};
var settle = () => {
  const found = progress();
  const { _control: control } = wait._trigger;
  const isLeavingByLink = wait._kind == "interaction" && control?.localName == "a" && self.event?.type == "pagehide";
  if (!found?._isLoading) finish(found);
  else if (isLeavingByLink && !read()._placeholder) toReport();
  else {
    const measurement = toReport(found);
    if (found._isSubstantial) measurement?.drop?.();
  }
  stop();
};
var mayRead = () => {
  if (nowMs() < nextReadMs) return false;
  nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
  return true;
};
var onPainted2 = guard(() => {
  const isDue = () => floodedMs > nowMs() - READ_INTERVAL_MS && requests.some((request) => request._kind == "data" && precedes(request, nowMs()));
  if (isActive() && (mayRead() || isDue())) read();
});
var check = guard(() => {
  const { _kind: kind, _trigger: trigger } = wait;
  const found = progress();
  if (kind != "interaction" || found?._endMs || found?._isLoading) {
    if (!found || found._isFinal) finish(found);
  } else if (!found?._made.some((request) => request._answeredMs == Infinity)) {
    const patienceMs = trigger._control && !trigger._isTyping ? AFTER_INPUT_MS : 2 * UNSEEN_WAIT_MS;
    if (nowMs() > workedUntilMs(trigger, requests) + patienceMs) finish(found);
  }
});
var begin = (given) => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = 0;
  watchFrames(onPainted2);
  startObserving();
  if (given._kind == "load") changed();
  else read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
  return wait;
};
var interrupt = (isDeliberate) => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};

// src/waits/watch.ts
var SAME_INPUT_MS = 50;
var ignoredAddresses = (pattern) => {
  const beacons = "/beacon$";
  const ignored = pattern && guard(() => RegExp(pattern) && RegExp(`${beacons}|${pattern}`))();
  if (pattern && !ignored) console.error("rumline: ignore is not a regular expression: " + pattern);
  return ignored || RegExp(beacons);
};
var watch = (options) => {
  const routes = { rename: (name) => wait?._kind == "route" && wait._measurement?.rename(name) };
  let input;
  let waiting;
  let lastInputMs = -Infinity;
  const start = (trigger, given) => shared().routes == routes ? options._core()?.start("", { startTime: trigger._startMs, ...given }) : void 0;
  const measure = () => {
    const current = wait;
    const isInteraction = current._kind == "interaction";
    current._measurement?.discard?.();
    current._name = isInteraction && options._interactionNamer ? current._name || options._interactionNamer(current._trigger) : void 0;
    current._measurement = current._name || !isInteraction && !options._skipsRoutes ? (
      // A measurement that was left open when the page was hidden can ask during a later wait.
      start(current._trigger, { isInteraction, settle: () => current == wait && settle() })
    ) : void 0;
  };
  const beginInteraction = (trigger) => {
    if (options._interactionNamer || !options._skipsRoutes) {
      begin({ _kind: "interaction", _trigger: trigger });
      measure();
    }
  };
  const continuesTyping = (next, type) => wait?._kind == "interaction" && /key|input/.test(type) && !!wait._trigger._isTyping && wait._trigger._control == next._control && (next._startMs - wait._trigger._startMs < UNSEEN_WAIT_MS || !!progress()?._isLoading);
  const isAnswered = (found = progress()) => found?._endMs && !found._isLoading;
  const onInput = (event) => {
    const { type } = event;
    const isClick = type == "click";
    if (isClick && event.detail && !input) return;
    if ((type == "input" || isClick && !event.detail && event.isTrusted) && event.timeStamp - lastInputMs < SAME_INPUT_MS) return;
    const next = newTrigger(event);
    lastInputMs = next._startMs;
    const awaitsLink = input?._linkRoute && nowMs() < workedUntilMs(input, requests) + AFTER_INPUT_MS;
    const followsInput = wait?._kind == "interaction" && wait._trigger == input;
    if (awaitsLink && followsInput && (!next._control || next._linkRoute == input._linkRoute) && !isAnswered()) return;
    if (continuesTyping(next, type)) {
      wait._trigger = next;
      wait._addressedMs = 0;
      changed();
      measure();
      input = next;
      return;
    }
    interrupt(next._control || wait?._kind == "interaction");
    if (!next._isTyping || !(awaitsLink || followsInput && wait)) input = next;
    if (type == "mousedown") return;
    if (wait) waiting = next;
    else beginInteraction(next);
  };
  const takeWaitingInput = () => {
    const trigger = waiting;
    if (trigger?._control && trigger._handledMs == Infinity) {
      waiting = void 0;
      if (!wait || wait._kind == "interaction") beginInteraction(trigger);
      else if (options._interactionNamer && !trigger._linkRoute && trigger != wait._trigger) start(trigger, { settle() {
      } })?.drop?.();
    }
  };
  const onRequest = (request) => {
    if (!request._isBackground) takeWaitingInput();
    return nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };
  const onQuery = (how) => {
    takeWaitingInput();
    if (how == "traverse" && !(wait && ledHere(wait._trigger, requests))) beginInteraction(newTrigger());
    if (wait?._kind == "interaction" && ledHere(wait._trigger, requests)) wait._addressedMs = changed();
  };
  const onRoute = (how) => {
    const isReplaced = how == "replace";
    const cause = [input, wait?._kind == "interaction" && wait._trigger].find((trigger) => trigger && ledHere(trigger, requests));
    input = waiting = void 0;
    if (wait?._kind == "load" && !cause && how != "traverse") {
      const found = progress();
      if (found._isLoading || !found._isSubstantial) return wait._measurement.rename();
    }
    if (!isReplaced && wait?._kind != "interaction") interrupt();
    if (cause) {
      if (cause != wait?._trigger) begin({ _kind: "interaction", _trigger: cause });
    } else if (isReplaced) {
      if (wait?._kind != "route") return;
    } else if (wait?._kind != "route" || nowMs() > workedUntilMs(wait._trigger, requests)) {
      begin({ _kind: "interaction", _trigger: newTrigger() });
    }
    wait._addressedMs = changed();
    wait._address = location.href;
    if (wait._kind == "route") wait._measurement?.rename();
    else {
      wait._kind = "route";
      measure();
    }
  };
  shared().routes = routes;
  prepareObserving();
  watchRequests(ignoredAddresses(options.ignore), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"]) listen(type, onInput);
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) {
    listen(type, (event) => {
      if (wait && event.target == self && !/^ResizeObserver/.test(event.message)) wait._thrownMs = changed();
    });
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination.sameDocument || onReaction());
  const originalAlert = alert;
  self.alert = (...args) => (onReaction(), originalAlert(...args));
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
