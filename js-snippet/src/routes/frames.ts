// The frames of a route change: when what changed at some time was on the screen.

/** Each frame's beginning and end. Only frames that draw a change are known. */
let frames: [beganMs: number, paintedMs: number][];
let onPainted: (() => void) | undefined;
let isAwaited: boolean | undefined;

export const nowMs = (): number => performance.now();

/** Begins a new record of frames or, with no listener, keeps none. */
export const watchFrames = (listener?: () => void): void => {
  frames = [];
  onPainted = listener;
};

/** Sees to it that the next frame is recorded, and gives the present time. */
export const awaitFrame = (): number => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    // This callback runs before style, layout and paint, and a timer that it sets runs after them.
    requestAnimationFrame(() => {
      const beganMs = nowMs();
      isAwaited = false;
      setTimeout(() => {
        frames.push([beganMs, nowMs()]);
        onPainted?.();
      });
    });
  }
  return nowMs();
};

/** The end of the first frame after a time; infinite until there is one. */
export const paintedAfter = (changedMs: number): number =>
  frames.find((frame) => frame[0] >= changedMs)?.[1] || Infinity;
