// Text only ever enters the page as text nodes, so a name or a tag cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

// Rewriting the same text would make a screen reader say it again.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// Makes the children only when `key` changes. A button that is replaced while pressed loses its click.
export function fill(node, key, makeChildren) {
  const text = JSON.stringify(key);
  if (node.filledFor !== text) node.replaceChildren(...makeChildren());
  node.filledFor = text;
}
