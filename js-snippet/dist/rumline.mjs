// src/guard.ts
var guard = (action) => (...args) => {
  try {
    const root = window.Zone?.root;
    return root ? root.run(() => action(...args)) : action(...args);
  } catch {
  }
};
var listen = (type, action) => addEventListener(type, guard(action), true);

// src/clock.ts
var TOLERANCE_MS = 50;
var first;
var latest;
var jumpSeenAt = 0;
var jumped = (from, to) => Math.abs(to[0] - from[0] - to[1] + from[1]) > TOLERANCE_MS;
var near = (mark, pageMs) => [mark[0] - mark[1] + pageMs, pageMs];
var read = () => [Date.now(), performance.now()];
var now = () => {
  let mark = read();
  if (!latest || jumped(latest, mark)) mark = read();
  first ||= mark;
  if (jumped(latest || mark, mark)) jumpSeenAt = mark[0];
  return latest = mark;
};
var sinceNavigation = (pageMs) => near(first || now(), pageMs);

// src/calls.ts
var replaying;
var callTime = () => replaying?.[3] || now();

// src/names.ts
var ID = /^[^ ]*(=|%3[dD])|^\d+$|^\d{5}|\d{5}$|\d{6}|^(?=.*\d)[\da-fA-F-]{8,}$|\b(?=[a-zA-F]*\d)([\da-z]{16}|[\da-fA-F]{8,}\b)/;
var isToken = (stem) => {
  const count2 = (pattern) => stem.split(pattern).length - 1;
  const changes = count2(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/);
  const rarities = count2(/[jkqvwxzJKQVWXZ]|[A-Z][^a-z]/);
  const syllables = count2(/[aeiouAEIOU][cdlmnrstCDLMNRST]|\W|[aeio][a-z]/);
  return changes > 1 && 2 * changes + rarities - syllables > 5 && /^(?=.*([A-Z].*[A-Z]|\w{9}))[!-~]{11,}$/.test(stem);
};
var segmentName = (segment) => {
  segment = guard(decodeURI)(segment.replace(/%(25)+(?=[\da-f]{2})/gi, "%")) || segment;
  const [, bundle = "", stem, extension = ""] = /^([a-z]+[.-](?=.*\.(?:js|css)$))?(.*?)(\.[a-z]{2,4})?$/s.exec(segment);
  if (/@|%40/.test(segment)) return ":id";
  return ID.test(stem) || isToken(stem) ? bundle + ":id" + extension : segment;
};
var text = (value) => String(value).replace(/\p{Cs}/gu, "\uFFFD");
var pathName = (path = replaying?.[6] || location.pathname + location.hash) => path.replace(/\/?#!?\//, "/").replace(/[?#].*|;[^/?#]*/g, "").replace(/[^/]+/g, segmentName);

// src/navigation.ts
var navigation = () => guard(() => performance.getEntriesByType("navigation")[0])() || {};
var finalResponseMs = (entry) => entry.finalResponseHeadersStart || entry.responseStart;
var activationMs = () => navigation().activationStart || 0;
var urlName = (address) => {
  const url = new URL(address);
  return pathName(url.pathname + url.hash);
};
var loadedName = () => guard(urlName)(navigation().name) || pathName();
var loadStart = () => {
  const timing = performance.timing;
  const pageMs = timing?.domLoading ? timing.domLoading - timing.navigationStart : finalResponseMs(navigation());
  return pageMs > 0 ? sinceNavigation(pageMs) : void 0;
};
var networkPhases = (domLoadingMs) => {
  const entry = navigation();
  const phases = {};
  let otherMs = Math.round(domLoadingMs - activationMs());
  const add = (name, from = 0, to = 0) => {
    if (from > activationMs() && to >= from) otherMs -= phases[name] = Math.round(to - from);
  };
  add("redirect", entry.redirectStart || 0.1, entry.redirectEnd);
  add("dns", entry.domainLookupStart, entry.domainLookupEnd);
  add("connect", entry.connectStart, entry.connectEnd);
  add("server", entry.requestStart, finalResponseMs(entry));
  if (otherMs >= 0) phases.other = otherMs;
  return phases;
};

// src/visibility.ts
var interruptions = [];
var hiddenSince;
var prerendering = () => document.prerendering;
var whenActive = (action) => prerendering() ? listen("prerenderingchange", action) : guard(action)();
var setHidden = (hidden, mark) => {
  if (hiddenSince && !hidden) interruptions.push([hiddenSince[1], mark[1], "hidden"]);
  hiddenSince = hidden ? hiddenSince || mark : void 0;
};
var interruptionBetween = (fromMs, toMs) => hiddenSince && hiddenSince[1] < toMs ? "hidden" : interruptions.find((period) => period[0] < toMs && period[1] > fromMs)?.[2];
var restoreAt = (mark) => {
  setHidden(false, mark);
  for (const period of interruptions) period[1] = Math.min(period[1], mark[1]);
  setHidden(document.hidden, mark);
};
var watchVisibility = (onHide) => {
  for (const entry of performance.getEntriesByType("visibility-state")) {
    if (entry.startTime >= activationMs()) setHidden(entry.name == "hidden", sinceNavigation(entry.startTime));
  }
  setHidden(document.hidden, sinceNavigation(0));
  listen("visibilitychange", () => {
    setHidden(document.hidden, now());
    if (document.hidden) onHide();
  });
};

// src/dialogs.ts
var watchDialogs = () => {
  for (const name of ["alert", "confirm", "prompt", "print"]) {
    const original = window[name];
    window[name] = (...args) => {
      const openedMs = performance.now();
      const result = original(...args);
      interruptions.push([openedMs, performance.now(), "dialog"]);
      return result;
    };
  }
};

// src/explainer.ts
var explainer;

// src/view.ts
var options;
var sampled;
var visit;
var randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("");
var beginPageView = (given) => {
  options = given;
  sampled = !(Math.random() >= given.sample);
  visit = guard(randomId)();
};

// src/outbox.ts
var FLUSH_DELAY_MS = 1e3;
var BATCH_BYTES = 14e3;
var MAX_WAITING = 1e3;
var MAX_RETRIES = 3;
var MAX_UNANSWERED_RETRIES = 12;
var MAX_RETRY_AFTER_S = 300;
var MAX_TAG_LENGTH = 99;
var timer;
var underWay;
var dropped;
var tags;
var waiting = [];
var json = (value) => JSON.stringify(value, function(key) {
  return this[key];
});
var schedule = (delayMs = FLUSH_DELAY_MS) => {
  timer ||= setTimeout(guard(sendWaiting), delayMs);
};
var cancelTimer = () => {
  clearTimeout(timer);
  timer = 0;
};
var count = (reason, amount = 1) => {
  dropped ||= {};
  dropped[reason] = (dropped[reason] || 0) + amount;
};
var hold = (pending, maxRetries = MAX_RETRIES) => waiting.length < MAX_WAITING && pending[2] < BATCH_BYTES && pending[3] <= maxRetries ? waiting.push(pending) : count("overflow");
var submit = (item, endMs, reason) => {
  if (sampled) {
    if (reason) count(reason);
    else hold([item, endMs, new TextEncoder().encode(json(item)).length, 0]);
    schedule();
  }
};
var send = async (batch, counts) => {
  const listed = (having) => batch.filter(([item]) => having in item).map(([item, endMs]) => ({ ...item, age: Math.max(0, Math.round(performance.now() - endMs)) }));
  const post = async (keepalive) => fetch(options.endpoint || "/beacon", {
    method: "POST",
    credentials: "omit",
    referrerPolicy: "origin",
    keepalive,
    body: json({
      v: 1,
      app: options.app,
      release: options.release,
      visit,
      tags,
      dropped: counts,
      events: listed("total"),
      vitals: listed("metric")
    })
  });
  const response = await post(true).catch(() => post(false)).catch(() => {
  });
  if (!response || response.status == 429 || response.status > 501) {
    let failures = 0;
    for (const reason in counts) count(reason, counts[reason]);
    for (const pending of batch) {
      failures = Math.max(failures, ++pending[3]);
      hold(pending, response ? MAX_RETRIES : MAX_UNANSWERED_RETRIES);
    }
    if (waiting[0]) {
      cancelTimer();
      const askedS = Math.min(+response?.headers.get("Retry-After") || 0, MAX_RETRY_AFTER_S);
      schedule(Math.max(askedS * 1e3, 250 << failures) * (1 + Math.random() / 2));
    }
  }
};
var forgetRequests = () => underWay = 0;
var sendWaiting = async () => {
  const requests = [underWay];
  cancelTimer();
  while ((waiting[0] || dropped) && !prerendering()) {
    let bytes = 0;
    let size = 0;
    while (waiting[size] && (bytes += waiting[size][2]) < BATCH_BYTES) size++;
    requests.push(send(waiting.splice(0, size), dropped));
    dropped = void 0;
  }
  return underWay = Promise.allSettled(requests).then(() => {
  });
};
var flush = sendWaiting;
var tag = guard((key, given) => {
  const value = text(`${given ?? ""}`.slice(0, MAX_TAG_LENGTH)) || void 0;
  if (tags?.[key] && tags[key] != value) void flush();
  tags = { ...tags, [text(key)]: value };
});

// src/event.ts
var record = (labels, finished, reason) => whenActive(() => {
  const [start2, end, spans] = finished;
  const beforeOpening = (mark) => activationMs() > 0 && mark[1] < activationMs();
  const duration = (from, to) => Math.round(beforeOpening(from) ? to[1] - activationMs() : to[0] - from[0]);
  const stages = { __proto__: null };
  const event = {
    ...labels,
    id: randomId(),
    name: text(labels.name),
    total: duration(start2, end),
    stages,
    network: labels.kind == "load" ? networkPhases(start2[1]) : void 0
  };
  for (const [stage, from, to, added] of spans) {
    const stageMs = duration(from, to);
    if (stageMs >= 0 && (added || to[1] <= end[1]) && stage != "unaccounted") {
      stages[stage] = (stages[stage] || 0) + stageMs;
      reason ||= jumped(start2, to) && "clock";
    }
  }
  reason ||= jumped(start2, end) && "clock" || // An end before the start is a page that was hidden before this began, and then closed.
  (end[1] < start2[1] || beforeOpening(end)) && "hidden" || interruptionBetween(start2[1], end[1]);
  if (explainer && !reason) explainer(event, finished, () => submit(event, end[1]));
  else submit(event, end[1], reason);
});

// src/frame.ts
var afterFrame = (action) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = action;
  requestAnimationFrame(() => channel.port2.postMessage(0));
};
var nextFrame = () => new Promise(afterFrame);

