// Each panel shows its own part of the state; the daemon or a log supplies it.

import "./controls.js";
import "./keys.js";
import "./screen.js";
import "./speech.js";
import "./status.js";
import "./instruction.js";
import "./alerts.js";
import "./targets.js";
import "./plan.js";
import "./health.js";
import "./why.js";
import { loadSetup } from "./api.js";
import { followLive } from "./live.js";
import { state } from "./state.js";

await loadSetup();
document.body.dataset.mode = state.setup.mode;
if (state.setup.mode === "live") followLive();
else import("./player.js");
