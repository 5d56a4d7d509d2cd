// Where automatic load stages and attribution plug into the core. Without them, the minifier removes it.
import type { Finished } from "./event";
import type { BeaconEvent } from "./outbox";

/** Adds to the event, perhaps a moment later, and then calls `send`. */
type Explainer = (event: BeaconEvent, finished: Finished, send: () => void) => void;

export let explainer: Explainer | undefined;

export const setExplainer = (given: Explainer): unknown => (explainer = given);
