// The add-on's script tag.
import { guard } from "./guard";
import { watch } from "./routes/watch";
import { ownScript, scriptOptions } from "./script-options";

guard(watch)(self, scriptOptions(ownScript("rumline-spa")));
