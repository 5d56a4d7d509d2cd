// The add-on's script tag.
import { guard } from "./guard";
import { watch } from "./routes/watch";
import { ownScript } from "./script-options";

const script = ownScript("rumline-spa");
// The query is for tag managers that strip attributes.
guard(watch)(self, { ignore: script?.dataset.ignore || new URLSearchParams(script?.src.split("?")[1]).get("ignore")! });