// src/measurement.ts
var DEFAULT_TIMEOUT_MS = 3e4;
var MAX_TIMEOUT_MS = 59e4;
var open = /* @__PURE__ */ new Map();
var measure = (start2, kind, name, given) => {
  const spans = [];
  let previous = start2;
  let ended = !start2;
  let timer2;
  let trace;
  const finish = (outcome, end, reason, passed) => {
    ended = true;
    if (open.delete(finish)) {
      clearTimeout(timer2);
      const route = given?.settle && kind != "load";
      record({ name, kind, outcome, trace, route }, [start2, end, spans, passed?.waitedFor], reason);
    }
  };
  const whileRunning = (action) => guard((...args) => {
    if (!ended) action(callTime(), ...args);
  });
  if (start2) {
    name ||= pathName();
    const timeoutMs = given?.timeout || options.timeout;
    open.set(finish, given?.settle);
    whenActive(() => {
      timer2 = setTimeout(
        guard(() => {
          given?.settle?.();
          finish("timeout", now(), ended && window != top && "no_paint");
        }),
        Math.min(timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS) + Math.max(start2[1], activationMs()) - performance.now()
      );
    });
  }
  return [
    {
      stage: whileRunning((mark, stage) => spans.push([text(stage), previous, previous = mark])),
      add: whileRunning(
        (mark, stage, durationMs) => spans.push([text(stage), near(mark, mark[1] - durationMs), mark, true])
      ),
      rename: whileRunning((_, newName) => name = newName || pathName()),
      trace: whileRunning((_, id) => trace = id && text(id)),
      end: whileRunning((mark, passed) => {
        const endMs = passed?.endTime;
        if (endMs >= start2[1] && endMs <= mark[1]) return finish("ok", near(mark, endMs), false, passed);
        const earlyFrame = !prerendering() && replaying?.[4];
        ended = true;
        if (prerendering() && kind != "load") finish("ok", mark);
        whenActive(
          () => (earlyFrame || nextFrame().then(now)).then((painted) => {
            spans.push(["paint", mark, painted]);
            finish("ok", painted);
          }).catch(() => {
          })
        );
      }),
      fail: whileRunning(
        (mark, reason, passed) => finish(reason === "timeout" ? reason : "error", near(mark, passed?.endTime || mark[1]), false, passed)
      ),
      abort: whileRunning((mark) => finish("aborted", mark)),
      drop: whileRunning((mark) => finish("aborted", mark, "unmeasured"))
    },
    (...result) => ended || previous != start2 || finish(...result)
  ];
};

