// What the dialogs share, and the question that guards a game which is not saved.

import { byId, setText } from "./dom.js";
import { count } from "./words.js";

// Makes a dialog's form run `action`, and close unless that fails or gives false. Returns a way to show failures.
export function wireDialog(dialog, action) {
  const showError = (message) => (dialog.querySelector(".error").textContent = message);
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      if ((await action()) !== false) dialog.close();
    } catch (error) {
      showError(error.message);
    }
  };
  return showError;
}

export const closing = (dialog) => new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));

// Whether the game may go. `save` opens the Save dialog, and says whether the game was written.
export async function mayReplace(state, save) {
  const moves = state.steps.length - 1;
  if (state.isSaved || !moves) return true;
  const dialog = byId("unsaved");
  setText("unsaved-detail", `Its ${count(moves, "move")} would be lost.`);
  dialog.returnValue = "";
  for (const answer of dialog.querySelectorAll("button")) answer.onclick = () => dialog.close(answer.value);
  dialog.showModal();
  await closing(dialog);
  return dialog.returnValue === "save" ? save() : dialog.returnValue === "discard";
}
