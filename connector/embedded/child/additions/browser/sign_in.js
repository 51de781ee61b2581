// Moves a sign-in link's secret from the address bar into the page's form, and sends that.
"use strict";

function signIn() {
  const form = document.forms[0];
  form.elements.secret.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  form.submit();
}

// A browser may load a pasted address before its user has pressed Enter, and then throw the page away.
if (document.prerendering) document.addEventListener("prerenderingchange", signIn);
else signIn();
