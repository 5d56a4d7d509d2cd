// src/guard.ts
var guard = (action) => (...args) => {
  try {
    const root = window.Zone?.root;
    return root ? root.run(() => action(...args)) : action(...args);
  } catch {
  }
};
var listen = (type, action) => addEventListener(type, guard(action), true);

// src/routes/patch.ts
var patch = (host, name, after) => {
  const original = host[name];
  host[name] = function(...args) {
    const result = original.apply(this, args);
    return guard(after)(result, this, ...args) || result;
  };
};

// src/routes/address.ts
var routeOf = (address) => address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");
var watchAddress = (onRoute) => {
  let route = routeOf(location);
  const check2 = (replaced) => {
    if (route != (route = routeOf(location))) onRoute(replaced);
  };
  for (const method of ["pushState", "replaceState"]) {
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check2(method == "replaceState"));
  }
  listen("popstate", () => check2());
  self.navigation?.addEventListener(
    "currententrychange",
    guard((event) => check2(event.navigationType == "replace"))
  );
};

// src/routes/frames.ts
var frames;
var onPainted;
var isAwaited;
var nowMs = () => performance.now();
var watchFrames = (listener) => {
  frames = [];
  onPainted = listener;
};
var awaitFrame = () => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    requestAnimationFrame(() => {
      const beganMs = nowMs();
      isAwaited = false;
      setTimeout(() => {
        frames.push([beganMs, nowMs()]);
        onPainted?.();
      });
    });
  }
  return nowMs();
};
var paintedAfter = (changedMs) => frames.find((frame) => frame[0] >= changedMs)?.[1] || Infinity;

// src/routes/mutations.ts
var MAX_CHANGES = 300;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var isObserving = false;
var observer;
var changed = () => lastChangedMs = awaitFrame();
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && drawnAt.get(node) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var onMutations = guard((records) => {
  const changedMs = changed();
  if (records[MAX_CHANGES]) return drawnAt.set(document.body, changedMs);
  for (const { type, target, addedNodes, removedNodes } of records) {
    const isText = type == "characterData";
    const place = isText ? target.parentNode : target;
    const times = rewrittenAt.get(place) || [];
    if (type == "attributes") restyledAt.set(target, changedMs);
    if (place && (isText || removedNodes[0]) && times[0] != changedMs) {
      rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
    }
    for (const node of isText || addedNodes[MAX_CHANGES] ? [target] : addedNodes) drawnAt.set(node, changedMs);
  }
});
var drawn = (node) => void drawnAt.set(node, changed());
var onEvent = guard((event) => event.type == "scroll" ? changed() : drawn(event.target));
var observeRoot = (root) => {
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
};
var startObserving = () => {
  drawnAt = /* @__PURE__ */ new WeakMap();
  rewrittenAt = /* @__PURE__ */ new WeakMap();
  isObserving = true;
  observeRoot(document);
};
var stopObserving = () => {
  isObserving = false;
  observer.disconnect();
};
var prepareObserving = () => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root, host) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas) => drawn(canvas));
};

// src/routes/requests.ts
var MAX_REQUESTS = 400;
var ROUNDING_MS = 2;
var requests = [];
var finishedMs = (request) => request.entry?.responseEnd || request.answeredMs;
var watchRequests = (ignored) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const remember = (request) => ignored.test(request.url) || (requests = [request, ...requests].slice(0, MAX_REQUESTS));
  const begin2 = (address, options) => {
    const { host, href: url } = new URL(address, document.baseURI);
    const pollKey = url.replace(/=\d+/g, "") + options?.body?.slice?.(0, 100);
    const last = requests.find((request2) => request2.pollKey == pollKey && request2.answeredMs < Infinity);
    const request = {
      url,
      pollKey,
      startMs: nowMs(),
      answeredMs: Infinity,
      isBackground: options?.keepalive || options?.priority == "low" || options?.mode == "no-cors",
      idleTurns: +!isObserving + (last?.idleTurns || 0)
    };
    remember(request);
    return (status) => {
      if (status) answeringHosts.add(host);
      request.hasFailed = status >= 500 || status == 0 && answeringHosts.has(host);
      request.answeredMs = request.hasFailed ? changed() : nowMs();
    };
  };
  patch(self, "fetch", (result, _, target, options) => {
    const answer = guard(begin2(target["url"] || target, options || target));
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
  const answers = /* @__PURE__ */ new WeakMap();
  const onXhr = guard((event) => {
    const xhr = event.target;
    if (xhr.readyState > 1) answers.get(xhr)(event.type == "abort" ? void 0 : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, __, url) => {
    answers.set(xhr, begin2(url));
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });
  new PerformanceObserver(
    guard((list) => {
      for (const entry of list.getEntries()) {
        const { name: url, startTime: startMs, responseEnd: answeredMs, initiatorType } = entry;
        const hasFailed = entry.responseStatus >= 500;
        const untimed = requests.filter((request) => request.url == url && !request.entry && request.startMs <= answeredMs);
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
            entry
          });
        }
        if (/css|img/.test(initiatorType) || hasFailed) changed();
      }
    })
  ).observe({ type: "resource", buffered: true });
};

