// The pieces on a board, and how they slide, fall, turn over and leave.

import { element } from "./dom.js";

const HOP_MS = 190;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Pieces {
  #nodes = new Map();

  // `spotOf` gives a place's column and row as it is shown.
  constructor(field, spotOf, falls) {
    Object.assign(this, { field, spotOf, falls });
  }

  at(place) {
    return this.#nodes.get(place);
  }

  // Shows `kinds`, by place. The piece at the head of `route` travels along it, at once unless it is `lively`.
  draw(kinds, route = [], lively = false) {
    const pace = lively && !stillness.matches ? HOP_MS : 0;
    const traveller = route.length > 1 && this.#nodes.get(route[0]);
    const journey = traveller ? pace * (route.length - 1) : 0;
    if (traveller) {
      this.#nodes.delete(route[0]);
      this.#nodes.get(route.at(-1))?.remove();
      this.#nodes.set(route.at(-1), traveller);
    }
    for (const place of this.#nodes.keys()) {
      if (!kinds[place]) this.#remove(place, pace && journey + pace);
    }
    for (const [place, kind] of Object.entries(kinds)) this.#put(place, kind, pace);
    if (journey) {
      const frames = route.map((place) => ({ translate: this.#offset(place), zIndex: 4, easing: "ease-in-out" }));
      traveller.animate(frames, journey);
    }
  }

  drag(place, { clientX, clientY }) {
    const [node, box] = [this.at(place), this.field.getBoundingClientRect()];
    const within = (offset, most) => `${Math.min(Math.max(offset, 0), most) - node.offsetWidth / 2}px`;
    node.classList.add("dragged");
    node.style.translate = `${within(clientX - box.left, box.width)} ${within(clientY - box.top, box.height)}`;
  }

  settle() {
    for (const [place, node] of this.#nodes) {
      node.classList.remove("dragged");
      node.style.translate = this.#offset(place);
    }
  }

  #offset(place) {
    return this.spotOf(place).map((steps) => `${steps * 100}%`).join(" ");
  }

  #put(place, kind, pace) {
    if (!this.#nodes.has(place)) this.#nodes.set(place, this.field.appendChild(element("i", "piece")));
    const node = this.#nodes.get(place);
    const was = node.dataset.kind;
    Object.assign(node.dataset, { kind, on: place });
    if (!node.classList.contains("dragged")) node.style.translate = this.#offset(place);
    if (!pace || was === kind) return;
    const [column, row] = this.spotOf(place);
    if (was) node.animate([{ scale: "0.1 1", offset: 0 }], 1.5 * pace);
    else if (this.falls) node.animate([{ translate: `${column * 100}% 0%`, offset: 0, easing: "ease-in" }], (pace * (row + 1)) / 3);
    else node.animate([{ scale: 1.3, opacity: 0, offset: 0 }], pace);
  }

  #remove(place, duration) {
    const node = this.#nodes.get(place);
    this.#nodes.delete(place);
    delete node.dataset.on;
    if (duration) node.animate({ opacity: 0 }, { duration, easing: "ease-in" }).onfinish = () => node.remove();
    else node.remove();
  }
}
