// Builds elements. Strings become text nodes, so users' text is never parsed as HTML.

export const byId = (id) => document.getElementById(id);

/** An attribute that is a function listens for the event of its name. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Replaces the children if they differ, and keeps the keyboard on the link or button it was on. */
export function fill(container, ...children) {
  const fresh = container.cloneNode();
  fresh.append(...children.flat().filter(Boolean));
  if (fresh.isEqualNode(container)) return;
  const identity = (control) => control.href ?? control.value;
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...fresh.childNodes);
  if (!focused || focused === container) return;
  const controls = [...container.querySelectorAll("a, button")];
  const same = controls.find((control) => identity(control) === identity(focused));
  (same ?? controls[0])?.focus({ preventScroll: true });
}

/** Puts these very elements in the container, in order. One that holds the focus is not moved. */
export function arrange(container, children) {
  const hadFocus = container.contains(document.activeElement);
  const wanted = new Set(children);
  for (const child of [...container.children]) if (!wanted.has(child)) child.remove();
  const fixed = children.findIndex((child) => child.contains(document.activeElement));
  const present = children.filter((child) => child.parentNode === container);
  // An element that is moved loses its scroll and its selection, so newcomers go in around it.
  if (present.every((child, place) => child === container.children[place])) {
    children.forEach((child, place) => {
      if (child.parentNode !== container)
        container.insertBefore(child, container.children[place] ?? null);
    });
  } else {
    container.prepend(...children.slice(0, Math.max(fixed, 0)));
    container.append(...children.slice(fixed + 1));
  }
  if (hadFocus && !container.contains(document.activeElement))
    container.closest("[tabindex]")?.focus({ preventScroll: true });
}
