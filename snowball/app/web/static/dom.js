// Text only ever enters the page as text nodes, so a name or a tag cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Rewriting the same text would make a screen reader say it again.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// Makes a dialog's form run `action`, and close unless that fails. Returns a way to show other failures.
export function wireDialog(dialog, action) {
  const showError = (message) => (dialog.querySelector(".error").textContent = message);
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.onclose = () => showError("");
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    action().then(() => dialog.close(), (error) => showError(error.message));
  };
  return showError;
}
