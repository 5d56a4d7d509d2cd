// Runs in every frame before the page's own scripts. It keeps beacons in the page, and tells the
// gate what the browser measured.
(() => {
  const realFetch = window.fetch;
  const frame = window.requestAnimationFrame.bind(window);
  let largest;

  // The snippet's endpoint can be anything, so its beacons are known by their body.
  const isBeacon = (body) => typeof body == "string" && body.startsWith('{"v":1,"app":');
  const toCollector = (address) => /\/beacon(\/web-vitals|\/boomerang|\/faro)?(\?|$)/.test(address);
  // An app's own API may have a path that ends like OTLP's, so only a POST to the whole path counts.
  const isOtlp = (address, options) =>
    options?.method == "POST" && /^(https?:\/\/[^/]+)?\/v1\/(traces|logs)(\?|$)/.test(address);
  window.fetch = function (resource, options) {
    const beacon = isBeacon(options?.body);
    if (beacon && window == top) window.__rumlineGateReport?.(options.body);
    const address = resource?.url ?? String(resource);
    if (beacon || toCollector(address) || isOtlp(address, options)) {
      return Promise.resolve(new Response(null, { status: 204 }));
    }
    return realFetch.apply(window, arguments);
  };
  // These leave while the page closes, when nothing outside it can stop them.
  navigator.sendBeacon = () => true;

  // A sampled page reports only some of its views, and the gate needs each one.
  const currentScript = Object.getOwnPropertyDescriptor(Document.prototype, "currentScript");
  Object.defineProperty(Document.prototype, "currentScript", {
    ...currentScript,
    get() {
      const script = currentScript.get.call(this);
      if (script?.dataset.app && script.dataset.sample) script.dataset.sample = "1";
      return script;
    },
  });

  if (window != top) return;
  const paints = new PerformanceObserver((list) => (largest = list.getEntries().at(-1)));
  paints.observe({ type: "largest-contentful-paint", buffered: true });

  const areaInView = ({ left, right, top, bottom }) =>
    Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) *
    Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));

  function addDrawn(root, drawn) {
    const range = document.createRange();
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const isText = node.nodeType == Node.TEXT_NODE;
      const element = isText ? (node.parentElement ?? root.host) : node;
      if (node.shadowRoot) addDrawn(node.shadowRoot, drawn);
      if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
      if (isText) {
        range.selectNode(node);
        for (const line of range.getClientRects()) drawn.text += areaInView(line);
      } else if (
        node.matches("img, svg, canvas, video, iframe") ||
        getComputedStyle(node).backgroundImage.includes("url(")
      ) {
        drawn.pictures += areaInView(node.getBoundingClientRect());
      }
    }
    return drawn;
  }

  window.__rumlineGate = {
    /** The pixels of the viewport that text and pictures cover. */
    drawn: () => addDrawn(document, { text: 0, pictures: 0 }),

    /** Resolves once the main thread is free and a frame is drawn, and tells when the last paint was. */
    async idle() {
      await new Promise((resolve) => frame(() => setTimeout(resolve)));
      window.rumline?.flush?.();
      largest = paints.takeRecords().at(-1) ?? largest;
      return {
        lcp: largest?.startTime,
        fcp: performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
        load: performance.getEntriesByType("navigation")[0]?.loadEventEnd,
        size: largest?.size,
        manual: !!window.rumline && !!document.querySelector("script[data-app][data-load=manual]"),
      };
    },
  };
})();
