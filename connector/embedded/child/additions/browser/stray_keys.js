// The editor acts on its keys even while its task is out of sight: behind a dialog, while the next one loads, and at
// the end of the stream, where they would change the last answer. This keeps them from it.
"use strict";

{
  const DIALOGS = '[role="dialog"], .lsf-modal-ls, .lsf-modal-dm, .lsf-modal';
  const isDialogOpen = () => [...document.querySelectorAll(DIALOGS)].some((dialog) => dialog.getClientRects().length);

  document.addEventListener("keydown", (event) => {
    if (!spanmend.editor || event.key === "Escape") return; // dialogs listen for Escape here too
    if (!spanmend.annotation || isDialogOpen()) event.stopImmediatePropagation();
  });
}
