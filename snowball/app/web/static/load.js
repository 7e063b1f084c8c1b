// The dialog that loads a game. It keeps its text and the list of its games, so that the next is a click away.

import { post, upload } from "./api.js";
import { wireDialog } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { count } from "./words.js";

const MOST_BYTES = 1_000_000;
const TYPING_MS = 300;

const entry = ({ title, result, plies, isFaulty }, at) =>
  new Option(`${at + 1}. ${title} · ${count(plies, "move")} · ${result}${isFaulty ? " · has a fault" : ""}`, at + 1);

// Returns the function that opens the dialog. `load` puts a game on the board, or gives false.
export function loadDialog(load) {
  const [dialog, box, picker, games] = ["load", "load-text", "load-file", "load-games"].map(byId);
  let [reading, timer, refusal] = [null, 0, ""];

  const showError = wireDialog(dialog, async () => {
    await reading;
    if (refusal || !box.value.trim()) throw new Error(refusal || "Open a file, or paste a game.");
    return load({ text: box.value, number: Number(games.value || 1) });
  });

  function showGames(listed) {
    games.replaceChildren(...listed.map(entry));
    games.selectedIndex = 0;
    setText("load-count", listed.length ? count(listed.length, "game") : "The games will be listed here");
  }

  async function list() {
    const text = box.value;
    const answer = await post("contents", { text }).catch((error) => ({ games: [], error }));
    if (text !== box.value) return;
    showGames(answer.games);
    showError(answer.error?.message ?? "");
  }

  // The box keeps what it held, but Load must not take that for the file that was refused.
  async function read(file) {
    try {
      if (file.size > MOST_BYTES) throw new Error("It is over 1 MB. Paste some games from it instead.");
      box.value = (await upload("text", file)).text;
      showError((refusal = ""));
      await list();
    } catch (error) {
      showError((refusal = `${file.name} was not opened. ${error.message}`));
    }
  }

  picker.onchange = () => {
    showGames([]);
    if (picker.files.length) reading = read(picker.files[0]);
  };
  // Picking the same file again, once it is mended, must count as a change.
  picker.onclick = () => (picker.value = "");
  box.oninput = () => {
    refusal = picker.value = "";
    showGames([]);
    clearTimeout(timer);
    timer = setTimeout(list, TYPING_MS);
  };
  games.ondblclick = () => games.form.requestSubmit();
  showGames([]);
  return () => {
    dialog.showModal();
    if (games.length > 1) games.focus();
  };
}