// src/first-load.ts
var LOOK_EVERY_MS = 250;
var REPORTED_WITHIN_MS = 1e3;
var SAMPLE_POINTS = 50;
var showsContent = () => {
  for (let share = 0; share < 1; share += 1 / SAMPLE_POINTS) {
    const element = document.elementFromPoint(innerWidth * share, innerHeight * share);
    if ((element?.contentWindow || element?.naturalWidth || element?.firstChild?.nodeValue?.trim()) && element.checkVisibility({ checkOpacity: true })) {
      return document.fonts.status != "loading";
    }
  }
};
var measureFirstLoad = (name) => {
  const start2 = options.load != "off" && loadStart();
  let waiting2 = options.load != "manual" && start2;
  let shown;
  const endIfPainted = guard(() => {
    const paint = performance.getEntriesByName("first-contentful-paint", "paint")[0];
    if (paint && waiting2) {
      finish("ok", sinceNavigation(paint.startTime));
      waiting2 = false;
    }
  });
  const settle = guard(() => {
    endIfPainted();
    if (waiting2 && (shown || window != top)) finish("ok", now(), "no_paint");
    waiting2 = false;
  });
  const lookLater = () => waiting2 && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = waiting2 && showsContent();
    if (shown) setTimeout(settle, REPORTED_WITHIN_MS);
    else lookLater();
  });
  const [load, finish] = measure(start2, "load", name, { settle });
  if (navigation().responseStatus >= 500) load.fail();
  return [
    load,
    guard(() => {
      lookLater();
      endIfPainted();
      new PerformanceObserver(endIfPainted).observe({ type: "paint" });
    })
  ];
};

