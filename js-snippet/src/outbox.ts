import type { TagValue } from "./api";
import type { Cache } from "./cache";
import type { Labels } from "./event";
import { guard } from "./guard";
import { text } from "./names";
import type { Durations } from "./navigation";
import { options, sampled, visit } from "./view";
import { prerendering } from "./visibility";

export type Kind = "load" | "transition" | "interaction" | "restore";
export type DropReason = "hidden" | "clock" | "overflow" | "dialog" | "no_paint" | "unmeasured";

export interface BeaconEvent extends Labels {
  id: string;
  total: number;
  stages: Durations;
  navigation: string;
  network?: Durations;
  cache?: Cache;
  attribution?: Target[];
}

export interface Target {
  type: "request" | "resource" | "script" | "document";
  target: string;
  ms: number;
  saves_ms?: number;
  stage?: string;
  third_party?: boolean;
  server_timing?: Durations;
}

export interface BeaconVital {
  id: string;
  metric: string;
  value: number;
  name: string;
  navigation?: string;
  /** The web-vitals library's, which the collector reads in place of `navigation`. */
  navigationType?: string;
  cache?: string;
  attribution?: object;
}

interface Pending {
  _item: BeaconEvent | BeaconVital;
  _endMs: number;
  _bytes: number;
  _failures: number;
}

/** By reason. A load or an interaction that could not be timed counts under its kind. */
type DropCounts = Partial<Record<DropReason | Kind, number>>;

const FLUSH_DELAY_MS = 1000;
/** Several batches fit into the 64 KiB that all keepalive requests share, and none can reach 200 events. */
const BATCH_BYTES = 14000;
const MAX_WAITING = 1000;
const MAX_RETRIES = 3;
/** With no answer at all, the user is often offline. These retries span at least half an hour. */
const MAX_UNANSWERED_RETRIES = 12;
const MAX_RETRY_AFTER_S = 300;
/** Above the collector's limit, so that it counts a longer value, and far below the size of a beacon. */
const MAX_TAG_LENGTH = 99;

let timer: number | undefined;
let underWay: unknown;
let dropped: DropCounts | undefined;
let tags: Record<string, string | undefined> | undefined;
const waiting: Pending[] = [];

/** Reads each value afresh: old Prototype.js gives arrays a `toJSON` that turns them into strings. */
const json = (value: object): string =>
  JSON.stringify(value, function (this: Record<string, unknown>, key) {
    return this[key];
  });

const schedule = (delayMs = FLUSH_DELAY_MS): void => {
  timer ||= setTimeout(guard(sendWaiting), delayMs);
};

const cancelTimer = (): void => {
  clearTimeout(timer);
  timer = 0;
};

const count = (reason: keyof DropCounts, amount = 1): void => {
  dropped ||= {};
  dropped[reason] = (dropped[reason] || 0) + amount;
};

const hold = (pending: Pending, maxRetries = MAX_RETRIES): unknown =>
  waiting.length < MAX_WAITING && pending._bytes < BATCH_BYTES && pending._failures <= maxRetries
    ? waiting.push(pending)
    : count("overflow");

/** Queues an event or a vital that ended at a page time, or counts the reason why there is none. */
export const submit = (item: Pending["_item"], endMs: number, reason?: keyof DropCounts | false): void => {
  if (sampled) {
    if (reason) count(reason);
    else hold({ _item: item, _endMs: endMs, _bytes: new Blob([json(item)]).size, _failures: 0 });
    schedule();
  }
};

const send = async (batch: Pending[], counts: DropCounts | undefined): Promise<void> => {
  const listed = (having: "total" | "metric"): object[] =>
    batch
      .filter((pending) => having in pending._item)
      .map((pending) => ({ ...pending._item, age: Math.max(0, Math.round(performance.now() - pending._endMs)) }));
  const { load, interaction, ...byReason } = counts || {};
  // Not sendBeacon: it sends cookies and never tells of a failure. A string body is text/plain,
  // which needs no preflight.
  const post = async (keepalive: boolean): Promise<Response> =>
    fetch(options.endpoint || "/beacon", {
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
        dropped: counts && byReason,
        unmeasured: (load || interaction) && { load, interaction },
        events: listed("total"),
        vitals: listed("metric"),
      }),
    });
  // A used-up keepalive quota looks like any network error, and a plain request is not bound by it.
  const response = await post(true)
    .catch(() => post(false))
    .catch(() => {});
  if (!response || response.status == 429 || response.status > 501) {
    let failures = 0;
    for (const reason in counts) count(reason as DropReason, counts[reason as DropReason]);
    for (const pending of batch) {
      failures = Math.max(failures, ++pending._failures);
      hold(pending, response ? MAX_RETRIES : MAX_UNANSWERED_RETRIES);
    }
    // Counts alone wait for the next beacon, so that a page never keeps knocking at a dead collector.
    if (waiting[0]) {
      cancelTimer();
      const askedS = Math.min(+(response?.headers.get("Retry-After") as string) || 0, MAX_RETRY_AFTER_S);
      // The random part keeps all open pages from returning at the same moment.
      schedule(Math.max(askedS * 1000, 250 << failures) * (1 + Math.random() / 2));
    }
  }
};

/** In Firefox, a request made as the page entered the back/forward cache is delivered and never answered. */
export const forgetRequests = (): unknown => (underWay = 0);

const sendWaiting = async (): Promise<void> => {
  // The timer may just have sent what the caller is waiting for.
  const requests = [underWay];
  cancelTimer();
  while ((waiting[0] || dropped) && !prerendering()) {
    let bytes = 0;
    let size = 0;
    while (waiting[size] && (bytes += waiting[size]!._bytes) < BATCH_BYTES) size++;
    requests.push(send(waiting.splice(0, size), dropped));
    dropped = undefined;
  }
  return (underWay = Promise.allSettled(requests).then(() => {}));
};

export let flush = sendWaiting;

/** For a part that holds events back. The outbox's own timer does not hurry it. */
export const beforeFlush = (release: () => void): void => {
  flush = () => {
    release();
    return sendWaiting();
  };
};

export const tag = guard((key: string, given: TagValue): void => {
  const value = text(`${given ?? ""}`.slice(0, MAX_TAG_LENGTH)) || undefined;
  // Tags travel with the beacon, and what has finished keeps the value that it had.
  if (tags?.[key] && tags[key] != value) void flush();
  tags = { ...tags, [text(key)]: value };
});
