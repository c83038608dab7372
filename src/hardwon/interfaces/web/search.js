import { get, session } from "./api.js";
import { empty, h, plural } from "./dom.js";
import { nodeCard } from "./nodes.js";

const SCOPES = { "": "Memory and archive", "L0,L1,L2": "Memory only", R: "Reference docs", all: "Everything" };

export async function search({ text = "", level = "", project }, go) {
  const field = h("input", { type: "search", "aria-label": "Question", value: text, maxlength: 4000, autofocus: true });
  field.placeholder = "Ask a question, or type words to find";
  const options = Object.entries(SCOPES).map(([value, label]) => h("option", { value, selected: value === level }, label));
  const submit = () => go({ text: field.value.trim(), level: scope.value });
  const scope = h("select", { "aria-label": "Look in", onchange: submit }, options);
  const onsubmit = (event) => (event.preventDefault(), submit());
  const form = h("form", { class: "row ask", role: "search", onsubmit }, field, scope, h("button", { class: "primary" }, "Search"));
  return [form, text ? results(await get("memory/query", { text, level, project })) : welcome()];
}

function welcome() {
  if (session.projects.length) return empty("What do we know about…", "Decisions, conventions, root causes and fixes, each with its source.");
  return empty("No project yet", session.user ? "Ask an admin for rights, or run `mem push`." : "Run `mem ingest`, or `mem demo` to look around.");
}

function results({ hits, notices, search_strategy }) {
  const warnings = notices.map((notice) => h("p", { class: "notice" }, notice));
  if (!hits.length) return [warnings, empty("Nothing known", "Nothing stored is close enough to that.")];
  return [warnings, h("p", { class: "muted" }, `${plural(hits.length, "result")}, by ${search_strategy} search`), hits.map(nodeCard)];
}
