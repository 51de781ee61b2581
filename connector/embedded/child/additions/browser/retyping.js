// Lets go of a mention once it has been given a type. The editor keeps it selected, so the type that is chosen next,
// to draw another mention, would retype it again.
"use strict";

{
  /** As a config spells it. Like the editor, this goes by the key's code, which Shift does not change. */
  function keyName(event) {
    const held = ["ctrl", "alt", "shift", "meta"].filter((modifier) => event[`${modifier}Key`]);
    return [...held, String.fromCharCode(event.keyCode).toLowerCase()].join("+");
  }

  function retype(event, isChosen) {
    const annotation = spanmend.annotation;
    const type = annotation?.selectionSize && annotation.names.get("label")?.children.find(isChosen);
    if (!type) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    type.toggleSelected();
    annotation.unselectAll();
  }

  document.addEventListener("keydown", (event) => {
    if (!spanmend.isTyping(event)) retype(event, (type) => type.hotkey === keyName(event));
  });

  addEventListener(
    "click",
    (event) => {
      const button = event.target.closest?.(".lsf-labels .lsf-label");
      if (button) retype(event, (_, place) => button.parentElement.children[place] === button);
    },
    { capture: true },
  );
}
