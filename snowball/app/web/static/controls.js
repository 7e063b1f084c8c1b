// Buttons and their keys. One that cannot act keeps the focus, and says why when it is pressed.

import { byId } from "./dom.js";

const STEPS = { arrowleft: "previous", arrowright: "next", ",": "previous", ".": "next", home: "first", end: "last" };
const KEYS = { ...STEPS, p: "pause", o: "one-move", u: "take-back", r: "redo", f: "flip", n: "open-setup", escape: "put-back" };

// By button, why it cannot act now.
function hindrances(view) {
  const { state, ply, isLatest } = view;
  const atStart = !ply && "This is the first position.";
  const atEnd = isLatest && "This is the latest position.";
  const over = state.outcome && "The game is over.";
  const behind = !isLatest && "Later moves are out of view. Go back to the game first.";
  return {
    first: atStart,
    previous: atStart,
    next: atEnd,
    last: atEnd,
    pause: over,
    "one-move": over || (view.isPerson(state.steps.at(-1).turn) && "A person is to move, and not an engine."),
    "take-back": behind || (!state.canTakeBack && "There is no move to take back."),
    review: view.isReviewing && "The review is under way.",
    redo: !state.undone && "No move has been taken back.",
  };
}

export function showControls(view) {
  for (const [id, reason] of Object.entries(hindrances(view))) byId(id).setAttribute("aria-disabled", Boolean(reason));
  const { paused } = view.state;
  byId("pause").querySelector("span").textContent = paused ? "Resume" : "Pause";
  byId("pause").querySelector("path").setAttribute("d", paused ? "M8 6v12l10-6z" : "M9 6v12M15 6v12");
}

// `actions` are by button. `refuse` shows why one did not act.
export function wireControls(view, actions, refuse) {
  async function act(id) {
    const reason = hindrances(view)[id];
    if (reason) return refuse(reason);
    try {
      await actions[id]();
    } catch (error) {
      refuse(error.message);
    }
  }

  for (const id of Object.keys(actions)) byId(id).onclick = () => act(id);
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (!(key in KEYS) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (!event.repeat || key in STEPS) act(KEYS[key]);
  };
}
