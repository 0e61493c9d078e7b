// The import form: gathers dropped, chosen and pasted files, and sends them to the API with their paths.
"use strict";
{
  const form = document.getElementById("upload");
  const [list, pasted, errorBox, sending, submit] = ["chosen", "pasted", "upload-error", "sending", "import"].map((id) =>
    document.getElementById(id),
  );
  const dropzone = form.querySelector(".dropzone");
  const chosen = new Set(); // of {file, path, row}
  const READABLE = /\.(ya?ml|json|csv|tsv)(\.gz)?$|\.(zip|tar|tgz|tar\.gz)$/i;
  const STATED = ["name", "taken_at", "kueue_version", "typical_runtime"];

  const isFleet = () => form.elements.setup.value === "fleet";
  // A folder may be a whole repository: what the server would pass over is not sent at all.
  const worthSending = (path) => READABLE.test(path) && !path.split("/").some((part) => part.startsWith("."));

  function size(bytes) {
    return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  }

  function showSetup() {
    for (const part of form.querySelectorAll("[data-setup]")) {
      part.hidden = part.disabled = part.dataset.setup !== form.elements.setup.value;
    }
  }

  function showError(message) {
    errorBox.textContent = message;
    errorBox.hidden = !message;
    sending.hidden = true;
    submit.disabled = false;
  }

  function add(files) {
    showError(files.length ? "" : "There is no YAML or JSON file, and no archive, in that folder.");
    for (const { file, path } of files) {
      const row = document.getElementById("file-row").content.firstElementChild.cloneNode(true);
      const entry = { file, path, row };
      row.querySelector(".file-path").textContent = path;
      row.querySelector(".file-size").textContent = size(file.size);
      row.querySelector("button").onclick = () => chosen.delete(entry) && row.remove();
      chosen.add(entry);
      list.append(row);
    }
    showSetup();
    submit.focus();
  }

  async function filesUnder(entry, inFolder = false) {
    const path = entry.fullPath.slice(1);
    if (entry.isFile) {
      if (inFolder && !worthSending(path)) return [];
      return [{ file: await new Promise((resolve, reject) => entry.file(resolve, reject)), path }];
    }
    const reader = entry.createReader();
    const found = [];
    // A reader hands out a folder in batches.
    for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
      for (const child of batch) if (!child.name.startsWith(".")) found.push(...(await filesUnder(child, true)));
    }
    return found.sort((a, b) => a.path.localeCompare(b.path));
  }

  function gather() {
    const files = [...chosen].map(({ file, path, row }) => {
      const worker = isFleet() && row.querySelector("input").value.trim();
      return { file, path: worker ? `${worker}/${path}` : path };
    });
    const pastedName = form.elements.setup.value === "trace" ? "pasted.csv" : "pasted.yaml";
    if (pasted.value.trim()) files.push({ file: new File([pasted.value], pastedName), path: pastedName });
    return files;
  }

  function refusal(files) {
    const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
    const { maxBytes, maxFiles } = form.dataset;
    if (!files.length) return "Drop, choose or paste a dump first.";
    if (files.length > maxFiles) return `An upload may have ${maxFiles} files; this has ${files.length}.`;
    if (bytes > maxBytes) return `An upload may be ${size(maxBytes)}; this is ${size(bytes)}.`;
    return "";
  }

  function complaints(answer) {
    return Object.entries(answer).map(([name, problem]) => {
      const label = form.querySelector(`label[for="${CSS.escape(name)}"]`);
      if (label) label.closest("details").open = true;
      const text = typeof problem === "string" ? problem : Object.values(problem).flat().join(" ");
      return label ? `${label.textContent}: ${text}` : text;
    });
  }

  function send(files) {
    const body = new FormData();
    for (const { file, path } of files) {
      body.append("files", file);
      body.append("paths", path);
    }
    for (const name of STATED) {
      const { value } = form.elements.namedItem(name);
      if (value) body.append(name, name === "taken_at" ? new Date(value).toISOString() : value);
    }
    const request = new XMLHttpRequest(); // fetch() does not report an upload's progress
    request.open("POST", form.action);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
    request.upload.onprogress = ({ loaded, total }) => {
      sending.querySelector("progress").value = loaded / total;
      sending.querySelector("span").textContent = loaded < total ? `Sent ${size(loaded)} of ${size(total)}…` : "Storing…";
    };
    request.onerror = () => showError("The upload was cut off, or a file changed after you chose it. Try again.");
    request.onload = () => {
      if (request.status === 202) location.assign(new URL(request.response.url).pathname);
      else if (request.response) showError(complaints(request.response).join("\n"));
      else showError(`The upload was refused with status ${request.status}. A proxy on the way may limit its size.`);
    };
    sending.hidden = false;
    submit.disabled = true;
    request.send(body);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const files = gather();
    showError(refusal(files));
    if (errorBox.hidden) send(files);
  });

  form.addEventListener("change", ({ target }) => {
    if (target.name === "setup") showSetup();
    if (target.type !== "file" || !target.files.length) return;
    const files = [...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
    add(target.webkitdirectory ? files.filter(({ path }) => worthSending(path)) : files);
    target.value = "";
  });

  function showPasted() {
    pasted.hidden = false;
    pasted.focus();
  }
  document.getElementById("show-paste").onclick = showPasted;
  document.addEventListener("paste", ({ target }) => target.closest("input, textarea") || showPasted());

  // The whole page takes a drop: a near miss would otherwise open the dump in the browser.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dropzone.classList.add("over");
  });
  document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || dropzone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dropzone.classList.remove("over");
    const dropped = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry?.isDirectory ? filesUnder(entry) : [{ file, path: file.name }];
      });
    try {
      add((await Promise.all(dropped)).flat());
    } catch (error) {
      showError(`The folder cannot be read: ${error.message}`);
    }
  });

  addEventListener("pageshow", () => {
    showSetup();
    showError("");
  });
}
