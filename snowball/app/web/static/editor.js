// Setting up a position by hand. The server reads and judges the FEN.

import { post } from "./api.js";
import { Board } from "./board.js";
import { byId } from "./dom.js";

export class Editor {
  #board = new Board(byId("editor-board"));
  #pieces = {};

  constructor(showError) {
    this.#board.squares.forEach((button, square) => (button.onclick = () => this.#paint(square)));
    byId("editor-turn").onchange = () => this.#write();
    byId("editor-clear").onclick = () => {
      this.#pieces = {};
      this.#write();
    };
    byId("fen").oninput = async () => {
      const { fen } = this;
      const position = await post("position", { fen }).catch(() => null);
      // Half-typed text is no mistake yet: Start says what is wrong with it.
      if (!position || fen !== this.fen) return;
      showError("");
      this.#draw(position);
    };
  }

  get fen() {
    return byId("fen").value;
  }

  open(position, flipped) {
    this.#board.orient(flipped);
    this.#draw(position);
    byId("fen").value = position.fen;
  }

  #draw({ pieces, turn }) {
    this.#pieces = { ...pieces };
    byId("editor-turn").value = turn;
    this.#board.draw(pieces);
    this.#board.mark({});
  }

  #paint(square) {
    const brush = document.querySelector("[name=brush]:checked").value;
    if (this.#pieces[square] === brush) delete this.#pieces[square];
    else this.#pieces[square] = brush;
    this.#write();
  }

  #write() {
    const turn = byId("editor-turn").value;
    const listed = (side) =>
      Object.entries(this.#pieces)
        .filter(([, kind]) => kind.toUpperCase() === side)
        .map(([square, kind]) => (kind === side ? `K${square}` : square));
    byId("fen").value = `${"BW"[turn]}:W${listed("W")}:B${listed("B")}`;
    this.#draw({ pieces: this.#pieces, turn });
  }
}
