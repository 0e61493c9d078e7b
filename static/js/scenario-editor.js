// Puts Ace in place of the scenario's textarea, which stays the value that forms send.
"use strict";
{
  const text = document.getElementById("manifests");
  const host = Object.assign(document.createElement("div"), { className: "yaml-editor" });
  text.after(host);
  text.hidden = true;
  const editor = ace.edit(host, {
    value: text.value,
    useWorker: false,
    tabSize: 2,
    fontSize: 12,
    showPrintMargin: false,
    showFoldWidgets: false,
    highlightActiveLine: false,
    highlightGutterLine: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: text.ariaLabel,
    placeholder: "Manifests, as for kubectl apply",
  });
  // Only now, since a mode starts a worker unless that is off already, and the content security policy forbids one.
  editor.session.setMode("ace/mode/yaml");
  let marker = null;

  function followTheme() {
    const dark = document.documentElement.dataset.bsTheme === "dark";
    editor.setTheme(dark ? "ace/theme/github_dark" : "ace/theme/github_light_default");
  }

  function markProblem() {
    const preview = document.getElementById("preview");
    const row = preview.dataset.line - 1;
    const problem = row >= 0 && preview.querySelector("[data-problem]");
    editor.session.removeMarker(marker);
    editor.session.setAnnotations(problem ? [{ row, type: "error", text: problem.textContent }] : []);
    if (problem) marker = editor.session.addMarker(new ace.Range(row, 0, row, 1), "faulty", "fullLine");
  }

  editor.on("change", () => {
    text.value = editor.getValue();
    htmx.trigger(text, "edited");
  });
  document.addEventListener("input", ({ target }) => {
    if (!target.closest("#builder")) return;
    document.getElementById("edit-add").classList.replace("btn-quiet", "btn-primary");
    document.querySelector("#builder [role=status]").textContent = "Not in the scenario yet.";
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches("#edit-form, #edit-target")) htmx.trigger("#builder", "reload");
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    // A form that shows an object's values must follow what is typed, or it would write the old ones back.
    if (target.id === "preview" && editor.isFocused() && document.getElementById("edit-target")) {
      htmx.trigger("#builder", "reload");
    }
    const written = document.querySelector("[data-new-text]");
    if (written) editor.setValue(written.textContent, 1);
    written?.remove();
    markProblem();
  });
  document.addEventListener("themechange", followTheme);
  followTheme();
  markProblem();
}