// src/routes/stages.ts
var LATE_END_MS = 50;
var addServerStages = (add, entry, waitMs) => {
  const durations = /* @__PURE__ */ new Map();
  for (const { name, duration } of entry.serverTiming || []) durations.set(name, (durations.get(name) || 0) + duration);
  for (const [name, durationMs] of durations) {
    if (durationMs > 0) add("server-" + name, Math.min(durationMs / entry.duration, 1) * waitMs);
  }
};
var addStages = (add, startMs, endMs, needed) => {
  const usedMs = (request) => finishedMs(request) < endMs + LATE_END_MS ? finishedMs(request) : request.answeredMs;
  const waitedFor = [];
  let renderMs = endMs - startMs;
  let untilMs = endMs;
  for (const request of needed.sort((a, b) => usedMs(b) - usedMs(a))) {
    const { entry } = request;
    const fromMs = Math.max(startMs, entry?.startTime || request.startMs);
    const waitMs = Math.min(untilMs, usedMs(request)) - fromMs;
    if (waitMs > 0 && request.answeredMs <= endMs + ROUNDING_MS) {
      untilMs = fromMs;
      renderMs -= waitMs;
      add("request", waitMs);
      if (entry) {
        addServerStages(add, entry, waitMs);
        if (waitMs > entry.duration / 10) waitedFor.push(entry);
      }
    }
  }
  add("render", renderMs);
  add("paint", paintedAfter(endMs) - endMs);
  return waitedFor;
};

// src/routes/start.ts
var REACTION_MS = 200;
var UNSEEN_WAIT_MS = 1e3;
var newTrigger = (event) => {
  const path = event?.composedPath() || [];
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !event.button && !event.ctrlKey && !event.metaKey
  );
  const trigger2 = {
    startMs: event?.timeStamp || nowMs(),
    handledMs: Infinity,
    linkRoute: link && routeOf(link),
    onControl: event?.type == "keydown" || path.some(
      (node) => node.localName && (node.matches("a,button,input") || getComputedStyle(node).cursor == "pointer")
    )
  };
  requestAnimationFrame(() => setTimeout(() => trigger2.handledMs = nowMs()));
  return trigger2;
};
var workedUntilMs = (trigger2, upToMs = nowMs()) => requests.filter(
  (request) => request.startMs >= trigger2.startMs && // What the input's own handlers ask for is no poll.
  (request.idleTurns < 2 || request.startMs < trigger2.handledMs) && request.answeredMs <= upToMs
).sort((a, b) => a.startMs - b.startMs).reduce(
  (untilMs, request) => request.startMs < untilMs + REACTION_MS ? Math.max(untilMs, finishedMs(request) + REACTION_MS) : untilMs,
  trigger2.handledMs
);
var ledHere = (input) => input.linkRoute == routeOf(location) || nowMs() < workedUntilMs(input) + (input.onControl ? UNSEEN_WAIT_MS : 0);

// src/routes/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_VIEWPORT_SHARE = 0.02;
var MINOR_WEIGHT = 0.1;
var precedes = (request, ms) => request.answeredMs <= ms + ROUNDING_MS && ms - finishedMs(request) < REACTION_MS;
var findEnd = (pieces, own, polls) => {
  let totalPx = 0;
  const runningTotalsPx = pieces.sort((a, b) => a.drawnMs - b.drawnMs).map((piece) => {
    const caused = (request) => precedes(request, piece.drawnMs);
    const isMinor = piece.isMinor || polls.some(caused) && !own.some(caused);
    return totalPx += (isMinor ? MINOR_WEIGHT : 1) * piece.weightPx;
  });
  return [
    pieces.find((_, index) => runningTotalsPx[index] > totalPx * CONTENT_SHARE)?.drawnMs || 0,
    totalPx > innerWidth * innerHeight * SUBSTANTIAL_VIEWPORT_SHARE
  ];
};

