// Setting up a position by hand. The server writes, reads and judges its text.

import { post } from "./api.js";
import { Board, pieceName } from "./board.js";
import { byId, element, setText } from "./dom.js";
import { token } from "./sides.js";

const [field, turnField] = [byId("fen"), byId("editor-turn")];

function brush(scene, kind, at) {
  const radio = Object.assign(element("input"), { type: "radio", name: "brush", value: kind, checked: !at });
  radio.setAttribute("aria-label", pieceName(scene, kind));
  return element("label", "", radio, token(kind));
}

export class Editor {
  isDraft = false;
  #drawn = {};
  // Why the typed text cannot be read. Such a text is never overwritten by the picture.
  #fault = "";
  // Changes run in order, since each waits for the server.
  #queue = Promise.resolve();

  constructor(view, showError) {
    const { scene } = view;
    Object.assign(this, { view, showError, board: new Board(byId("editor-board"), scene) });
    this.hands = scene.sides.map(() => Object.assign(element("input"), { type: "number", min: 0, max: scene.hand }));
    byId("brushes").append(...scene.brushes.map((kind, at) => brush(scene, kind, at)));
    if (scene.hand) byId("hands").append(...scene.sides.map((side, at) => element("label", "", `${side}’s hand`, this.hands[at])));
    turnField.append(...scene.sides.map((side, at) => new Option(side, at)));
    byId("tools").hidden = byId("editor-board").inert = !scene.brushes.length;
    this.board.places.forEach((button, place) => (button.onclick = () => this.#paint(place)));
    for (const control of [turnField, ...this.hands]) control.onchange = () => this.#edit(() => {});
    byId("editor-clear").onclick = () => {
      this.#enqueue(() => (this.#fault = ""));
      this.#edit(() => (this.#drawn = {}));
    };
    byId("editor-copy").onclick = () => this.#enqueue(() => this.#copy());
    field.oninput = () => this.#enqueue(() => this.#read());
  }

  open() {
    const { bottom, scene } = this.view;
    this.board.orient(bottom);
    for (const [id, side] of [["far-end", 1 - bottom], ["near-end", bottom]]) setText(id, scene.top === null ? "" : `${scene.sides[side]}’s end`);
    if (!scene.brushes.length) setText("near-end", "Type the position below.");
    if (this.isDraft) this.#enqueue(() => this.#fault && this.#read());
    else this.#copy();
  }

  // The position's text, once it is known to be good.
  async fen() {
    await this.#queue;
    await post("position", { fen: field.value }).catch((error) => {
      this.#complain(error.message);
      throw error;
    });
    return field.value;
  }

  #enqueue(change) {
    this.isDraft = true;
    this.#queue = this.#queue.then(change).catch((error) => this.showError(error.message));
  }

  #complain(message) {
    this.showError(message);
    field.scrollIntoView({ block: "nearest" });
  }

  #copy() {
    field.value = this.view.step.fen;
    this.#show(this.view.step);
    this.isDraft = false;
  }

  #show({ drawn, turn, hands }) {
    [this.#drawn, this.#fault, turnField.value] = [{ ...drawn }, "", turn];
    this.hands.forEach((hand, side) => (hand.value = hands[side]));
    this.showError("");
    this.#draw();
  }

  #draw() {
    this.board.pieces.draw(this.#drawn);
    this.board.mark({});
  }

  async #read() {
    const fen = field.value;
    const position = await post("position", { fen }).catch((error) => ({ error }));
    if (fen !== field.value) return;
    if (!position.error) return this.#show(position);
    this.#fault = fen.trim() && position.error.message;
    this.#complain(position.error.message);
  }

  #paint(place) {
    const kind = document.querySelector("[name=brush]:checked").value;
    this.#edit(() => (this.#drawn[place] === kind ? delete this.#drawn[place] : (this.#drawn[place] = kind)));
  }

  #edit(change) {
    const [turn, hands] = [Number(turnField.value), this.hands.map((hand) => Math.trunc(hand.value))];
    this.#enqueue(async () => {
      if (this.#fault) return this.#complain(`${this.#fault}. Mend it, or clear the board.`);
      change();
      this.#draw();
      const before = field.value;
      const { fen } = await post("fen", { drawn: this.#drawn, turn, hands });
      if (field.value === before) field.value = fen;
      this.showError("");
    });
  }
}
