// The system's light or dark, until the person picks one.

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

export function switchTheme() {
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = root.dataset.theme = current === "dark" ? "light" : "dark";
}
