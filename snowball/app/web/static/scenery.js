// What lies under and around the places: the lines between points, and the letters and numbers on the edges.

import { element } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

function lines(scene, spots) {
  const [picture, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  picture.setAttribute("viewBox", `-0.5 -0.5 ${scene.size.join(" ")}`);
  path.setAttribute("d", scene.lines.map(([from, to]) => `M${spots.get(from)}L${spots.get(to)}`).join(""));
  picture.append(path);
  return picture;
}

function edge(className, labels, length, isTurned) {
  const cells = Array.from({ length }, (_, at) => element("span", "", labels[at] ?? ""));
  return element("div", `edge ${className}`, ...(isTurned ? cells.reverse() : cells));
}

// `spots` gives each place's column and row as it is shown.
export function scenery(scene, spots, isTurned) {
  const [columns, rows] = scene.size;
  const parts = scene.lines.length ? [lines(scene, spots)] : [];
  if (scene.labels) parts.push(edge("columns", scene.labels.columns, columns, isTurned), edge("rows", scene.labels.rows, rows, isTurned));
  return parts;
}
