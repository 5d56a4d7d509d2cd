/**
 * Calls back once the next frame has been drawn. An animation-frame callback runs before style, layout
 * and paint, which can take a hundred times longer than the DOM update; a message posted from it runs
 * after them, and is not delayed as a timer can be.
 */
export const afterFrame = (action: (value?: unknown) => void): void => {
  const channel = new MessageChannel();
  channel.port1.onmessage = action;
  requestAnimationFrame(() => channel.port2.postMessage(0));
};

export const nextFrame = (): Promise<unknown> => new Promise(afterFrame);
