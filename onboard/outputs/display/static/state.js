// Everything that the page shows, and the one way to change it.

const PREFERENCES = ["palette", "brightness", "speaking", "range_nm", "courseUp"];

export const state = {
  setup: null, // what does not change while the server runs
  chart: null,
  link: "starting", // or "up", "stalled" (the daemon answers but makes no slices) or "down"
  record: null, // null unless it is still valid
  why: null,
  index: null, // in a replay, the slice's place in the log
  lacks: [], // what the replayed log is missing
  lastTime: null,
  elapsed_s: 0, // since the slice's time
  loss: null, // the page's own alert while it has no valid slice: its state and soundings
  soundBlocked: false,
  tab: "targets",
  selected: null,
  candidate: null, // the label of the plan that is picked out in Why
  trial: null,
  menuOpen: false,
  palette: document.documentElement.dataset.palette,
  brightness: 1,
  speaking: false,
  range_nm: null,
  courseUp: false,
  ...JSON.parse(localStorage.preferences ?? "{}"),
};

const watchers = [];

/** Run `show` now, and whenever one of these parts of the state changes. */
export function watch(keys, show) {
  watchers.push({ keys, show });
  show(state);
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  if (changed.some((key) => PREFERENCES.includes(key))) {
    localStorage.preferences = JSON.stringify(state, PREFERENCES);
  }
  for (const { keys, show } of watchers) {
    try {
      if (keys.some((key) => changed.includes(key))) show(state);
    } catch (error) {
      reportError(error); // one panel's fault must not leave the others showing an old slice
    }
  }
}
