// The frames of a wait: when what changed at some time was on the screen.
import { guard } from "../guard";

/** Only frames that draw a change are known. */
let frames: { _beganMs: number; _paintedMs: number }[] = [];

export const nowMs = (): number => performance.now();

/** Calls back after the next frame, with the time at which that began. */
export const afterPaint = (action: (beganMs: number) => unknown, onBegin?: () => unknown): unknown =>
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => {
    onBegin?.();
    setTimeout(guard(action), 0, nowMs());
  });

export const forgetFrames = (): unknown => (frames = []);

/** Records the next frame, and calls back as it begins and after it. */
export const awaitFrame = (onBegin: () => unknown, onPainted: () => unknown): unknown =>
  afterPaint((beganMs) => {
    frames.push({ _beganMs: beganMs, _paintedMs: nowMs() });
    onPainted();
  }, onBegin);

/** The end of the first frame after a time; 0 until there is one. */
export const paintedAfter = (changedMs: number): number =>
  frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;
