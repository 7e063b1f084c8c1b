// Turns clicks, drags and keys into one of the legal moves that the server listed, a hop at a time.

const DRAG_PIXELS = 5;

export class Mover {
  #step = null;
  #legal = [];
  #path = [];
  #press = null;

  constructor(board, { onMove, onChange }) {
    Object.assign(this, { board, onMove, onChange });
    const { root } = board;
    root.onpointerdown = (event) => this.#down(event);
    root.onpointermove = (event) => this.#drag(event);
    root.onpointerup = (event) => this.#up(event);
    root.onpointercancel = () => this.#release();
    // A pointer leaves the focus alone, so that the arrow keys still step through the game.
    root.onmousedown = (event) => event.preventDefault();
    // A click with no count of presses comes from the keyboard or a screen reader.
    root.onclick = (event) => {
      const { square } = event.target.dataset;
      if (this.#step && event.detail === 0 && square) this.#pick(Number(square));
    };
  }

  // What the person should know about the move under way.
  get hint() {
    const choices = this.#targets.length;
    if (this.#path.length > 1 && choices) return choices > 1 ? "Choose which way to jump next." : "Keep jumping.";
    return this.#legal[0]?.captured.length ? "A capture is forced." : "";
  }

  // Shows a step. `before` is the step before it, if that move should be seen to happen.
  show(step, legal, before = null, path = step.move?.path) {
    const isSame = step.fen === this.#step?.fen && legal.length === this.#legal.length;
    const wasMadeHere = String(path) === String(this.#path);
    this.#step = step;
    this.#legal = legal;
    if (isSame) return this.#draw();
    this.#path = [];
    this.#release();
    if (!before || wasMadeHere) return this.#draw();
    this.board.draw(before.pieces);
    this.#draw(path);
  }

  cancel() {
    const way = this.#path.toReversed();
    this.#path = [];
    this.#release();
    this.#draw(way);
    this.onChange();
  }

  get #fitting() {
    if (!this.#path.length) return [];
    return this.#legal.filter((move) => this.#path.every((square, hop) => move.path[hop] === square));
  }

  get #targets() {
    return [...new Set(this.#fitting.flatMap((move) => move.path[this.#path.length] ?? []))];
  }

  get #isSent() {
    return this.#path.length > 1 && !this.#targets.length;
  }

  #pick(square, slides = true) {
    const from = this.#path.at(-1);
    if (this.#isSent) return;
    if (this.#targets.includes(square)) {
      this.#path.push(square);
      this.#draw([from, square], slides);
      if (this.#isSent) this.onMove(this.#fitting[0]);
    } else if (this.#path.length > 1) {
      if (square !== from) this.cancel();
    } else {
      this.#path = square !== from && this.#legal.some((move) => move.path[0] === square) ? [square] : [];
      this.#draw();
    }
    this.onChange();
  }

  #draw(way = [], slides = true) {
    const path = this.#path;
    const pieces = { ...this.#step.pieces };
    if (path.length > 1) {
      delete pieces[path[0]];
      pieces[path.at(-1)] = this.#step.pieces[path[0]];
    }
    const origins = path.length > 1 ? [] : this.#legal.map((move) => move.path[0]);
    const isCapture = this.#legal[0]?.captured.length > 0;
    const targets = this.#targets;
    this.board.draw(pieces, way, slides);
    this.board.mark({
      last: this.#step.move?.path ?? [],
      movable: origins,
      forced: isCapture ? origins : [],
      selected: path.slice(-1),
      trail: path.slice(0, -1),
      target: targets,
      jump: isCapture ? targets : [],
      later: this.#fitting.flatMap((move) => move.path.slice(path.length + 1)).filter((square) => !targets.includes(square)),
      taken: this.#fitting[0]?.captured.slice(0, path.length - 1) ?? [],
    });
  }

  #down(event) {
    if (!this.#step || !event.isPrimary) return;
    if (event.button !== 0) return this.cancel();
    const square = this.board.squareAt(event);
    const wasSelected = square === this.#path.at(-1);
    if (!wasSelected) this.#pick(square);
    if (square === this.#path.at(-1) && !this.#isSent) {
      this.#press = { square, wasSelected, x: event.clientX, y: event.clientY, isDrag: false };
      event.target.setPointerCapture(event.pointerId);
    }
  }

  #drag(event) {
    const press = this.#press;
    if (!press || !event.isPrimary) return;
    press.isDrag ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
    if (press.isDrag) this.board.drag(press.square, event);
  }

  #up(event) {
    const press = this.#press;
    if (!press || !event.isPrimary) return;
    const square = this.board.squareAt(event);
    this.#release();
    if (press.isDrag && this.#targets.includes(square)) this.#pick(square, false);
    else if (!press.isDrag && press.wasSelected) this.#pick(press.square);
  }

  #release() {
    this.#press = null;
    this.board.drop();
  }
}
