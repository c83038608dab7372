import { get, session } from "./api.js";
import { empty, failed, h, noProject, remark } from "./dom.js";
import { hitCard } from "./nodes.js";

const SCOPES = { "": "Memory and archive", "L0,L1,L2": "Memory only", R: "Reference docs", all: "Everything" };
const DOUBTED_HITS = 3;

export async function search({ text = "", level = "", project }, go) {
  const field = h("input", { type: "search", id: "question", "aria-label": "Question", value: text, maxlength: 4000, autofocus: true });
  field.placeholder = "Ask a question, or type words to find";
  const options = Object.entries(SCOPES).map(([value, label]) => h("option", { value, selected: value === level }, label));
  const submit = () => go({ text: field.value.trim(), level: scope.value });
  const scope = h("select", { id: "scope", "aria-label": "Look in", onchange: submit }, options);
  const onsubmit = (event) => (event.preventDefault(), submit());
  const form = h("form", { class: "row ask", role: "search", onsubmit }, field, scope, h("button", { id: "search", class: "primary" }, "Search"));
  return [form, text ? await get("memory/query", { text, level, project }).then(results).catch(failed) : welcome()];
}

function welcome() {
  if (!session.projects.length) return noProject(session.user);
  return empty("What do we know about…", "Decisions, conventions, root causes and fixes, each with its source.");
}

async function results({ hits, notices, confident, unknown }) {
  const warnings = [...unknown.map((name) => `“${name}” occurs nowhere in what was searched.`), ...notices].map((each) => h("p", { class: "notice" }, each));
  if (!hits.length) return [warnings, empty("Nothing known", "Nothing stored is close enough to that.")];
  const cards = await Promise.all(hits.slice(0, confident ? hits.length : DOUBTED_HITS).map(hitCard));
  return [warnings, !confident && remark("No answer found. Closest:"), cards];
}
