// Each move's true value, for a game that is solved. They are fetched only while their card is open.

import { post } from "./api.js";
import { button, byId, element, setText } from "./dom.js";

// Returns the function that brings the card up to date. `onPick` hears of a move that is clicked.
export function valuesCard(view, { onValues, onPick }) {
  const card = byId("values");
  let wanted = null;

  function chip(move) {
    const made = button("", () => onPick(move), move.text, element("small", "", `${move.value} ${move.remark}`.trim()));
    made.dataset.value = move.value;
    return made;
  }

  function show(moves, note) {
    setText("values-note", note);
    byId("value-list").replaceChildren(...moves.map(chip));
    onValues(moves);
  }

  async function update() {
    const fen = card.open && !view.isOver ? view.step.fen : null;
    if (fen === wanted) return;
    wanted = fen;
    show([], fen ? "Looking them up…" : "The game is over. Step back to see the values of its moves.");
    if (!fen) return;
    const note = `For ${view.scene.sides[view.step.turn]}, best first. ${view.scene.valuesNote}`;
    const [moves, said] = await post("values", { fen }).then((answer) => [answer.moves, note], (error) => [[], error.message]);
    if (fen === wanted) show(moves, said);
  }

  card.hidden = !view.scene.valuesNote;
  card.ontoggle = update;
  return update;
}
