// Building the page. Stored text only ever becomes text nodes; the server's policy forbids parsing any as HTML.

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const day = (time) => time.slice(0, 10);
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const facts = (...items) => h("div", { class: "facts" }, items.filter(Boolean).map((i) => h("span", {}, i)));
export const empty = (title, hint) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, withCode(hint)));
export const remark = (text) => h("p", { class: "muted" }, withCode(text));
export const noProject = (user) => empty("No project yet", user ? "Ask an admin for rights, or run `mem push`." : "Run `mem ingest`, or `mem demo` to look around.");
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part));

/** In the place of a result. An ended sign-in is for the frame to handle. */
export function failed(error) {
  if (error.status === 401) throw error;
  return h("p", { class: "notice", role: "alert" }, error.message);
}

/** Draws the view again, and resolves when that is done. */
export const reload = () => new Promise((detail) => dispatchEvent(new CustomEvent("reload", { detail })));

/** Fetched when it is opened, until that has worked. */
export function lazily(label, load) {
  const content = h("div", { class: "stack" });
  let isLoaded = false;
  async function ontoggle({ target }) {
    if (!target.open || isLoaded) return;
    const loaded = await load().then((parts) => ((isLoaded = true), parts), (error) => h("p", { class: "notice" }, error.message));
    content.replaceChildren(h("div", { class: "stack" }, loaded));
  }
  return h("details", { ontoggle }, h("summary", {}, label), content);
}

export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell))));
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

let fading;

export function toast(message, tone = "", undo = null) {
  const element = document.getElementById("toast");
  element.replaceChildren(message, undo ? button("Undo", undo) : "");
  element.className = tone;
  clearTimeout(fading);
  fading = setTimeout(() => element.replaceChildren(), undo ? 20000 : 6000);
}

/** It cannot be pressed again until `act` is done, and says why if that fails. */
export function button(label, act, attributes = {}) {
  async function onclick({ currentTarget }) {
    if (currentTarget.ariaDisabled) return;
    currentTarget.ariaDisabled = "true"; // `disabled` would take the keyboard's focus away
    try {
      await act();
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      currentTarget.ariaDisabled = null;
    }
  }
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Resolves to what `act` gave, or to nothing. If that fails, the dialog stays and says why. Cancel comes first, so that a stray Enter does no harm. */
export function ask(title, content, action, act, tone = "primary") {
  return new Promise((resolve) => {
    let result;
    const problem = h("p", { class: "notice", role: "alert", hidden: true });
    const explain = (error) => Object.assign(problem, { textContent: error.message, hidden: false });
    const agree = button(action, () => act().then((given) => ((result = given), dialog.close()), explain), { class: tone });
    const choices = h("div", { class: "actions" }, button("Cancel", () => dialog.close()), agree);
    const dialog = h("dialog", { "aria-label": title, onclose: () => (dialog.remove(), resolve(result)) }, h("h2", {}, title), content, problem, choices);
    document.body.append(dialog);
    dialog.showModal();
  });
}
