// The recipe of docs/single-page-apps.md. The proxy gives the options in place of a tag, when this is to be used.
import { init } from "rumline/auto";

if (window.rumlineOptions) init(window.rumlineOptions);
