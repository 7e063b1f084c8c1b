// The latest search up to the ply in view. Scores are for the side that starts, whoever searched.

import { byId, element, setText } from "./dom.js";
import { count, duration } from "./words.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

// The score, what it means, and the first side's share of the gauge. `since` is the searched move and those after it.
function verdict(view, since) {
  const { sides } = view.scene;
  const share = (winner) => (winner ? Number(winner === sides[0]) : 0.5);
  if (view.isOver) return [view.state.outcome.title, "The game is over", share(view.state.outcome.winner)];
  if (!since.length) return ["–", "No search yet", null];
  const [{ analysis: found, turn }] = since;
  const whose = `${sides[1 - turn]}’s search`;
  if (found.winner) {
    const isOnCourse = since.every((step, at) => step.move.text === found.line[at]);
    if (!isOnCourse) return ["–", `Play has left ${whose}`, null];
    const end = found.margin ? `by at least ${found.margin}` : `in ${count(found.plies_to_end - since.length, "ply", "plies")}`;
    return [`${found.winner} to win`, `${end} · ${whose}`, share(found.winner)];
  }
  const value = Number((turn ? found.score : -found.score).toFixed(2));
  return [`${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`, `for ${sides[0]} · ${whose}`, 0.5 + Math.tanh(value / 3) / 2];
}

export function showEngine(view) {
  const { state, scene } = view;
  const shown = state.steps.slice(0, view.ply + 1);
  const at = shown.findLastIndex((step) => step.analysis);
  const found = shown[at]?.analysis;
  const [score, meaning, share] = verdict(view, found ? shown.slice(at) : []);
  byId("engine").hidden = !state.steps.some((step) => step.analysis) && !state.seats.some((seat) => seat.searches);
  byId("gauge").classList.toggle("idle", share === null);
  byId("gauge").classList.toggle("flipped", scene.shades[view.bottom] === "dark");
  byId("gauge").style.setProperty("--dark-share", scene.shades[0] === "dark" ? (share ?? 0.5) : 1 - (share ?? 0.5));
  setText("score", score);
  setText("searcher", meaning);
  setText("depth", found ? String(found.depth) : "–");
  setText("evaluations", found ? compact.format(found.evaluations) : "–");
  setText("speed", found?.seconds ? compact.format(found.evaluations / found.seconds) : "–");
  setText("seconds", found ? duration(found.seconds) : "–");
  byId("line").replaceChildren(...(found?.line ?? []).flatMap((move) => [element("span", "", move), " "]));
}
