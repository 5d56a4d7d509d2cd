// /rumline-auto.js
import { watchEverything } from "./auto";
import { guard } from "./guard";
import { startFromTag } from "./tag-start";

guard(startFromTag)("rumline-auto.js", watchEverything);
