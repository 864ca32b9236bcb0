// Requests to the server.

import { readChart } from "./chart.js";
import { $ } from "./dom.js";
import { update } from "./state.js";

const PATIENCE_MS = 5000;
const NOTICE_MS = 6000;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function get(path, query = {}, patience_ms = PATIENCE_MS) {
  const signal = AbortSignal.timeout(patience_ms);
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Ask until the server answers. */
export async function insist(...request) {
  for (;;) {
    try {
      return await get(...request);
    } catch {
      await sleep(1000);
    }
  }
}

export async function loadSetup(query) {
  update({ setup: await insist("setup", query) });
}

/** Not to be waited for: a large chart on a slow link must not hold up the advice. */
export async function loadChart(query) {
  const collection = await insist("chart", query, 60_000);
  update({ chart: collection && readChart(collection) });
}

/** Send a command. Its effect shows only when the daemon reports it, so every screen agrees. */
export async function command(name, value = null) {
  try {
    const response = await fetch("api/command", {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(localStorage.token && { Authorization: `Bearer ${localStorage.token}` }),
      },
      body: JSON.stringify({ name, value }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 401 && (await askForToken())) await command(name, value);
    else if (!response.ok) notify(`Refused: ${await response.text()}`);
  } catch {
    notify("No answer to the command.");
  }
}

async function askForToken() {
  const [dialog, input] = [$("#token"), $("#token input")];
  input.placeholder = localStorage.token ? "That token was wrong" : "";
  input.value = dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue) localStorage.token = input.value.trim();
  return Boolean(dialog.returnValue);
}

let noticeTimer;

export function notify(text) {
  Object.assign($("#notice"), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("#notice").hidden = true), NOTICE_MS);
}
