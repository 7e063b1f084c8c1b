// The dialog that picks the players and where a game starts. What was picked or set up waits there until it is used.

import { getJson } from "./api.js";
import { wireDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { SeatForm } from "./seat.js";

// Returns the function that opens the dialog. `replace` is `send` for a request that ends the game on the board.
export function setupDialog(view, send, replace) {
  const { sides, shades } = view.scene;
  const dialog = byId("setup");
  const { from } = dialog.querySelector("form").elements;
  const seats = sides.map((side, at) => new SeatForm(side, shades[at]));
  let [roster, areSeatsEdited] = [null, false];

  async function start() {
    const [first, second] = seats.map((seat) => seat.choice);
    if (from.value === "game") return send("seats", { first, second });
    if (from.value === "start") return replace("new", { first, second });
    const isStarted = await replace("new", { first, second, fen: await editor.fen() });
    editor.isDraft &&= !isStarted;
    return isStarted;
  }

  const showError = wireDialog(dialog, async () => {
    if ((await start()) === false) return false;
    areSeatsEdited = false;
  });
  byId("seats").oninput = () => (areSeatsEdited = true);
  const editor = new Editor(view, showError);
  const showEditor = () => {
    showError("");
    byId("editor").hidden = from.value !== "position";
    byId("editor").scrollIntoView({ block: "nearest" });
  };
  from.forEach((radio) => (radio.onchange = showEditor));
  byId("swap").onclick = () => {
    const choices = seats.map((seat) => seat.choice);
    seats.forEach((seat, side) => seat.show(roster, choices[1 - side]));
    areSeatsEdited = true;
  };

  return async () => {
    roster = await getJson("players");
    seats.forEach((seat, side) => seat.show(roster, areSeatsEdited ? seat.choice : view.state.seats[side].choice));
    editor.open();
    if (!editor.isDraft) from.value = "start";
    dialog.showModal();
    showEditor();
  };
}
