// Runs in every frame of a scenario that has steps. It tells the gate when the last input was, and
// which frame showed an element. The gate finds the element, as only Playwright knows all its selectors.
// The gate calls this function with the selectors of the scenario's steps.
(selectors) => {
  const requestFrame = window.requestAnimationFrame.bind(window);
  const later = window.setTimeout.bind(window);
  // For what nothing announces, such as a key frame. Each look adds about 0.4 ms to the page's CPU time.
  const LOOK_AGAIN_MS = 250;
  const report = (kind, time = 0) =>
    window.__rumlineGateMark?.(JSON.stringify([kind, performance.timeOrigin + time]));

  // Plain CSS is matched here too, in every frame, which stays exact when the gate's search comes late.
  const visible = new Map(selectors.map((selector) => [selector, false]));
  const appeared = new Map(); // since the last input
  const isVisible = (element) => {
    const box = element.getBoundingClientRect();
    return box.width && box.height && getComputedStyle(element).visibility == "visible";
  };
  function noteAppearances(shown) {
    for (const [selector, was] of visible) {
      try {
        const is = [...document.querySelectorAll(selector)].some(isVisible);
        if (!is) appeared.delete(selector);
        else if (!was) appeared.set(selector, shown);
        visible.set(selector, is);
      } catch {
        visible.delete(selector);
      }
    }
  }

  let frame;
  /** The time by which the next frame is rendered. */
  const nextFrame = () =>
    (frame ??= new Promise((resolve) =>
      requestFrame(() => {
        noteAppearances(frame);
        frame = undefined;
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.timeOrigin + performance.now());
        port2.postMessage(0);
      }),
    ));

  let changes = []; // those that may have shown the element
  let examined = 0; // how many of them were there when the gate last began to search
  let answered = nextFrame(); // the frame after the input, while the gate has not searched in vain
  let wake;
  for (const type of ["pointerdown", "keydown", "beforeinput"]) {
    const note = (event) => {
      if (!event.isTrusted) return;
      report("input", event.timeStamp);
      [changes, examined, answered] = [[], 0, nextFrame()];
      appeared.clear();
    };
    addEventListener(type, note, true);
  }
  if (window != top) return;

  report("opened");
  window.navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || report("left"));

  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const changed = (records) => {
    changes.push({ records, shown: nextFrame() });
    wake?.();
  };
  // These can show an element with no change to the DOM.
  for (const type of ["load", "transitionstart", "transitionend", "animationstart", "animationend"]) {
    document.addEventListener(type, ({ target }) => changed([{ type: "attributes", target }]), true);
  }
  const observer = new MutationObserver(changed);
  observer.observe(document, everything);
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    observer.observe(root, everything);
    return root;
  };

  const holds = (outer, node) => !!node && (node == outer || holds(outer, node.parentNode ?? node.host));
  const touches = ({ type, target, addedNodes }, element) =>
    holds(element, target) ||
    [...(type == "attributes" ? [target] : addedNodes)].some((node) => holds(node, element));

  window.__rumlineGateSteps = {
    answered: () => answered ?? nextFrame(),
    /** Takes what a search found. If that is nothing, it waits for a change and gives 0. */
    async shownAt(element, selector) {
      if (element) {
        const change = changes.findLast(({ records }) => records.some((record) => touches(record, element)));
        return appeared.get(selector) ?? change?.shown ?? this.answered();
      }
      [changes, answered] = [changes.slice(examined), undefined];
      if (!changes.length) await new Promise((resolve) => later((wake = resolve), LOOK_AGAIN_MS));
      await changes.at(-1)?.shown;
      examined = changes.length;
      return 0;
    },
  };
};
