// Small changes to the document that many views make. Text always goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);

export const fromTemplate = (id) => $(id).content.firstElementChild.cloneNode(true);

/** Leaves an element alone if it already says so, since screen readers announce every change. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setPressed(element, pressed) {
  element.setAttribute("aria-pressed", pressed);
}

/** A disabled button would lose the focus, so one that has nothing to do only says so. */
export function setUsable(element, usable) {
  element.setAttribute("aria-disabled", !usable);
}

export function onClick(actions) {
  for (const [id, action] of Object.entries(actions)) {
    $(id).addEventListener("click", () => $(id).getAttribute("aria-disabled") === "true" || action());
  }
}

/** Give a parent these children. Those already in order do not move, so they keep focus and do not flicker. */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach(
    (child, i) => parent.children[i] === child || parent.insertBefore(child, parent.children[i] ?? null),
  );
}