// src/report.ts
var report = (name, marks, outcome = "ok") => {
  const [wallMs, pageMs] = callTime();
  const mark = (key) => [marks[key], marks[key] - wallMs + pageMs];
  const spans = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") spans.push([text(stage), mark(key), mark(stage + "-end")]);
  }
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  record({ name: name || pathName(), kind: "transition", outcome }, [mark("start"), mark("end"), spans], clockInDoubt && "clock");
};

// src/vital.ts
var KEPT = /(arget|element|Byte|Delay|Duration)$/;
var vital = (metric, page) => {
  const item = { id: metric.id, metric: metric.name, value: metric.value, name: text(page) };
  for (const key in metric.attribution) {
    if (KEPT.test(key)) item.attribution = { ...item.attribution, [key]: metric.attribution[key] };
  }
  submit(item, callTime()[1]);
  if (document.hidden) void flush();
};

// src/page.ts
var inert = () => measure()[0];
var start = guard((name, given) => {
  const mark = callTime();
  return measure(near(mark, given?.startTime || mark[1]), "transition", name, given)[0];
});
var watchPage = (options2, replayEarlyCalls) => {
  beginPageView(options2);
  for (const key in options2.tags) tag(key, options2.tags[key]);
  whenActive(
    () => watchVisibility(() => {
      open.forEach((settle) => settle?.());
      void flush();
    })
  );
  guard(watchDialogs)();
  const loadName = options2.name || loadedName();
  const pageName = () => pathName() == loadedName() ? loadName : pathName();
  let restoreName;
  const vitalPage = (metric) => {
    if (metric.navigationType == "soft-navigation") return urlName(metric.navigationURL);
    if (metric.navigationType != "back-forward-cache") return loadName;
    return metric.name != "TTFB" && restoreName || pageName();
  };
  const [load, endLoadByItself] = measureFirstLoad(loadName);
  const rumline = {
    load,
    start: (name, given) => start(name, given) || inert(),
    report: guard(report),
    vital: guard((metric) => vital(metric, vitalPage(metric))),
    tag,
    flush: guard(flush)
  };
  listen("pagehide", () => {
    open.forEach((settle, finish) => {
      settle?.();
      finish("aborted", hiddenSince || now());
    });
    void flush();
  });
  listen("pageshow", (event) => {
    if (event.persisted) {
      const mark = near(now(), event.timeStamp);
      restoreAt(mark);
      forgetRequests();
      beginPageView(options2);
      restoreName = pageName();
      measure(options2.load != "off" && mark, "restore", restoreName)[0].end();
    }
  });
  listen("click", now);
  listen("online", flush);
  replayEarlyCalls?.(rumline);
  endLoadByItself();
  return rumline;
};

// src/init.ts
var running;
var initOnce = (watch, options2) => {
  if (typeof document != "undefined") running ||= guard(watch)(options2);
  return running || { load: inert(), start: inert, report() {
  }, vital() {
  }, tag() {
  }, flush: () => Promise.resolve() };
};

// src/module.ts
var init = (options2) => initOnce(watchPage, options2);
export {
  init
};
