// The frame: sign-in, the project chosen, and the view that the address names.

import { finishSignIn, get, hasToken, providerSignIn, query, session, useToken } from "./api.js";
import { briefs } from "./briefs.js";
import { cases } from "./cases.js";
import { button, empty, h, prose } from "./dom.js";
import { health } from "./health.js";
import { search } from "./search.js";

const VIEWS = { search, cases, briefs, health };
const [main, nav, corner] = ["main", "nav", "#session"].map((selector) => document.querySelector(selector));
let latest = 0;

/** What is asked stays after the #, which no proxy's log sees. */
function place() {
  const [name, rest] = location.hash.slice(1).split("?");
  const asked = Object.fromEntries(new URLSearchParams(rest));
  return { view: Object.hasOwn(VIEWS, name) ? name : "search", asked };
}

function go(changes) {
  const { view, asked } = place();
  const hash = `#${view}?${query({ ...asked, ...changes })}`;
  if (hash === location.hash) show();
  else location.hash = hash;
}

async function show() {
  const turn = ++latest;
  const { view, asked } = place();
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    Object.assign(session, await get("memory/projects"));
    drawFrame(view, asked.project);
    content = await VIEWS[view](asked, go);
  } catch (error) {
    if (error.status === 401) return turn === latest && showSignIn(hasToken() ? error.message : "");
    content = empty("That did not work", error.message);
  }
  if (turn === latest) draw(content);
}

function draw(content) {
  main.replaceChildren(h("div", { class: "stack" }, content));
  main.removeAttribute("aria-busy");
  main.querySelector("[autofocus]")?.focus();
}

function drawFrame(view, project) {
  const link = (name) => h("a", { href: `#${name}?${query({ project })}`, "aria-current": name === view && "page" }, name);
  nav.replaceChildren(...Object.keys(VIEWS).map(link));
  nav.hidden = false;
  const options = session.projects.map(({ name }) => h("option", { value: name, selected: name === project }, name));
  const onchange = (event) => go({ project: event.target.value });
  const choice = h("select", { "aria-label": "Project", onchange }, h("option", { value: "" }, "All projects"), options);
  const user = session.user ? [h("span", {}, session.user), button("Sign out", () => showSignIn(""))] : [];
  corner.replaceChildren(choice, ...user);
}

async function showSignIn(problem) {
  useToken("");
  nav.hidden = true;
  corner.replaceChildren();
  main.replaceChildren();
  const leave = await providerSignIn();
  const field = h("input", { type: "password", id: "token", required: true, autocomplete: "off", pattern: " *[!-~]+ *" });
  const onsubmit = (event) => (event.preventDefault(), useToken(field.value.trim()), show());
  draw(
    h(
      "form",
      { class: "card sign-in", onsubmit },
      h("h1", {}, "Sign in"),
      problem && h("p", { class: "notice", role: "alert" }, problem),
      leave && button("Sign in with single sign-on", leave, { class: "primary" }),
      h("label", { for: "token" }, leave ? "Or use an API token" : "API token"),
      h("div", { class: "row" }, field, h("button", { class: !leave && "primary" }, "Continue")),
      h("p", { class: "muted" }, prose("An admin makes one with `mem token create`.")),
    ),
  );
}

addEventListener("hashchange", show);
finishSignIn().then(show, (error) => showSignIn(error.message));
