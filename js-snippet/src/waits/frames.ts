// The frames of a wait: when what changed at some time was on the screen.
import { guard } from "../guard";

/** Only frames that draw a change are known. */
let frames: { _beganMs: number; _paintedMs: number }[] = [];
let onPainted: (() => void) | undefined;
let isAwaited: boolean | undefined;

export const nowMs = (): number => performance.now();

/** Calls back after the next frame, with the time at which that began. */
export const afterPaint = (action: (beganMs: number) => unknown): unknown =>
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => setTimeout(guard(action), 0, nowMs()));

/** Begins a new record of frames or, with no listener, keeps none. */
export const watchFrames = (listener?: () => void): void => {
  frames = [];
  onPainted = listener;
};

/** Sees to it that the next frame is recorded, and gives the present time. */
export const awaitFrame = (): number => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    requestAnimationFrame(() => (isAwaited = false));
    afterPaint((beganMs) => {
      frames.push({ _beganMs: beganMs, _paintedMs: nowMs() });
      onPainted?.();
    });
  }
  return nowMs();
};

/** The end of the first frame after a time; 0 until there is one. */
export const paintedAfter = (changedMs: number): number =>
  frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;
