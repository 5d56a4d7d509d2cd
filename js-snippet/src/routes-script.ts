// The add-on's script tag. It looks up the snippet at each route change, so the tags' order is free.
import { watch } from "./routes/watch";

watch(self, document.currentScript!.dataset);
