// Draws squares and pieces, slides them, and moves the focus. It knows no rules.

import { element } from "./dom.js";

const HOP_MS = 190;
const NAMES = { b: "black man", B: "black king", w: "white man", W: "white king" };
const SPOKEN = { selected: "selected", forced: "must capture", movable: "can move", target: "legal landing", taken: "jumped", last: "last move" };
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -4, ArrowDown: 4 };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Board {
  squares = new Map();
  #pieces = new Map();
  #flipped = false;

  constructor(root) {
    this.root = root;
    for (let square = 1; square <= 32; square++) {
      const button = element("button", "square", element("span", "", square));
      Object.assign(button, { type: "button", tabIndex: square === 1 ? 0 : -1 });
      button.dataset.square = square;
      button.onfocus = () => this.squares.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
      button.onkeydown = (event) => this.#walk(square, event);
      this.squares.set(square, button);
      root.append(button);
    }
    this.orient(false);
  }

  // Unflipped is the standard diagram, with Black's first row at the top.
  orient(flipped) {
    this.#flipped = flipped;
    for (const placed of [this.squares, this.#pieces]) {
      placed.forEach((node, square) => (node.style.translate = this.#place(square)));
    }
  }

  squareAt({ clientX, clientY }) {
    const found = document.elementFromPoint(clientX, clientY)?.closest(".square");
    return found && this.root.contains(found) ? Number(found.dataset.square) : null;
  }

  // Shows `pieces`. The piece at the head of `path` travels along it, at once unless it `slides`.
  draw(pieces, path = [], slides = true) {
    const duration = slides && !stillness.matches ? HOP_MS * Math.max(path.length - 1, 0) : 0;
    const mover = this.#pieces.get(path[0]);
    if (mover && path.length > 1) {
      this.#pieces.delete(path[0]);
      this.#pieces.get(path.at(-1))?.remove();
      this.#pieces.set(path.at(-1), mover);
    }
    for (const [square, node] of this.#pieces) {
      if (!pieces[square]) this.#remove(square, node, duration);
    }
    for (const [key, kind] of Object.entries(pieces)) {
      const square = Number(key);
      if (!this.#pieces.has(square)) this.#pieces.set(square, this.root.appendChild(element("i", "piece")));
      const node = this.#pieces.get(square);
      node.dataset.kind = kind;
      node.dataset.on = square;
      for (const name of ["black", "white", "king"]) node.classList.toggle(name, NAMES[kind].includes(name));
      if (!node.classList.contains("dragged")) node.style.translate = this.#place(square);
    }
    if (mover && duration) {
      const frames = path.map((square) => ({ translate: this.#place(square), easing: "ease-in-out" }));
      mover.classList.add("moving");
      mover.animate(frames, duration).onfinish = () => mover.classList.remove("moving");
    }
  }

  // `marks` lists squares by class name.
  mark(marks) {
    for (const [square, button] of this.squares) {
      const names = Object.keys(marks).filter((name) => marks[name].includes(square));
      const piece = this.#pieces.get(square);
      const said = names.map((name) => SPOKEN[name]).filter(Boolean);
      button.className = ["square", ...names].join(" ");
      button.setAttribute("aria-label", [square, NAMES[piece?.dataset.kind] ?? "empty", ...said].join(", "));
      piece?.classList.toggle("taken", names.includes("taken"));
    }
  }

  drag(square, { clientX, clientY }) {
    const box = this.root.getBoundingClientRect();
    const within = (offset) => `${Math.min(Math.max(offset, 0), box.width) - box.width / 16}px`;
    const node = this.#pieces.get(square);
    this.root.classList.add("dragging");
    node.classList.add("dragged");
    node.style.translate = `${within(clientX - box.left)} ${within(clientY - box.top)}`;
  }

  drop() {
    this.root.classList.remove("dragging");
    this.#pieces.forEach((node) => node.classList.remove("dragged"));
    this.orient(this.#flipped);
  }

  #place(square) {
    const index = this.#flipped ? 32 - square : square - 1;
    const row = Math.floor(index / 4);
    return `${(2 * (index % 4) + 1 - (row % 2)) * 100}% ${row * 100}%`;
  }

  #remove(square, node, delay) {
    this.#pieces.delete(square);
    delete node.dataset.on;
    if (delay) node.animate({ opacity: 0 }, { duration: delay + HOP_MS / 2, easing: "ease-in" }).onfinish = () => node.remove();
    else node.remove();
  }

  #walk(square, event) {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    this.squares.get(square + ARROWS[event.key] * (this.#flipped ? -1 : 1))?.focus();
  }
}