// src/routes/outcome.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var AT_ONCE_MS = 50;
var answerTo = (failed, pieces, own) => pieces.find(
  (piece) => !piece.isMinor && precedes(failed, piece.drawnMs) && !own.some((other) => !other.hasFailed && other.answeredMs > failed.answeredMs && precedes(other, piece.drawnMs))
)?.drawnMs;
var assess = (content, startMs, routedMs2, thrownMs2) => {
  const { pieces, hasPlaceholder } = content;
  const recent = requests.filter((request) => finishedMs(request) > startMs);
  const isPoll = (request) => request.idleTurns > 1 && Math.abs(request.startMs - routedMs2) > AT_ONCE_MS && Math.abs(request.startMs - startMs) > AT_ONCE_MS;
  const needed = recent.filter(
    (request) => request.isBackground ? pieces.some((piece) => piece.url == request.url) : !isPoll(request)
  );
  const own = needed.filter((request) => request.startMs >= startMs && !request.isBackground);
  const [contentMs, isSubstantial] = findEnd(pieces, own, recent.filter(isPoll));
  const isPending = own.some((request) => request.answeredMs == Infinity);
  const isEmpty = !contentMs || !isSubstantial && hasPlaceholder;
  const isConvincing = isSubstantial || !isEmpty && own.some((request) => precedes(request, contentMs));
  const failed = own.find(
    (request) => request.hasFailed && !own.some((retry) => retry.url == request.url && retry.startMs > request.startMs)
  );
  const failedMs = (isEmpty ? !isPending && (failed?.answeredMs || thrownMs2) : failed && (!isSubstantial && failed.answeredMs <= contentMs ? contentMs : answerTo(failed, pieces, own))) || 0;
  const endMs = Math.max(contentMs, failedMs);
  const isLoading = paintedAfter(endMs) == Infinity || !failedMs && (isConvincing ? isPending && hasPlaceholder : isPending || hasPlaceholder);
  const sinceEndMs = nowMs() - Math.max(routedMs2, endMs);
  const quietMs = nowMs() - Math.max(routedMs2, endMs, ...own.map(finishedMs));
  const isInDoubt = !isConvincing || hasPlaceholder || content.awaitsImage || // Its body may still be arriving.
  own.some((request) => !request.entry && !request.hasFailed);
  return {
    endMs,
    failedMs,
    isLoading,
    isSubstantial,
    needed,
    // A poll or a stream that the route opened never goes quiet.
    isFinal: !isLoading && (sinceEndMs > MAX_DOUBT_MS ? isConvincing || quietMs > REACTION_MS : !isInDoubt && quietMs > QUIET_MS)
  };
};

// src/routes/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|path|rect)$/;
var BESIDE_CONTENT = "nav,aside,footer,dialog,[role=dialog]";
var PLACEHOLDERS = "[aria-busy=true],[role=progressbar],[class*=spinner i],[class*=skeleton i]";
var PLACEHOLDER_TEXT = /^(loading.{0,30}|.{0,30}(…|\.\.\.))$/i;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var contentReader = (startMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs;
  let content;
  return () => {
    if (lastReadMs == lastChangedMs && !content.hasTicker && !content.hasPlaceholder) return content;
    content = { pieces: [] };
    const repeats = /* @__PURE__ */ new Map();
    const heightPx = innerHeight;
    const add = (label, weightPx, context, url, drawnMs = context.drawnMs) => {
      repeats.set(label, (repeats.get(label) || 0) + 1);
      const key = repeats.get(label) + label;
      const firstMs = firstDrawn.get(key);
      if (context.hasTicker && !firstMs) content.hasTicker = true;
      else {
        if (drawnMs < Infinity) firstDrawn.set(key, firstMs ?? drawnMs);
        if (drawnMs) {
          content.pieces.push({ drawnMs: firstMs || drawnMs, weightPx, isMinor: context.isMinor || firstMs == 0, url });
        }
      }
    };
    const readText = (text, context) => {
      if (text && context.visibleShare) {
        content.hasPlaceholder ||= context.drawnMs > 0 && PLACEHOLDER_TEXT.test(text);
        add(text.replace(/\d/g, ""), text.length * CHARACTER_PX * context.visibleShare, context);
      }
    };
    const readElement = (element, context) => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context.inOneLine) && element.getBoundingClientRect();
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }
      const style = getComputedStyle(element);
      context.restyledMs = Math.max(context.restyledMs, restyledAt.get(element) || 0);
      if (isHidden(element, style, box)) return hidden.add(element), 0;
      const restyledMs = context.restyledMs > lastReadMs ? context.restyledMs : lastChangedMs;
      if (hidden.delete(element)) drawnAt.set(element, context.drawnMs = Math.max(context.drawnMs, restyledMs));
      content.hasPlaceholder ||= context.drawnMs > 0 && element.matches(PLACEHOLDERS);
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const picturePx = Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5);
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context.visibleShare = visiblePx / box.height;
          context.inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context.isMinor ||= element.matches(BESIDE_CONTENT) || style.position == "fixed" && areaPx < innerWidth * heightPx / 2;
        if (url || isPicture) {
          const loadedMs = requests.find((request) => request.url == url)?.answeredMs || 0;
          const drawnMs = loadedMs > startMs ? Math.max(context.drawnMs, loadedMs) : context.drawnMs;
          const isLoading = element.complete == false;
          content.awaitsImage ||= isLoading || !isPicture && drawnMs > 0 && !loadedMs;
          add(`${url || drawnMs}${loadedMs}`, picturePx, context, url, isLoading ? Infinity : drawnMs);
        }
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
        const drawnMs = Math.max(around.drawnMs, drawnAt.get(node) || 0);
        const context = { ...around, drawnMs, hasTicker: around.hasTicker || isTicking(node) };
        if (node.nodeType == 1) count += readElement(node, context);
        else if (node.nodeType == 3) readText(node.data.trim(), context);
      }
    };
    readChildren(document, { drawnMs: 0, restyledMs: 0, visibleShare: 1 });
    lastReadMs = lastChangedMs;
    return content;
  };
};

