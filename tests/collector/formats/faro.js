// The lines of docs/faro.md.
import { getWebInstrumentations, initializeFaro } from "@grafana/faro-web-sdk";
import { TracingInstrumentation } from "@grafana/faro-web-tracing";

initializeFaro({
  url: `${COLLECTOR}/beacon/faro`,
  app: { name: APP, version: "2.14.0" },
  instrumentations: [...getWebInstrumentations(), new TracingInstrumentation()],
  ignoreUrls: [/\/beacon$/],
});

// Faro times the click itself, by the button's data-faro-user-action-name.
window.openMessage = () => fetch("/slow/api/12?token=secret");
