// Joins the parts. The server holds the game; the page holds only which ply is shown, and which way up.

import { post, watch } from "./api.js";
import { Board } from "./board.js";
import { byId, setText } from "./dom.js";
import { Mover } from "./mover.js";
import { listMoves, markMove, showClock, showEngine, showSide } from "./panels.js";
import { pdnDialog } from "./pdn.js";
import { setupDialog } from "./setup.js";
import { say, showStatus } from "./status.js";
import { switchTheme } from "./theme.js";

const TOAST_MS = 5000;
const KEYS = { ArrowLeft: "previous", ArrowRight: "next", ",": "previous", ".": "next", Home: "first", End: "last", p: "pause", u: "take-back", f: "flip", n: "open-setup" };

let state = null;
let receivedAt = 0;
let ply = 0;
let flipped = false;
let isLost = false;
let toastTimer = 0;

const latest = () => state.steps.length - 1;
const gameKey = ({ server, game }) => `${server}/${game}`;
const send = async (path, body) => receive(await post(path, body));
const sidesByPlace = () => [[byId("top"), Number(flipped)], [byId("bottom"), Number(!flipped)]];

const board = new Board(byId("board"));
const mover = new Mover(board, {
  onChange: () => showStatus(state, ply, mover.hint),
  onMove: (move) =>
    send("move", { move: move.text, fen: state.steps[ply].fen }).catch((error) => {
      mover.cancel();
      toast(error);
    }),
});

function toast(error) {
  setText("toast", error.message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText("toast", ""), TOAST_MS);
}

function receive(next) {
  // A change arrives both as an answer and by watching, in either order.
  if (next.server === state?.server && next.version < state.version + (isLost ? 0 : 1)) return;
  const isNewGame = !state || gameKey(next) !== gameKey(state);
  const follows = isNewGame || ply === latest() || next.steps.length <= ply;
  const moved = !isNewGame && follows && next.steps.length > state.steps.length;
  [state, receivedAt, isLost] = [next, performance.now(), false];
  if (follows) ply = latest();
  if (isNewGame) {
    const [black, white] = state.seats.map((seat) => seat.choice.player === null);
    const kept = sessionStorage.game === gameKey(state);
    orient(kept ? sessionStorage.flipped === "true" : black || !white);
  }
  listMoves(state);
  render(moved ? state.steps[ply - 1] : null);
}

function orient(value) {
  flipped = value;
  Object.assign(sessionStorage, { game: gameKey(state), flipped });
  board.orient(flipped);
  byId("gauge").classList.toggle("flipped", flipped);
}

function render(before = null, path = undefined) {
  const isLatest = ply === latest();
  mover.show(state.steps[ply], isLatest ? state.legal : [], before, path);
  for (const [root, side] of sidesByPlace()) showSide(root, state, ply, side);
  tick();
  showStatus(state, ply, mover.hint);
  showEngine(state, ply);
  markMove(state, ply);
  byId("first").disabled = byId("previous").disabled = ply === 0;
  byId("next").disabled = byId("last").disabled = byId("from-here").hidden = isLatest;
  byId("again").hidden = !(isLatest && state.outcome);
  byId("take-back").disabled = !state.canTakeBack;
  byId("pause").disabled = Boolean(state.outcome);
  byId("pause").querySelector("span").textContent = state.paused ? "Resume" : "Pause";
  byId("pause").querySelector("path").setAttribute("d", state.paused ? "M8 6v12l10-6z" : "M9 6v12M15 6v12");
}

function tick() {
  if (!state || isLost) return;
  const since = state.paused ? 0 : (performance.now() - receivedAt) / 1000;
  const running = ply === latest() && !state.outcome ? state.elapsed + since : 0;
  for (const [root, side] of sidesByPlace()) showClock(root, state, ply, side, running);
}

function look(target) {
  const from = ply;
  ply = target;
  if (Math.abs(target - from) !== 1) return render();
  const { path } = state.steps[Math.max(from, target)].move;
  render(state.steps[from], target > from ? path : path.toReversed());
}

const openSetup = setupDialog(send);
const actions = {
  first: () => look(0),
  previous: () => look(ply - 1),
  next: () => look(ply + 1),
  last: () => look(latest()),
  pause: () => send("pause", { paused: !state.paused }),
  "take-back": () => send("take-back").then(() => look(latest())),
  "from-here": () => send("take-back", { plies: ply }),
  again: () => send("new", { black: state.seats[0].choice, white: state.seats[1].choice, fen: state.steps[0].fen }),
  flip: () => {
    orient(!flipped);
    render();
  },
  "open-setup": () => openSetup(state, ply, flipped),
  "open-pdn": pdnDialog(send),
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = () => state && action()?.catch(toast);
}
byId("theme").onclick = switchTheme;
byId("moves").onclick = ({ target }) => {
  const button = target.closest("button");
  if (button) look(Number(button.dataset.ply));
};
document.onkeydown = (event) => {
  if (!state || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") mover.cancel();
  if (!(event.key in KEYS)) return;
  event.preventDefault();
  byId(KEYS[event.key]).click();
};

setInterval(tick, 200);
watch(receive, () => {
  isLost = true;
  say("No connection", "The server has stopped. Run snowball play again.", "urgent");
});
