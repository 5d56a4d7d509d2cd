// The app has to work when the snippet is blocked or its collector is away.
const idle = { stage() {}, end() {}, fail() {}, abort() {} };

export const rumline = window.rumline ?? { load: idle, start: () => idle };

// This module runs first, as soon as the style sheet and every script have arrived.
rumline.load.stage("static-files");
