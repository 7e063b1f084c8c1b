// The card that says what is going on and what to do next, also for screen readers.

import { button, byId, fill, setText } from "./dom.js";
import { same } from "./draft.js";
import { count } from "./words.js";

// A record may give a result that the board does not: by resignation, say, or under other rules.
function claim({ state: { result, outcome }, scene }) {
  const ours = outcome ? (["1-0", "0-1"][scene.sides.indexOf(outcome.winner)] ?? "1/2-1/2") : "*";
  return result === ours ? "" : `The record ends here, with the result ${result}. `;
}

// What must be said of the step in view, whoever is to move: a pass, which the board cannot show, or the review's verdict.
function news({ state: { verdict }, ply, latest, step: { move } }) {
  if (verdict && (verdict[0] ?? latest) === ply) return `${verdict[1]} `;
  return move && !move.clicks.length ? `${move.told} ` : "";
}

function describe(view, draft) {
  const { state, ply, step } = view;
  const side = view.scene.sides[step.turn];
  if (!view.isLatest) {
    const where = ply ? `After ${Math.ceil(ply / 2)}${ply % 2 ? "." : "…"} ${step.move.text}${step.mark}` : "The start";
    return [where, `To play from here drops ${count(view.latest - ply, "move")}.`];
  }
  if (state.outcome) return [state.outcome.title, claim(view) + state.outcome.reason, "over"];
  if (state.paused) return ["Paused", `${side} moves when you resume.`];
  const { name, detail } = state.seats[step.turn];
  if (!view.isPerson(step.turn)) return [`${side} is thinking`, `${name}, ${detail}`, "busy"];
  const prompt = state.prompts.find(([clicks]) => same(clicks, draft.clicks))?.[1] ?? "";
  const isUrgent = draft.marks.forced.length || draft.marks.removable.length;
  return [view.isPerson(1 - step.turn) ? `${side} to move` : "Your move", claim(view) + prompt, isUrgent ? "urgent" : ""];
}

export function whyIdle(view) {
  if (!view.isLatest) return "This is an earlier position. Go back to the game, or play from here.";
  if (view.state.outcome) return "The game is over.";
  return view.state.paused ? "The game is paused. Resume it to move." : `Wait for ${view.scene.sides[view.step.turn]} to move.`;
}

export function say(headline, detail, tone = "") {
  setText("headline", headline);
  setText("detail", detail);
  byId("status").dataset.tone = tone;
  document.title = `${headline} · Snowball`;
}

export function showStatus(view, mover) {
  const { draft, refusal } = mover;
  const [headline, detail, tone] = describe(view, draft);
  say(headline, refusal || news(view) + detail, refusal ? "urgent" : tone);
  setText("spoken", view.step.move?.told ?? "");
  setText("comment", view.step.comment);
  byId("back").hidden = byId("from-here").hidden = view.isLatest;
  const { result } = view.state;
  setText("review", view.isReviewing ? "Reviewing…" : ["1-0", "0-1"].includes(result) ? "Where was it lost?" : "Review the game");
  byId("review").hidden = !view.isLatest || result === "*";
  byId("again").hidden = !view.isOver;
  byId("put-back").hidden = !draft.clicks.length || draft.isOnlyPicked || Boolean(draft.move);
  // A move that clicks cannot tell from another, such as a pass, has a button.
  const choices = draft.move ? [] : draft.whole;
  fill(byId("choices"), choices, () => choices.map((move) => button("primary", () => mover.onMove(move), move.text === "pass" ? "Pass" : move.text)));
}
