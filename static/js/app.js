// Small behaviours that any page can ask for by attribute: data-copy, data-confirm, data-autosubmit, data-poll.
"use strict";
{
  async function copy(button) {
    const source = button.parentElement.querySelector("pre");
    // Browsers offer the clipboard only on HTTPS and localhost.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
    else getSelection().selectAllChildren(source);
    button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl-C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
  }

  document.addEventListener("click", ({ target }) => {
    closeMenus(target);
    const button = target.closest("[data-copy]");
    if (button) copy(button);
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));
  document.addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  document.addEventListener("change", ({ target }) => target.closest("[data-autosubmit]") && target.form.requestSubmit());

  // A progress bar keeps asking while the server restarts.
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    const failed = detail.xhr.status === 0 || detail.xhr.status >= 500;
    if (failed && "poll" in detail.elt.dataset) htmx.trigger(detail.elt, "retry");
    if (!failed) document.querySelector(".offline").hidden = true;
  });
  // A job that ends reloads its page, which would cancel a link that was just followed. A download leaves the page open.
  let leftAt = -Infinity;
  addEventListener("beforeunload", () => (leftAt = performance.now()));
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    if (!event.detail.xhr.getResponseHeader("HX-Refresh") || performance.now() - leftAt > 5000) return;
    event.preventDefault();
    setTimeout(() => location.reload(), 5000);
  });

  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(name, () => (document.querySelector(".offline").hidden = false));
  }
}
