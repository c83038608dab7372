// The frame: sign-in, the project chosen, and the view that the address names.

import { finishSignIn, get, hasToken, providerSignIn, query, session, useToken } from "./api.js";
import { brief } from "./brief.js";
import { cases } from "./cases.js";
import { button, failed, h, remark, toast } from "./dom.js";
import { health } from "./health.js";
import { search } from "./search.js";
import { timeline, told } from "./timeline.js";

const VIEWS = { brief, search, cases, timeline, told, health };
const [main, nav, corner] = ["main", "nav", "#session"].map((selector) => document.querySelector(selector));
let latest = 0;

/** What is asked stays after the #, which no proxy's log sees. */
function place() {
  const [name, rest] = location.hash.slice(1).split("?");
  const asked = Object.fromEntries(new URLSearchParams(rest));
  return { view: Object.hasOwn(VIEWS, name) ? name : "brief", asked };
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
    // When the server is down the view is still drawn, with its form and its own word of that.
    Object.assign(session, await get("memory/projects").catch((error) => (error.status === 401 || nav.hidden ? Promise.reject(error) : {})));
    if (asked.project && !session.projects.some(({ name }) => name === asked.project)) {
      toast(`You have no project "${asked.project}".`);
      delete asked.project; // as after signing in with another project's token
      history.replaceState(null, "", `#${view}?${query(asked)}`);
    }
    keepingFocus(() => drawFrame(view, asked.project));
    content = await VIEWS[view](asked, go);
  } catch (error) {
    if (error.status === 401) return turn === latest && showSignIn(hasToken() ? error.message : "");
    content = [failed(error), h("div", {}, button("Try again", show))];
  }
  if (turn === latest) draw(content);
}

function draw(content) {
  keepingFocus(() => main.replaceChildren(h("div", { class: "stack" }, content)));
  main.removeAttribute("aria-busy");
  if (document.activeElement === document.body) main.querySelector("[autofocus]")?.focus();
}

/** The focus stays on the element with the same id, or else on the button that took its place. */
function keepingFocus(change) {
  const focused = document.activeElement;
  const position = [...main.querySelectorAll("button")].indexOf(focused);
  change();
  if (focused.isConnected) return;
  const twin = focused.id && document.getElementById(focused.id);
  (twin || main.querySelectorAll("button")[position])?.focus({ preventScroll: true });
}

function drawFrame(view, project) {
  const link = (name) => h("a", { id: `view-${name}`, href: `#${name}?${query({ project })}`, "aria-current": name === view && "page" }, name);
  nav.replaceChildren(...Object.keys(VIEWS).map(link));
  nav.hidden = false;
  const options = session.projects.map(({ name }) => h("option", { value: name, selected: name === project }, name));
  const onchange = (event) => go({ project: event.target.value });
  const choice = h("select", { id: "project", "aria-label": "Project", onchange }, h("option", { value: "" }, "All projects"), options);
  const user = session.user ? [h("span", {}, session.user), button("Sign out", () => showSignIn(""))] : [];
  corner.replaceChildren(choice, ...user);
}

async function showSignIn(problem) {
  useToken("");
  sessionStorage.removeItem("pasted");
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
      remark("An admin makes one with `mem token create`."),
    ),
  );
}

addEventListener("hashchange", show);
addEventListener("reload", ({ detail }) => show().then(detail));
finishSignIn().then(show, (error) => showSignIn(error.message));
