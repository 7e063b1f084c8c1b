// What stands around the board: the sides, the engine's findings and the list of moves.

import { byId, element, setText } from "./dom.js";

export const SIDES = ["Black", "White"];

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function duration(seconds) {
  if (seconds < 0.0995) return seconds < 0.001 ? "<1 ms" : `${Math.round(seconds * 1000)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds);
}

const movesOf = (state, ply, side) => state.steps.slice(1, ply + 1).filter((step) => step.turn !== side);

// `running` is the time so far of the move being thought about.
export function showClock(root, state, ply, side, running) {
  const spent = sum(movesOf(state, ply, side).map((step) => step.seconds ?? 0));
  root.querySelector(".clock").textContent = clock(spent + (state.steps[ply].turn === side ? running : 0));
}

export function showSide(root, state, ply, side) {
  const { name, detail } = state.seats[side];
  const own = Object.values(state.steps[ply].pieces).filter((kind) => kind.toUpperCase() === SIDES[side][0]);
  const kings = own.filter((kind) => kind === SIDES[side][0]).length;
  const moves = movesOf(state, ply, side);
  const captures = sum(moves.map((step) => step.move.captured.length));
  const times = moves.flatMap((step) => step.seconds ?? []);
  const lines = times.length ? [`last ${duration(times.at(-1))}`, `mean ${duration(sum(times) / times.length)}`] : [];
  const title = element("p", "title", element("strong", "", name.replace(/^generations[\\/]/, "")), element("small", "", detail));
  title.title = `${name} ${detail}`;
  root.dataset.side = SIDES[side];
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", SIDES[side]);
  root.classList.toggle("active", state.steps[ply].turn === side && !state.outcome && !state.paused);
  root.replaceChildren(
    element("i", `piece ${SIDES[side].toLowerCase()}`),
    element("div", "who", title, element("p", "tally", `${count(own.length, "piece")} · ${count(kings, "king")} · ${captures} captured`)),
    element("div", "times", ...lines.map((line) => element("p", "", line))),
    element("div", "clock"),
  );
}

// Shows the latest search up to this ply. Scores are for Black, whoever searched.
export function showEngine(state, ply) {
  const step = state.steps.slice(0, ply + 1).findLast((earlier) => earlier.analysis);
  const found = step?.analysis;
  const searched = state.steps.some((any) => any.analysis);
  byId("engine").hidden = !searched && state.seats.every((seat) => seat.choice.player === null);
  byId("gauge").classList.toggle("idle", !found);
  let [score, share] = ["–", 0.5];
  if (found?.winner) {
    [score, share] = [`${found.winner} to win`, Number(found.winner === "Black")];
  } else if (found) {
    const value = Number((step.turn ? found.score : -found.score).toFixed(2));
    [score, share] = [`${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`, 0.5 + Math.tanh(value / 3) / 2];
  }
  const lead = found?.winner ? `in ${found.plies_to_end} ${found.plies_to_end === 1 ? "ply" : "plies"}` : "for Black";
  byId("gauge").style.setProperty("--black", share);
  setText("score", score);
  setText("searcher", found ? `${lead} · ${SIDES[1 - step.turn]}’s search` : "No search yet");
  setText("depth", found ? String(found.depth) : "–");
  setText("evaluations", found ? compact.format(found.evaluations) : "–");
  setText("speed", found?.seconds ? compact.format(found.evaluations / found.seconds) : "–");
  setText("seconds", found ? duration(found.seconds) : "–");
  byId("line").replaceChildren(...(found?.line ?? []).flatMap((move) => [element("span", "", move), " "]));
}

export function listMoves(state) {
  const cells = state.steps.slice(1).map((step, index) => {
    const time = element("small", "", step.seconds === null ? "" : duration(step.seconds));
    const button = element("button", "", element("span", "", step.move.text), time);
    button.dataset.ply = index + 1;
    return button;
  });
  if (cells.length && state.steps[0].turn) cells.unshift(element("span", "", "…"));
  const rows = [];
  for (let at = 0; at < cells.length; at += 2) {
    rows.push(element("li", "", element("span", "", at / 2 + 1), ...cells.slice(at, at + 2)));
  }
  const focused = document.activeElement.dataset.ply;
  byId("moves").replaceChildren(...rows);
  if (focused) byId("moves").querySelector(`[data-ply="${focused}"]`)?.focus({ preventScroll: true });
  byId("about").hidden = !state.tags.length;
  byId("tags").replaceChildren(...state.tags.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
}

export function markMove(state, ply) {
  const list = byId("moves");
  setText("comment", state.steps[ply].comment);
  byId("comment").hidden = !state.steps[ply].comment;
  for (const button of list.querySelectorAll("button")) {
    const isCurrent = Number(button.dataset.ply) === ply;
    // One stop for Tab, however long the game.
    button.tabIndex = isCurrent ? 0 : -1;
    button.ariaCurrent = isCurrent ? "step" : null;
  }
  // Not scrollIntoView, which on a phone would also scroll the board away.
  list.scrollTop = ply ? list.querySelector("[aria-current]").offsetTop - list.clientHeight / 2 + 16 : 0;
}
