import type { Outcome } from "./api";
import { guard } from "./guard";
import type { Durations } from "./navigation";
import { options, sampled } from "./view";
import { prerendering } from "./visibility";

export type Kind = "load" | "transition" | "restore";
export type DropReason = "hidden" | "clock" | "overflow" | "dialog" | "no_paint" | "unmeasured";

export interface BeaconEvent {
  id: string;
  name: string;
  kind: Kind;
  total: number;
  outcome: Outcome;
  stages: Durations;
  network?: Durations;
  /** Set by the add-on's events, so that the collector knows the share that went unmeasured. */
  route?: boolean;
}

export interface BeaconVital {
  id: string;
  metric: string;
  value: number;
  name: string;
}

type Letter = [item: BeaconEvent | BeaconVital, endMs: number, bytes: number, failures: number];
type DropCounts = Partial<Record<DropReason, number>>;

const FLUSH_DELAY_MS = 1000;
/** Several batches fit into the 64 KiB that all keepalive requests share, and none can reach 200 events. */
const BATCH_BYTES = 14000;
const MAX_WAITING = 1000;
const MAX_RETRIES = 3;
const MAX_RETRY_AFTER_S = 300;

let timer: number | undefined;
let underWay: unknown;
let dropped: DropCounts | undefined;
const waiting: Letter[] = [];

const schedule = (delayMs = FLUSH_DELAY_MS): void => {
  timer ||= setTimeout(guard(flush), delayMs);
};

const cancelTimer = (): void => {
  clearTimeout(timer);
  timer = 0;
};

const count = (reason: DropReason, amount = 1): void => {
  dropped ||= {};
  dropped[reason] = (dropped[reason] || 0) + amount;
};

const hold = (letter: Letter): unknown =>
  waiting.length < MAX_WAITING && letter[2] < BATCH_BYTES && letter[3] <= MAX_RETRIES
    ? waiting.push(letter)
    : count("overflow");

/** Queues an event or a vital that ended at a page time, or counts the reason why there is none. */
export const submit = (item: Letter[0], endMs: number, reason?: DropReason | false): void => {
  if (sampled) {
    if (reason) count(reason);
    else hold([item, endMs, new TextEncoder().encode(JSON.stringify(item)).length, 0]);
    schedule();
  }
};

const send = async (batch: Letter[], counts: DropCounts | undefined): Promise<void> => {
  const listed = (having: "total" | "metric"): object[] =>
    batch
      .filter(([item]) => having in item)
      .map(([item, endMs]) => ({ ...item, age: Math.max(0, Math.round(performance.now() - endMs)) }));
  // Not sendBeacon: it sends cookies and never tells of a failure. A string body is text/plain,
  // which needs no preflight.
  const post = async (keepalive: boolean): Promise<Response> =>
    fetch(options.endpoint || "/beacon", {
      method: "POST",
      credentials: "omit",
      referrerPolicy: "origin",
      keepalive,
      body: JSON.stringify({
        v: 1,
        app: options.app,
        release: options.release,
        dropped: counts,
        events: listed("total"),
        vitals: listed("metric")[0] && listed("metric"),
      }),
    });
  // A used-up keepalive quota looks like any network error, and a plain request is not bound by it.
  const response = await post(true)
    .catch(() => post(false))
    .catch(() => {});
  if (!response || response.status == 429 || response.status > 501) {
    let failures = 0;
    for (const reason in counts) count(reason as DropReason, counts[reason as DropReason]);
    for (const letter of batch) {
      failures = Math.max(failures, ++letter[3]);
      hold(letter);
    }
    // Counts alone wait for the next beacon, so that a page never keeps knocking at a dead collector.
    if (waiting[0]) {
      const askedS = Math.min(+(response?.headers.get("Retry-After") as string) || 0, MAX_RETRY_AFTER_S);
      cancelTimer();
      // The random part keeps all open pages from returning at the same moment.
      schedule(Math.max(askedS * 1000, 250 << failures) * (1 + Math.random() / 2));
    }
  }
};

/** In Firefox, a request made as the page entered the back/forward cache is delivered and never answered. */
export const forgetRequests = (): unknown => (underWay = 0);

export const flush = async (): Promise<void> => {
  // The timer may just have sent what the caller is waiting for.
  const requests = [underWay];
  cancelTimer();
  while ((waiting[0] || dropped) && !prerendering()) {
    let bytes = 0;
    let size = 0;
    while (waiting[size] && (bytes += waiting[size]![2]) < BATCH_BYTES) size++;
    requests.push(send(waiting.splice(0, size), dropped));
    dropped = undefined;
  }
  return (underWay = Promise.allSettled(requests).then(() => {}));
};
