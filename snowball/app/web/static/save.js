// The dialog that saves the game, as it stands in the box. Edits that were not saved wait there.

import { getText } from "./api.js";
import { closing, wireDialog } from "./dialogs.js";
import { byId, element } from "./dom.js";

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: name }).click();
}

// Returns the function that opens the dialog, and then says whether a file was written.
export function saveDialog(scene, send) {
  const [dialog, box] = [byId("save"), byId("save-text")];
  let [unedited, isWritten] = ["", false];

  const showError = wireDialog(dialog, async () => {
    // The server goes first, so that no file is written which is not this game, or cannot be read back.
    const { file } = await send("save", { text: box.value });
    download(`snowball-${scene.name}.pdn`, file);
    [unedited, isWritten] = [box.value, true];
  });

  async function refresh(keepsEdits) {
    const game = await getText("pdn");
    const isKept = keepsEdits && box.value !== unedited;
    byId("save-stale").hidden = !isKept || game === unedited;
    if (!isKept) box.value = unedited = game;
    showError("");
  }

  byId("save-refresh").onclick = () => refresh(false).then(() => box.focus(), (error) => showError(error.message));
  return async () => {
    await refresh(true);
    isWritten = false;
    dialog.showModal();
    await closing(dialog);
    return isWritten;
  };
}
