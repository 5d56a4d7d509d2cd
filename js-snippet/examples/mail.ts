// An app's view of the package: tsc checks this against the built type declarations.
import { init } from "rumline";
import type {} from "rumline/global";
import { onCLS, onINP, onLCP } from "web-vitals";

const rum = init({ app: "mail", endpoint: "https://rum.example.com/beacon", load: "manual" });

onLCP(rum.vital);
onINP(rum.vital);
onCLS(rum.vital);

export async function openMessage(click: MouseEvent, id: string): Promise<void> {
  const transition = rum.start("open-message", { startTime: click.timeStamp });
  try {
    const response = await fetch(`/messages/${id}`);
    if (!response.ok) throw new Error(response.statusText);
    const message = await response.text();
    transition.stage("request");
    document.body.textContent = message;
    transition.stage("dom");
    transition.end();
  } catch (error) {
    transition.fail(error);
  }
}

export function reportThroughTheTag(start: number): void {
  rumline.report("search", { start, end: Date.now() });
  // @ts-expect-error A report needs an end.
  rumline.report("search", { start });
}
