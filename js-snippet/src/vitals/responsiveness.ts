import { type EventTiming, type Reading, endOf } from "./entries";
import { selectorOf } from "./selector";

/** Browsers round an event's duration to this. */
const GRANULARITY_MS = 8;
/** INP passes over the one slowest interaction in every so many. */
const INTERACTIONS_PER_OUTLIER = 50;
const MAX_KEPT = 10;

/** When the handlers ran, of all events that were drawn in the same frame. */
interface Frame {
  _drawnMs: number;
  _processingStartMs: number;
  _processingEndMs: number;
}

interface Interaction {
  _slowestEvent: EventTiming;
  _frame: Frame;
  _target?: string;
}

export interface Responsiveness {
  _add(event: EventTiming): void;
  _read(): Reading;
}

const interactionCount = (): number => (performance as { interactionCount?: number }).interactionCount || 0;

/** INP. `firstOfDocument` is false for a soft navigation or a restore, whose first input is not reported as such. */
export const trackResponsiveness = (firstOfDocument: boolean): Responsiveness => {
  const countBefore = firstOfDocument ? 0 : interactionCount();
  let slowest: Interaction[] = [];
  let frames: Frame[] = [];

  const frameOf = (event: EventTiming): Frame => {
    let frame = frames.find(({ _drawnMs }) => Math.abs(_drawnMs - endOf(event)) <= GRANULARITY_MS);
    if (!frame) {
      frame = { _drawnMs: endOf(event), _processingStartMs: Infinity, _processingEndMs: 0 };
      frames = [frame, ...frames].slice(0, MAX_KEPT);
    }
    frame._processingStartMs = Math.min(frame._processingStartMs, event.processingStart);
    frame._processingEndMs = Math.max(frame._processingEndMs, event.processingEnd);
    return frame;
  };

  return {
    _add(event) {
      const frame = frameOf(event);
      if (!event.interactionId) return;
      let interaction = slowest.find(({ _slowestEvent }) => _slowestEvent.interactionId == event.interactionId);
      if (!interaction) slowest.push((interaction = { _slowestEvent: event, _frame: frame }));
      if (event.duration > interaction._slowestEvent.duration) {
        interaction._slowestEvent = event;
        interaction._frame = frame;
      }
      interaction._target ||= selectorOf(event.target);
      slowest = slowest.sort((a, b) => b._slowestEvent.duration - a._slowestEvent.duration).slice(0, MAX_KEPT);
    },
    _read() {
      const count = interactionCount() - countBefore;
      const interaction = slowest[Math.min(slowest.length - 1, Math.floor(count / INTERACTIONS_PER_OUTLIER))];
      // Interactions that were all too quick to be reported still count, or only the slow pages would have an INP.
      if (!interaction) return count && !firstOfDocument ? { value: GRANULARITY_MS } : undefined;
      const { _slowestEvent: event, _frame: frame } = interaction;
      const processingStartMs = Math.max(frame._processingStartMs, event.startTime);
      const drawnMs = Math.max(endOf(event), processingStartMs);
      const processingEndMs = Math.min(frame._processingEndMs, drawnMs);
      return {
        value: event.duration,
        attribution: {
          interactionTarget: interaction._target,
          inputDelay: processingStartMs - event.startTime,
          processingDuration: processingEndMs - processingStartMs,
          presentationDelay: drawnMs - processingEndMs,
        },
      };
    },
  };
};
