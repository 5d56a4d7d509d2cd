// The switches live in the page's query string, so they survive a reload and affect one tab only.
const form = document.getElementById("switches");
const boxes = [...form.querySelectorAll("[role=switch][name]")];
const delay = form.elements.delay;

const initial = new URLSearchParams(location.search);
for (const box of boxes) box.checked = initial.has(box.name);
if (initial.has("delay")) delay.value = initial.get("delay");

const isOn = (name) => form.elements[name].checked;
const delayMs = () => Math.round(Math.min(Math.max(Number(delay.value) || 0, 0), Number(delay.max)));

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", () => {
  const query = new URLSearchParams(location.search);
  for (const box of boxes) {
    if (box.checked) query.set(box.name, "on");
    else query.delete(box.name);
  }
  query.set("delay", delayMs());
  history.replaceState(null, "", `?${query}`);
});

// This one is the server's, since it slows the simulated users and not this tab.
document.getElementById("slow-audience")?.addEventListener("change", ({ target }) => {
  fetch("slow-audience", { method: target.checked ? "PUT" : "DELETE" });
});

/** The query string that tells the back end how to misbehave. A static server ignores it. */
export function backendQuery(mayFail) {
  const query = new URLSearchParams({ delay: delayMs() });
  if (isOn("slow-backend")) query.set("slow-backend", "on");
  if (isOn("failing") && mayFail) query.set("failing", "on");
  return query;
}

// By the clock and not by an amount of work, so that every machine adds the same time.
function repeatForDelay(work) {
  const until = performance.now() + delayMs();
  while (performance.now() < until) work();
}

export function slowTemplate(template) {
  if (isOn("slow-templates")) repeatForDelay(template);
}

/**
 * Makes the next frame's layout slow. A resize observer is called within the browser's layout
 * step: after the app's code and all animation-frame callbacks, and before the paint.
 */
export function slowNextLayout() {
  if (!isOn("slow-layout")) return;
  const ballast = document.createElement("p");
  ballast.className = "ballast";
  ballast.textContent = "ballast ".repeat(40);
  document.body.append(ballast);
  const observer = new ResizeObserver(() => {
    observer.disconnect();
    repeatForDelay(() => {
      ballast.style.width = ballast.offsetWidth > 150 ? "100px" : "200px";
    });
    ballast.remove();
  });
  observer.observe(ballast);
}
