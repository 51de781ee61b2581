// Answers Enter with no verdict by one line beside the verdicts. The editor would open a dialog for each press.
"use strict";

{
  const hint = Object.assign(document.createElement("p"), { className: "spanmend-hint", role: "alert" });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || spanmend.isTyping(event)) return;
    const verdict = spanmend.annotation?.names.get("verdict");
    if (!verdict?.required || verdict.holdsState) return;
    event.stopImmediatePropagation();
    if (event.target.matches?.("a, button")) return; // Enter presses it
    event.preventDefault();
    hint.textContent = verdict.requiredmessage ?? "Choose a verdict first.";
    document.querySelector(".lsf-choices:has([type=radio])")?.before(hint);
    hint.scrollIntoView({ block: "nearest" });
  });
}
