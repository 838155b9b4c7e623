// Keyboard shortcuts. Each presses a button, so it works exactly where that button does.

import { $ } from "./dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const ANYWHERE = {
  "ctrl+z": "undo",
  "ctrl+shift+z": "redo",
  "ctrl+y": "redo",
  p: "pen",
  b: "pen",
  e: "eraser",
  o: "open",
  escape: "back",
};
const OUTSIDE_THE_LIST = { delete: "clear", backspace: "clear" };

export const isTyping = (target) => target.matches?.("input:not([type=range]), select");

export function startKeys() {
  addEventListener("keydown", (event) => {
    const { target } = event;
    if ($("preview").open || event.altKey || isTyping(target)) return;
    const control = event.ctrlKey || event.metaKey;
    const key = `${control ? "ctrl+" : ""}${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    const button = $(ANYWHERE[key] ?? (!$("results").contains(target) && OUTSIDE_THE_LIST[key]));
    if (event.key === "/") $("words").focus();
    else if (button && !button.closest("[hidden]")) button.click();
    else return;
    event.preventDefault();
  });
}
