// Joins the parts. The server holds the game, and every change comes back as its whole state.

import { post, watch } from "./api.js";
import { Board } from "./board.js";
import { showControls, wireControls } from "./controls.js";
import { mayReplace } from "./dialogs.js";
import { byId } from "./dom.js";
import { showEngine } from "./engine.js";
import { listen } from "./gestures.js";
import { loadDialog } from "./load.js";
import { Mover } from "./mover.js";
import { onMovePicked, showMoves } from "./moves.js";
import { saveDialog } from "./save.js";
import { setupDialog } from "./setup.js";
import { showClocks, showSides } from "./sides.js";
import { say, showStatus, whyIdle } from "./status.js";
import { switchTheme } from "./theme.js";
import { valuesCard } from "./values.js";
import { View } from "./view.js";

const view = new View();
let board, mover, showValues, openSave;
let [receivedAt, isLost] = [0, false];

const restFocus = () => board.root.focus({ preventScroll: true });

async function send(path, body) {
  const answer = await post(path, body);
  receive(answer);
  return answer;
}

// For a request that ends the game on the board. Returns whether it was sent.
async function replace(path, body) {
  if (!(await mayReplace(view.state, openSave))) return false;
  await send(path, body);
  return true;
}

function play(move) {
  if (!view.isLatest || !view.state.legal.length) return mover.refuse(whyIdle(view));
  send("move", { move: move.text, fen: view.step.fen }).catch((error) => {
    mover.cancel();
    mover.refuse(error.message);
  });
}

function receive(next) {
  const { state } = view;
  // A change arrives both as an answer and by watching, in either order.
  if (next.server === state?.server && next.version < state.version + (isLost ? 0 : 1)) return;
  if (state && JSON.stringify(next.scene) !== JSON.stringify(state.scene)) return location.reload();
  const wentOn = view.receive(next);
  [receivedAt, isLost] = [performance.now(), false];
  if (!state) build();
  if (wentOn) render(next.steps[view.ply - 1], view.step.move.route);
  else render();
}

// If `change` hides the button that has the focus, the board takes it.
function keepingFocus(change) {
  const focused = document.activeElement;
  change();
  if (!focused.checkVisibility()) restFocus();
}

function render(before = null, route = []) {
  keepingFocus(() => {
    board.orient(view.bottom);
    mover.show(view, before, route);
    showStatus(view, mover);
    for (const show of [showSides, showEngine, showValues, showMoves, showControls, tick]) show(view);
  });
}

function tick() {
  if (isLost) return;
  const { paused, elapsed, outcome } = view.state;
  const since = paused ? 0 : (performance.now() - receivedAt) / 1000;
  showClocks(view, view.isLatest && !outcome ? elapsed + since : 0);
}

function look(ply) {
  const [from, { steps }] = [view.ply, view.state];
  view.ply = ply;
  if (Math.abs(ply - from) !== 1) return render();
  const { route } = steps[Math.max(from, ply)].move;
  render(steps[from], ply > from ? route : route.toReversed());
}

async function sendAndFollow(path, body) {
  await send(path, body);
  look(view.latest);
}

function showReviewing(isReviewing) {
  view.isReviewing = isReviewing;
  render();
}

async function review() {
  if (!view.state.verdict) {
    showReviewing(true);
    await send("review").finally(() => showReviewing(false));
  }
  look(view.state.verdict[0] ?? view.latest);
}

// The button gives up the focus first, or a later Space would press it again.
function rewrite(path, body) {
  if (!board.root.contains(document.activeElement)) restFocus();
  return sendAndFollow(path, body);
}

function wireButtons() {
  openSave = saveDialog(view);
  const actions = {
    first: () => look(0),
    previous: () => look(view.ply - 1),
    next: () => look(view.ply + 1),
    last: () => look(view.latest),
    back: () => look(view.latest),
    pause: () => (view.state.paused ? sendAndFollow("pause", { paused: false }) : send("pause", { paused: true })),
    "one-move": () => sendAndFollow("step"),
    "take-back": () => rewrite("take-back"),
    "from-here": () => rewrite("take-back", { plies: view.ply, holdsEngine: true }),
    redo: () => rewrite("redo"),
    review,
    "put-back": () => mover.cancel(),
    again: () => replace("new", { first: view.state.seats[0].choice, second: view.state.seats[1].choice, fen: view.state.steps[0].fen }),
    flip: () => {
      view.flip();
      render();
    },
    "open-setup": setupDialog(view, send, replace),
    "open-save": openSave,
    "open-load": loadDialog(async (game) => (await replace("pdn", game)) && look(0)),
  };
  wireControls(view, actions, (reason) => mover.refuse(reason));
}

function build() {
  const { look: style, size } = view.scene;
  const root = document.documentElement;
  root.dataset.look = style;
  root.style.setProperty("--columns", size[0]);
  root.style.setProperty("--rows", size[1]);
  board = new Board(byId("board"), view.scene);
  mover = new Mover(board, { onMove: play, onChange: () => keepingFocus(() => showStatus(view, mover)), whyIdle: () => whyIdle(view) });
  showValues = valuesCard(view, { onValues: (moves) => mover.showValues(moves), onPick: play });
  listen(board, mover);
  onMovePicked(look);
  wireButtons();
  setInterval(tick, 200);
}

byId("theme").onclick = switchTheme;
watch(receive, (error) => {
  isLost = true;
  say(error.cause ?? "The game cannot be shown", error.message, "urgent");
});
