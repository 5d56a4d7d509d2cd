// The lines of docs/opentelemetry.md.
import { NavigationTimingInstrumentation } from "@opentelemetry/browser-instrumentation/experimental/navigation-timing";
import { WebVitalsInstrumentation } from "@opentelemetry/browser-instrumentation/experimental/web-vitals";
import { quickStartBrowserSdk } from "@opentelemetry/browser-sdk";

quickStartBrowserSdk({ serviceName: APP, serviceVersion: "2.14.0", exportUrl: COLLECTOR });
new NavigationTimingInstrumentation().enable();
new WebVitalsInstrumentation({ includeRawAttribution: true }).enable();
