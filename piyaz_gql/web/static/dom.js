// Builds elements. Strings become text nodes, so users' text is never parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Replaces the children if they differ, and keeps the keyboard on the link that it was on. */
export function fill(container, ...children) {
  const fresh = container.cloneNode();
  fresh.append(...children.flat().filter(Boolean));
  if (fresh.isEqualNode(container)) return;
  const focused = container.contains(document.activeElement) && document.activeElement.href;
  container.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const links = [...container.querySelectorAll("a")];
  (links.find((link) => link.href === focused) ?? links[0])?.focus({ preventScroll: true });
}
