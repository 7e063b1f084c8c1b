// The dialog that saves and loads games.

import { getText } from "./api.js";
import { byId, wireDialog } from "./dom.js";

const MOST_BYTES = 1_000_000;

// Old collections are seldom UTF-8.
function decode(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// Returns the function that opens the dialog.
export function pdnDialog(send) {
  const [dialog, text, number, picker] = ["pdn", "pdn-text", "pdn-number", "pdn-file"].map(byId);
  const showError = wireDialog(dialog, () => send("pdn", { text: text.value, number: number.valueAsNumber }));
  picker.onchange = async () => {
    const [file] = picker.files;
    if (!file) return;
    if (file.size > MOST_BYTES) return showError("That file is over 1 MB. Paste one game from it instead.");
    showError("");
    text.value = decode(new Uint8Array(await file.arrayBuffer()));
  };
  return async () => {
    const game = await getText("pdn");
    dialog.querySelector("form").reset();
    text.value = game;
    dialog.showModal();
    text.select();
  };
}
