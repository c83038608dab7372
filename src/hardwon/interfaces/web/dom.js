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

/** Prose in which `code` and **emphasis** show as such. Nothing else of Markdown does, so nothing becomes a link. */
export function prose(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, n) => {
    if (n % 2 === 0) return part;
    return part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("strong", {}, prose(part.slice(2, -2)));
  });
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const day = (time) => time.slice(0, 10);
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const facts = (...items) => h("div", { class: "facts" }, items.filter(Boolean).map((i) => h("span", {}, i)));
export const empty = (title, hint) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, prose(hint)));

export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell))));
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

let fading;

export function toast(message, tone = "") {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.className = tone;
  clearTimeout(fading);
  fading = setTimeout(() => element.replaceChildren(), 6000);
}

/** It cannot be pressed again until `act` is done, and says why if that fails. */
export function button(label, act, attributes = {}) {
  async function onclick({ currentTarget }) {
    currentTarget.disabled = true;
    try {
      await act();
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      currentTarget.disabled = false;
    }
  }
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Resolves to whether the user agreed. Cancel comes first, so that a stray Enter does no harm. */
export function ask(title, content, action, tone = "primary") {
  return new Promise((resolve) => {
    const cancel = h("button", { onclick: () => dialog.close() }, "Cancel");
    const agree = h("button", { class: tone, onclick: () => dialog.close("yes") }, action);
    const onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"));
    const choices = h("div", { class: "actions" }, cancel, agree);
    const dialog = h("dialog", { "aria-label": title, onclose }, h("h2", {}, title), content, choices);
    document.body.append(dialog);
    dialog.showModal();
  });
}
