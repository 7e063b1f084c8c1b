// The list of moves, with the game's tags and result. Rows stay in place while the game grows.

import { byId, element, fill, setText } from "./dom.js";
import { count, duration } from "./words.js";

const list = byId("moves");
let followed = null;

function cell(step, ply) {
  const text = element("span", "", step.move.text + step.mark);
  const made = element("button", step.comment ? "commented" : "", text, element("small", "", step.seconds === null ? "" : duration(step.seconds)));
  if (step.comment) made.title = "Has a comment";
  made.dataset.ply = ply;
  return made;
}

// Rows are numbered as in the saved record.
function listRows({ steps }) {
  const rows = Math.floor(steps.length / 2);
  while (list.children.length > rows) list.lastChild.remove();
  for (let row = 0; row < rows; row++) {
    const item = list.children[row] ?? list.appendChild(element("li", "", element("span", "", row + 1), element("div"), element("div")));
    for (const column of [1, 2]) {
      const ply = 2 * row + column;
      const step = steps[ply];
      fill(item.children[column], [step?.move.text, step?.mark, step?.comment, step?.seconds], () => (step ? [cell(step, ply)] : []));
    }
  }
}

// Not scrollIntoView, which on a phone would also scroll the board away.
function follow() {
  const { offsetTop = 0, offsetHeight = 0 } = list.querySelector("[aria-current]") ?? {};
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

new ResizeObserver(follow).observe(list);

export function showMoves({ state, ply }) {
  listRows(state);
  for (const button of list.querySelectorAll("button")) {
    const isCurrent = Number(button.dataset.ply) === ply;
    // One stop for Tab, however long the game.
    button.tabIndex = isCurrent ? 0 : -1;
    button.ariaCurrent = isCurrent ? "step" : null;
    button.classList.toggle("blamed", Number(button.dataset.ply) === state.verdict?.[0]);
  }
  setText("result", state.result === "*" ? "" : state.result);
  byId("about").hidden = !state.tags.length;
  fill(byId("tags"), state.tags, () => state.tags.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
  byId("problems").hidden = !state.problems.length;
  setText("problem-count", `Not all was loaded: ${count(state.problems.length, "note")}`);
  fill(byId("problem-list"), state.problems, () => state.problems.map((problem) => element("li", "", problem)));
  if (ply !== followed) follow();
  followed = ply;
}

// A mouse acts as it goes down, since the list may scroll before it comes up.
export function onMovePicked(look) {
  const pick = ({ target }) => target.closest("button") && look(Number(target.closest("button").dataset.ply));
  list.onmousedown = (event) => event.button === 0 && pick(event);
  list.onclick = (event) => event.detail === 0 && pick(event);
}
