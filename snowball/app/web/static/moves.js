// The list of moves, with the game's tags and result. Rows stay in place while the game grows.

import { byId, element, fill, setText } from "./dom.js";
import { count, duration } from "./words.js";

const list = byId("moves");
const NEAR_PIXELS = 40;

function cell(step, ply) {
  const text = element("span", "", step.move.text + step.mark);
  const made = element("button", step.comment ? "commented" : "", text, element("small", "", step.seconds === null ? "" : duration(step.seconds)));
  if (step.comment) made.title = "Has a comment";
  made.dataset.ply = ply;
  return made;
}

function listRows({ steps }) {
  const skipped = steps[0].turn;
  const cells = steps.length > 1 ? steps.length - 1 + skipped : 0;
  while (list.children.length > Math.ceil(cells / 2)) list.lastChild.remove();
  for (let row = 0; 2 * row < cells; row++) {
    const item = list.children[row] ?? list.appendChild(element("li", "", element("span", "", row + 1), element("div"), element("div")));
    for (const side of [0, 1]) {
      const ply = 2 * row + side + 1 - skipped;
      const step = ply ? steps[ply] : null;
      const key = [ply, step?.move.text, step?.mark, step?.comment, step?.seconds];
      fill(item.children[1 + side], key, () => (step ? [cell(step, ply)] : ply ? [] : ["…"]));
    }
  }
}

// Not scrollIntoView, which on a phone would also scroll the board away.
export function scrollToMove() {
  const current = list.querySelector("[aria-current]");
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 + 16 : 0;
}

// The list follows the game only while its end is in sight.
export function showMoves({ state, ply, isLatest }) {
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_PIXELS;
  const rows = list.children.length;
  listRows(state);
  for (const button of list.querySelectorAll("button")) {
    const isCurrent = Number(button.dataset.ply) === ply;
    // One stop for Tab, however long the game.
    button.tabIndex = isCurrent ? 0 : -1;
    button.ariaCurrent = isCurrent ? "step" : null;
  }
  setText("result", state.result === "*" ? "" : state.result);
  byId("about").hidden = !state.tags.length;
  fill(byId("tags"), state.tags, () => state.tags.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
  byId("problems").hidden = !state.problems.length;
  setText("problem-count", `Not all was loaded: ${count(state.problems.length, "note")}`);
  fill(byId("problem-list"), state.problems, () => state.problems.map((problem) => element("li", "", problem)));
  if (isLatest && wasAtEnd && list.children.length !== rows) list.scrollTop = list.scrollHeight;
}

// A mouse acts as it goes down, since the list may scroll before it comes up.
export function onMovePicked(look) {
  const pick = ({ target }) => target.closest("button") && look(Number(target.closest("button").dataset.ply));
  list.onmousedown = (event) => event.button === 0 && pick(event);
  list.onclick = (event) => event.detail === 0 && pick(event);
}
