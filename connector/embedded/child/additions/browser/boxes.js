// Lets the keyboard work down a list of checkboxes: Tab or the arrows move, Space ticks, and the editor's keys stay on.
"use strict";

{
  const CHECKBOXES = ".lsf-choice input[type=checkbox]";
  const STEPS = { ArrowDown: 1, ArrowUp: -1 };

  function move(event, step) {
    const boxes = [...document.querySelectorAll(CHECKBOXES)].filter((box) => box.getClientRects().length);
    if (!boxes.length) return;
    event.preventDefault();
    const at = boxes.indexOf(event.target);
    (at < 0 ? boxes.at(step > 0 ? 0 : -1) : boxes[at + step])?.focus();
  }

  /** The editor takes every input for a text field, and ignores the keys that are pressed in one. */
  function pressOutside(event) {
    event.stopImmediatePropagation();
    if (!document.body.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
  }

  document.addEventListener("keydown", (event) => {
    if (!spanmend.annotation || spanmend.isTyping(event)) return;
    const isPlain = !(event.ctrlKey || event.altKey || event.metaKey || event.shiftKey);
    const isInBox = event.target.matches?.(".lsf-choice input");
    const isNowhere = event.target === document.body;
    if (isPlain && event.key in STEPS && (isInBox || isNowhere)) move(event, STEPS[event.key]);
    else if (isPlain && event.key === "Tab" && isNowhere) move(event, 1); // past Label Studio's menus
    else if (isInBox && event.key !== "Tab") pressOutside(event);
  });

  // The editor draws a box anew when it is ticked, and the focus goes with the old one.
  let focusedRow;
  const redrawing = new MutationObserver(() => {
    if (document.activeElement === document.body) focusedRow.querySelector("input")?.focus({ preventScroll: true });
  });

  document.addEventListener("focusin", ({ target }) => {
    redrawing.disconnect();
    if (!spanmend.annotation || !target.matches(CHECKBOXES)) return;
    focusedRow = target.closest(".lsf-choice");
    redrawing.observe(focusedRow, { childList: true, subtree: true });
    if (target.matches(":focus-visible")) focusedRow.scrollIntoView({ block: "nearest" }); // not from under a click
  });
}
