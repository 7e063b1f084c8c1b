// The strips above and below the board: who plays, what they have, and their time.

import { byId, element } from "./dom.js";
import { clock, duration, shortName } from "./words.js";

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const strips = ({ bottom }) => [[byId("top"), 1 - bottom], [byId("bottom"), bottom]];
const movesOf = ({ state, ply }, side) => state.steps.slice(1, ply + 1).filter((step) => step.turn !== side);

export function token(kind) {
  const piece = element("i", "piece");
  piece.dataset.kind = kind;
  return piece;
}

// `running` is the time so far of the move being thought about.
export function showClocks(view, running) {
  for (const [root, side] of strips(view)) {
    const spent = sum(movesOf(view, side).map((step) => step.seconds ?? 0));
    root.querySelector(".clock").textContent = clock(spent + (view.step.turn === side ? running : 0));
  }
}

function showSide(root, view, side) {
  const { state, step, scene } = view;
  const { name, detail } = state.seats[side];
  const moves = movesOf(view, side);
  const captures = sum(moves.map((each) => each.move.taken.length));
  const times = moves.flatMap((each) => each.seconds ?? []);
  const lines = times.length ? [`last ${duration(times.at(-1))}`, `mean ${duration(sum(times) / times.length)}`] : [];
  const title = element("p", "title", element("strong", "", shortName(name)), element("small", "", detail));
  const tally = element("p", "tally", `${scene.sides[side]} · ${step.tallies[side]}` + (captures ? ` · ${captures} captured` : ""));
  const hand = element("div", "hand", ...Array.from({ length: step.hands[side] }, () => token(scene.shades[side])));
  root.dataset.side = scene.sides[side];
  root.setAttribute("aria-label", scene.sides[side]);
  root.classList.toggle("active", step.turn === side && !view.isOver && !state.paused);
  root.replaceChildren(
    token(scene.shades[side]),
    element("div", "who", title, tally),
    step.hands[side] ? hand : element("div", "times", ...lines.map((line) => element("p", "", line))),
    element("div", "clock"),
  );
}

export function showSides(view) {
  for (const [root, side] of strips(view)) showSide(root, view, side);
}
