// What a person can do about one statement: keep it, drop it or edit it, each with undo, and forget it.

import { call, get } from "./api.js";
import { ask, button, h, plural, reload, toast } from "./dom.js";

const SHOWN_BEFORE_ERASING = 8;

/** The view is drawn again, so that it shows what the brief now holds. */
async function done(message, undo) {
  await reload();
  toast(message, "", undo && (async () => (await undo(), await reload(), toast("Undone."))));
}

function toggle(id, name, field, value, message) {
  const set = (wanted) => call("PUT", `memory/nodes/${id}/${name}`, { [field]: wanted });
  return async () => (await set(value), done(message, () => set(!value)));
}

export function keepButton(id, isKept, label = "Keep") {
  const message = isKept ? "No longer pinned." : "Pinned: it stays in the brief.";
  return button(isKept ? "Unpin" : label, toggle(id, "pin", "pinned", !isKept, message), { id: `keep-${id}` });
}

export function dropButton(id, isDropped = false) {
  const message = isDropped ? "Put back." : "Dropped from the brief. Nothing was erased.";
  return button(isDropped ? "Put back" : "Drop", toggle(id, "drop", "dropped", !isDropped, message), { id: `drop-${id}` });
}

export function editButton(id, text) {
  let overrule = false;
  async function save(words) {
    try {
      return await call("POST", `memory/nodes/${id}/correction`, { text: words, overrule });
    } catch (error) {
      overrule ||= error.status === 409;
      throw error.status === 409 ? new Error(`${error.message} Save again to add your words all the same.`) : error;
    }
  }
  async function edit() {
    overrule = false;
    const made = await write("Edit this line", "Your words take its place in the brief.", text, save);
    if (!made) return;
    const old = await get(`memory/nodes/${id}`).catch(() => null);
    const stays = old && !old.node.details.superseded_by;
    const message = stays ? "Saved beside the old line, which is another person's own. Drop takes that out." : "Saved.";
    await done(message, () => call("DELETE", `memory/nodes/${made.id}`));
  }
  return button("Edit", edit, { id: `edit-${id}` });
}

export function noteButton(label, project, text = "") {
  async function add() {
    const save = (words) => call("POST", "memory/notes", { text: words, project });
    const made = await write("Add a line", `Agents in ${project} will be told this.`, text, save);
    if (made) await done("Added to the brief.", () => call("DELETE", `memory/nodes/${made.id}`));
  }
  return button(label, add, { id: !text && `add-${project}` });
}

/** The dialog stays open, with the text, until `save` has worked. */
function write(title, hint, text, save) {
  const field = h("textarea", { rows: 5, maxlength: 4000, "aria-label": "The line", autofocus: true }, text);
  return ask(title, [h("p", { class: "muted" }, hint), field], "Save", () => save(field.value));
}

export function forgetButton(id) {
  async function forget() {
    const { nodes } = await call("DELETE", `memory/nodes/${id}?dry_run=true`);
    const items = nodes.slice(0, SHOWN_BEFORE_ERASING).map((node) => h("li", {}, node.text));
    const warning = `This erases ${plural(nodes.length, "item")}, here and in every store that pulls, and cannot be undone. To take a line out of the brief, drop it.`;
    const content = [h("p", {}, warning), h("ul", { class: "going" }, items)];
    if (await ask("Erase this for good?", content, "Erase", () => call("DELETE", `memory/nodes/${id}`), "danger")) {
      await done(`Erased ${plural(nodes.length, "item")}.`);
    }
  }
  return button("Erase for good…", forget, { class: "warns" });
}
