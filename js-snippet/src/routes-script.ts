// The add-on's script tag.
import { guard } from "./guard";
import { ownScript, scriptOptions } from "./script-options";
import { shared } from "./shared";
import type { Rumline } from "./api";
import { watch } from "./waits/watch";

// The global may still be the inline queue.
const core = (): Rumline | undefined => (window as { rumline?: Rumline }).rumline || shared().rumline;

if (!shared().routes) guard(watch)({ ignore: scriptOptions(ownScript("rumline-spa")).ignore, _core: core });