// src/routes/change.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 1250;
var AFTER_LINK_MS = 1e4;
var trigger;
var measurement;
var routedMs;
var thrownMs;
var read;
var nextReadMs;
var timer;
var progress = () => assess(read(), trigger.startMs, routedMs, thrownMs);
var stop = () => {
  trigger = measurement = void 0;
  clearInterval(timer);
  stopObserving();
  watchFrames();
};
var finish = () => {
  if (measurement) {
    const { endMs, failedMs, isLoading, needed } = progress();
    if (isLoading) measurement.abort();
    else if (endMs) {
      const ending = {
        endTime: paintedAfter(endMs),
        waitedFor: addStages(measurement.add, trigger.startMs, endMs, needed)
      };
      if (failedMs) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};
var onPainted2 = guard(() => {
  if (measurement && nowMs() > nextReadMs) {
    nextReadMs += READ_INTERVAL_MS;
    read();
  }
});
var check = guard(() => {
  const isOver = measurement ? progress().isFinal : nowMs() > workedUntilMs(trigger, Infinity) + (trigger.linkRoute ? AFTER_LINK_MS : UNSEEN_WAIT_MS);
  if (isOver) finish();
});
var settle = () => {
  const { isLoading, isSubstantial } = progress();
  if (!isLoading) finish();
  else if (isSubstantial) measurement.drop?.();
  stop();
};
var begin = (cause) => {
  finish();
  trigger = cause;
  thrownMs = 0;
  watchFrames(onPainted2);
  startObserving();
  read = contentReader(cause.startMs);
  read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
};
var routed = (rumline) => {
  const own = trigger;
  routedMs = changed();
  nextReadMs = routedMs - READS_IN_ADVANCE * READ_INTERVAL_MS;
  if (measurement) measurement.rename();
  else {
    measurement = rumline?.start("", {
      startTime: own.startMs,
      settle: () => own == trigger && settle()
    });
  }
};
var threw = () => thrownMs = changed();
var interrupt = (onControl) => {
  if (measurement) {
    const { isLoading, endMs } = progress();
    if (!isLoading && (endMs || onControl)) finish();
  }
};

// src/routes/watch.ts
var watch = (host, options) => {
  let input;
  prepareObserving();
  watchRequests(RegExp("/beacon$|" + (options.ignore || "^$")));
  for (const type of ["mousedown", "click", "keydown"]) {
    listen(type, (event) => {
      if (type == "click" && event.detail && !input) return;
      const next = newTrigger(event);
      if (!measurement && trigger?.linkRoute && (!next.onControl || next.linkRoute == trigger.linkRoute)) return;
      input = next;
      interrupt(input.onControl);
      if (!measurement && type == "click") begin(input);
    });
  }
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) listen(type, (event) => event.target == self && threw());
  watchAddress((replaced) => {
    if (!replaced) interrupt();
    if (input && ledHere(input)) {
      if (input != trigger) begin(input);
    } else if (replaced) {
      if (!measurement) return;
    } else if (!measurement || nowMs() > workedUntilMs(trigger)) {
      begin(newTrigger());
    }
    input = void 0;
    routed(host.rumline);
  });
};

// src/routes-module.ts
var watching = false;
var latest;
var watchRoutes = (rumline, options = {}) => {
  if (typeof document != "undefined" && !watching) {
    watching = true;
    guard(watch)({ rumline: { start: (name, given) => latest = rumline.start(name, given) } }, options);
  }
  return { rename: (name) => latest?.rename(name) };
};
export {
  watchRoutes
};
