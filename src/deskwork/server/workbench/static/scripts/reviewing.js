// Deciding a review: its keys, its edit, and what happens when someone else is first.
import { addAnswers, childrenOf, controlOf, rootOf } from "./fields.js";
import { shown } from "./figures.js";
import { onKey } from "./keys.js";
import { ask, on, parsed } from "./page.js";

const form = document.querySelector("#review:has(.deciding)");
const button = (type) => form.querySelector(`button[value=${type}]`);
const isEditing = () => "editing" in form.dataset;
let isChanged = false;
let chosen;
let checks = 0;

function edit(field = rootOf(form)) {
  if (!field) return;
  form.dataset.editing = "";
  controlOf(field)?.focus();
  check();
}

function stopEditing() {
  delete form.dataset.editing;
  form.querySelector("[data-edit]").focus();
}

async function check() {
  const turn = ++checks;
  await new Promise((resume) => setTimeout(resume, 300));
  if (turn !== checks) return;
  const body = addAnswers(form, new FormData());
  const reply = await ask(`${form.getAttribute("action")}/check`, { method: "POST", body }).catch(() => null);
  const marked = reply?.ok ? parsed(await reply.text()).children : [];
  if (turn === checks) document.getElementById("edit-check").replaceChildren(...marked);
}

// Writes the right value over the figure. Its field may have been typed in, so the nearest copy of it is taken.
function mend() {
  const text = shown.closest("[data-path]");
  const inside = (field, key) => field && childrenOf(field).find((child, index) => (child.dataset.key ?? index) === key);
  const field = JSON.parse(text.dataset.path).reduce(inside, rootOf(form)) ?? rootOf(form);
  const [control, wrong, before] = [controlOf(field), shown.textContent, new Range()];
  before.setStart(text, 0);
  before.setEndBefore(shown);
  const place = before.toString().length;
  const copies = [control.value.lastIndexOf(wrong, place), control.value.indexOf(wrong, place)].filter((at) => at >= 0);
  const [start] = copies.sort((one, other) => Math.abs(one - place) - Math.abs(other - place));
  document.getElementById("evidence").hidePopover();
  edit(field);
  if (start !== undefined) control.setRangeText?.(shown.dataset.expected, start, start + wrong.length, "select");
  isChanged = true;
}

// A key only chooses. It takes Enter to decide, because a decision cannot be taken back.
function choose(type) {
  if (isEditing() || !button(type)) return;
  chosen?.classList.remove("chosen");
  (chosen = button(type)).classList.add("chosen");
  (type === "retry" ? form.elements.note : chosen).focus();
}

if (form) {
  on("click", "[data-edit]", () => edit());
  on("click", "[data-stop-editing]", stopEditing);
  on("click", "[data-mend]", mend);
  on("input", "#edit", () => {
    isChanged = true;
    check();
  });
  onKey("a", () => choose("approve"));
  onKey("r", () => choose("retry"));
  onKey("x", () => choose("reject"));
  onKey("e", () => edit());
  document.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && isEditing() && !document.querySelector(":popover-open")) stopEditing();
    const isSent = event.ctrlKey || event.metaKey || (event.target === form.elements.note && !event.shiftKey && chosen);
    if (event.key !== "Enter" || !isSent) return;
    event.preventDefault();
    (isEditing() ? button("edit") : chosen)?.click();
  });
  document.addEventListener("refreshed", () => {
    const isOver = document.getElementById("standing").dataset.status !== "open";
    for (const deciding of form.querySelectorAll("button[name=type]")) deciding.disabled = isOver;
  });
  form.addEventListener("sent", () => (isChanged = false));
  addEventListener("beforeunload", (event) => isChanged && isEditing() && event.preventDefault());
}
