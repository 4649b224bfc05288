// Takes dropped, pasted or chosen files in batches, and shows how far the reading is.

const FILES_IN_A_BATCH = 200;
const BYTES_IN_A_BATCH = 16 * 2 ** 20;

const dialog = document.getElementById("upload");
const [bar, status, list, form, button] = ["progress", "p", "ul", "form", "button"].map((tag) => dialog.querySelector(tag));
const veil = document.querySelector(".drop");
const waiting = [];
let total = 0;
let finished = 0;
let busy = false;

function report({ name, text, failed }) {
  const row = document.createElement("li");
  const note = document.createElement("small");
  note.textContent = text;
  row.append(name, note);
  row.classList.toggle("failed", failed);
  if (failed) list.prepend(row);
  else list.append(row);
}

function nextBatch() {
  const batch = [waiting.shift()];
  let bytes = batch[0].size;
  while (waiting.length && batch.length < FILES_IN_A_BATCH && (bytes += waiting[0].size) <= BYTES_IN_A_BATCH) {
    batch.push(waiting.shift());
  }
  return batch;
}

function show(read, name) {
  // A ZIP holds more files than were counted, so the bar then only says that work goes on.
  if (read < total) Object.assign(bar, { max: total, value: read });
  else bar.removeAttribute("value");
  status.textContent = `${read < total ? `${read} / ${total}` : read} · ${name}`;
}

async function send(batch) {
  const body = new FormData(form);
  for (const file of batch) body.append("files", file);
  let sending = true;
  const watch = setInterval(async () => {
    const { read, name } = await (await fetch(dialog.dataset.url)).json();
    if (sending && read) show(finished + read, name);
  }, 500);
  show(finished, batch[0].name);
  try {
    const answer = await fetch(dialog.dataset.url, { method: "POST", body });
    (await answer.json()).files.forEach(report);
  } catch {
    for (const { name } of batch) report({ name, text: dialog.dataset.failed, failed: true });
  }
  sending = false;
  clearInterval(watch);
  finished += batch.length;
}

async function take(files) {
  if (!files.length) return;
  if (!dialog.open) dialog.showModal();
  for (const file of files) {
    if (file.size > Number(dialog.dataset.most)) report({ name: file.name, text: dialog.dataset.large, failed: true });
    else total += Boolean(waiting.push(file));
  }
  if (busy) return;
  busy = button.hidden = true;
  while (waiting.length) await send(nextBatch());
  busy = button.hidden = false;
  bar.max = bar.value = 1;
  status.textContent = dialog.dataset.finished;
  button.focus();
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(...(await Promise.all(some.map(filesIn))).flat());
  }
  return found;
}

// Dragging a page's own image also looks like files.
let fromThisPage = false;
const holdsFiles = (event) => !fromThisPage && event.dataTransfer.types.includes("Files");
addEventListener("dragstart", () => (fromThisPage = true));
addEventListener("dragend", () => (fromThisPage = false));
addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  veil.hidden = false;
});
addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
addEventListener("drop", async (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  veil.hidden = true;
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
  take((await Promise.all(found)).flat());
});
addEventListener("paste", (event) => event.target.matches("input, textarea") || take([...event.clipboardData.files]));
addEventListener("beforeunload", (event) => busy && event.preventDefault());

for (const input of document.querySelectorAll("[id^=pick-]")) {
  input.addEventListener("change", () => {
    take([...input.files]);
    input.value = "";
  });
}
document.addEventListener("click", ({ target }) => {
  const picker = target.closest("[data-pick]");
  if (picker) document.getElementById(`pick-${picker.dataset.pick}`).click();
});
form.addEventListener("submit", () => {
  bar.removeAttribute("value");
  status.textContent = dialog.dataset.checking;
});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  if (!busy) form.requestSubmit();
});
