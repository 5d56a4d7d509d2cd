// The SDK for traces, with spans as protobuf and logs as JSON.
import { logs } from "@opentelemetry/api-logs";
import { WebVitalsInstrumentation } from "@opentelemetry/browser-instrumentation/experimental/web-vitals";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { registerInstrumentations } from "@opentelemetry/instrumentation";
import { DocumentLoadInstrumentation } from "@opentelemetry/instrumentation-document-load";
import { FetchInstrumentation } from "@opentelemetry/instrumentation-fetch";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { BatchSpanProcessor, WebTracerProvider } from "@opentelemetry/sdk-trace-web";

const resource = resourceFromAttributes({ "service.name": APP, "service.version": "2.14.0" });
const spans = new BatchSpanProcessor(new OTLPTraceExporter({ url: `${COLLECTOR}/v1/traces` }), {
  scheduledDelayMillis: 500,
});
const provider = new WebTracerProvider({ resource, spanProcessors: [spans] });
provider.register();
const records = new BatchLogRecordProcessor({ exporter: new OTLPLogExporter({ url: `${COLLECTOR}/v1/logs` }) });
logs.setGlobalLoggerProvider(new LoggerProvider({ resource, processors: [records] }));
registerInstrumentations({
  instrumentations: [
    new DocumentLoadInstrumentation(),
    new FetchInstrumentation({ ignoreUrls: [new RegExp(COLLECTOR)] }),
  ],
});
new WebVitalsInstrumentation({ includeRawAttribution: true }).enable();

window.openMessage = () =>
  provider.getTracer("shop").startActiveSpan("open-message", async (span) => {
    await fetch("/slow/api/12?token=secret");
    span.end();
  });
