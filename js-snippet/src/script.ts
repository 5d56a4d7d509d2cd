// /rumline.js
import { guard } from "./guard";
import { watchCore } from "./core";
import { startFromTag } from "./tag-start";

guard(startFromTag)("rumline.js", watchCore);
