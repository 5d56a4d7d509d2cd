// The script tag: takes its options from its own attributes and defines `window.rumline`.
import type { Options } from "./api";
import { type EarlyCall, type StandIn, drain } from "./calls";
import { guard } from "./guard";
import { watchPage } from "./page";

const host = window as { rumline?: StandIn & { start?: unknown; load?: object; q?: EarlyCall[] } };

guard(() => {
  const { dataset, src } = document.currentScript as HTMLScriptElement;
  const early = host.rumline;
  // A second copy of the tag would count every load twice.
  if (early?.start && !early.q) return;

  const options = {
    ...dataset,
    endpoint: dataset.endpoint || (src && new URL("/beacon", src).href),
    sample: parseFloat(dataset.sample!),
    timeout: parseFloat(dataset.timeout!),
  };
  host.rumline = watchPage(options as Options, (rumline) => {
    if (early?.q) {
      early.real = rumline;
      (early.load as StandIn).real = rumline.load;
      drain(early.q);
    }
  });
})();
