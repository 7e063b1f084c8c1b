// Lays out a game's places, marks them, and moves the focus between them. It knows no rules.

import { button, element } from "./dom.js";
import { Pieces } from "./pieces.js";
import { scenery } from "./scenery.js";

const SPOKEN = { selected: "selected", forced: "must capture", movable: "can move", target: "legal landing", removable: "can be taken", taken: "jumped", last: "last move", winning: "winning line", blamed: "costliest move" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FINGER_PIXELS = { least: 32, zoomed: 52 };

export function pieceName({ sides, shades }, kind) {
  const [shade, rank = "piece"] = kind.split(" ");
  return `${sides[shades.indexOf(shade)]} ${rank}`;
}

export class Board {
  places = new Map();
  #spots = new Map();
  #backdrop = element("div", "scenery");

  constructor(root, scene) {
    Object.assign(this, { root, scene });
    for (const [name] of scene.places) {
      const place = button("place", null, element("span", "", scene.labels ? "" : name));
      place.dataset.place = name;
      place.tabIndex = this.places.size ? -1 : 0;
      place.onfocus = () => this.places.forEach((other) => (other.tabIndex = other === place ? 0 : -1));
      place.onkeydown = (event) => this.#walk(name, event);
      this.places.set(name, place);
    }
    const field = element("div", "field", this.#backdrop, ...this.places.values());
    this.#backdrop.setAttribute("aria-hidden", "true");
    this.pieces = new Pieces(field, (name) => this.#spots.get(name), scene.look === "rack");
    root.classList.add(scene.look);
    root.classList.toggle("labelled", Boolean(scene.labels));
    root.replaceChildren(field);
    this.orient(null);
  }

  // Puts this side's end at the bottom, if the sides have ends.
  orient(bottom) {
    const { top, size, places } = this.scene;
    const isTurned = top !== null && top === bottom;
    for (const [name, ...spot] of places) {
      const [column, row] = spot.map((steps, axis) => (isTurned ? size[axis] - 1 - steps : steps));
      this.#spots.set(name, [column, row]);
      Object.assign(this.places.get(name).style, { left: `${(100 * column) / size[0]}%`, top: `${(100 * row) / size[1]}%` });
    }
    this.#backdrop.replaceChildren(...scenery(this.scene, this.#spots, isTurned));
    this.pieces.settle();
    this.zoom(null);
  }

  // Where places are too small for a finger, one `tap` enlarges those around it, and the next picks. Returns whether it enlarged them.
  zoom(tap) {
    const { field } = this.pieces;
    const [box, pixels] = [field.getBoundingClientRect(), field.offsetWidth / this.scene.size[0]];
    const enlarges = Boolean(tap) && !field.style.scale && pixels < FINGER_PIXELS.least;
    if (enlarges) field.style.transformOrigin = `${tap.clientX - box.left}px ${tap.clientY - box.top}px`;
    field.style.scale = enlarges ? FINGER_PIXELS.zoomed / pixels : "";
    return enlarges;
  }

  placeAt({ clientX, clientY }) {
    const found = document.elementFromPoint(clientX, clientY)?.closest(".place");
    return found && this.root.contains(found) ? found.dataset.place : null;
  }

  // The one of `wanted` that a click on `place` means. In a rack, a whole column is one target.
  meant(place, wanted) {
    if (place === null || this.scene.look !== "rack" || wanted.includes(place)) return place;
    return wanted.find((other) => this.#spots.get(other)[0] === this.#spots.get(place)[0]) ?? place;
  }

  // `marks` lists places by class name, and `values` gives some of them win, draw or loss.
  mark(marks, values = new Map()) {
    for (const [name, place] of this.places) {
      const names = Object.keys(marks).filter((mark) => marks[mark].includes(name));
      const piece = this.pieces.at(name);
      const holds = piece ? pieceName(this.scene, piece.dataset.kind) : "empty";
      place.className = ["place", ...names].join(" ");
      place.classList.toggle("filled", Boolean(piece));
      place.dataset.value = values.get(name) ?? "";
      place.setAttribute("aria-label", [name, holds, ...names.map((mark) => SPOKEN[mark]), values.get(name)].filter(Boolean).join(", "));
      piece?.classList.toggle("taken", names.includes("taken"));
    }
  }

  // To the nearest place that way, with a straight line preferred. On chequered squares, up and down zigzag.
  #walk(name, event) {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [[right, down], [column, row]] = [ARROWS[event.key], this.#spots.get(name)];
    const detour = this.scene.look === "chequered" && down ? 0.5 : 100;
    const ahead = [...this.#spots].flatMap(([other, [x, y]]) => {
      const [along, across] = [(x - column) * right + (y - row) * down, (x - column) * down + (y - row) * right];
      const drift = across * (column % 2 ? 0.01 : -0.01);
      return along > 0 ? [{ other, cost: along + detour * Math.abs(across) + drift }] : [];
    });
    this.places.get(ahead.sort((a, b) => a.cost - b.cost)[0]?.other)?.focus();
  }
}
