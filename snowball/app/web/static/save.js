// The dialog that saves the text in its box, exactly. Edits that were not saved wait there while their game lasts.

import { getText, post } from "./api.js";
import { closing, wireDialog } from "./dialogs.js";
import { byId, element } from "./dom.js";

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: name }).click();
}

// Returns the function that opens the dialog, and then says whether the whole game was written.
export function saveDialog(view) {
  const [dialog, box] = [byId("save"), byId("save-text")];
  let [game, unedited, isWhole] = ["", "", false];

  const showError = wireDialog(dialog, async () => {
    // The server checks that the text reads back as this game, unless another tab has since replaced the game.
    if (game === view.game) ({ isWhole } = await post("save", { text: box.value }));
    download(`snowball-${view.scene.name}.pdn`, box.value);
    unedited = box.value;
  });

  async function refresh(keepsEdits) {
    const text = await getText("pdn");
    const isKept = keepsEdits && game === view.game && box.value !== unedited;
    byId("save-stale").hidden = !isKept || text === unedited;
    if (!isKept) box.value = unedited = text;
    game = view.game;
    showError("");
  }

  byId("save-refresh").onclick = () => refresh(false).then(() => box.focus(), (error) => showError(error.message));
  return async () => {
    await refresh(true);
    isWhole = false;
    dialog.showModal();
    await closing(dialog);
    return isWhole;
  };
}
