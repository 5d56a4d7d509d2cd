// /rumline.js
import { guard } from "./guard";
import { watchPage } from "./page";
import { startFromTag } from "./tag-start";

guard(startFromTag)("rumline.js", watchPage);
