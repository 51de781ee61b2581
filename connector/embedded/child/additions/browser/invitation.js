// The server withdraws the sign-up link only when asked in so many words. This asks, for the "Reset Link" button.
"use strict";

addEventListener(
  "click",
  async (event) => {
    const button = event.target.closest?.('button[aria-label="Refresh invite link"]');
    if (!button || !event.isTrusted) return;
    event.stopPropagation();
    await fetch("/api/invite/reset-token?withdraw", { method: "POST" });
    button.click(); // now the dialog fetches the new link
  },
  { capture: true },
);
