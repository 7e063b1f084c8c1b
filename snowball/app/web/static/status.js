// One headline and one line that say what is going on, also for screen readers.

import { byId, setText } from "./dom.js";
import { SIDES } from "./panels.js";

function describe(state, ply, hint) {
  const { turn } = state.steps[ply];
  const plies = state.steps.length - 1;
  const isPerson = state.seats.map((seat) => seat.choice.player === null);
  if (ply < plies) return ["Looking back", ply ? `After ply ${ply} of ${plies}.` : "The first position."];
  if (state.outcome) return [state.outcome.title, state.outcome.reason, "over"];
  if (state.paused) return ["Paused", `${SIDES[turn]} moves when you resume.`];
  const { name, detail } = state.seats[turn];
  if (!isPerson[turn]) return [`${SIDES[turn]} is thinking`, `${name}, ${detail}`, "busy"];
  const headline = isPerson[1 - turn] ? `${SIDES[turn]} to move` : "Your move";
  const warning = state.note || hint;
  return warning ? [headline, warning, "urgent"] : [headline, "Click or drag a piece."];
}

export function say(headline, detail, tone = "") {
  setText("headline", headline);
  setText("detail", detail);
  byId("status").dataset.tone = tone;
  document.title = `${headline} · Snowball`;
}

export function showStatus(state, ply, hint) {
  const { move, turn } = state.steps[ply];
  const verb = move?.captured.length ? "jumped" : "moved";
  setText("spoken", move ? `${SIDES[1 - turn]} ${verb} ${move.path.join(" to ")}.` : "");
  say(...describe(state, ply, hint));
}
