import { call, get, mayWrite } from "./api.js";
import { badge, day, empty, facts, h, plural, prose } from "./dom.js";
import { caseVerdicts, nodeCard, provenance } from "./nodes.js";

const MOST = 50;
const TIERS = { 1: "This very failure was fixed before.", 2: "Not this failure, but something like it.", 3: "Only the docs mention it." };

export async function cases({ project }) {
  const { failures } = await get("memory/cases", { project, fixed: true, k: MOST });
  const heading = failures.length < MOST ? plural(failures.length, "fixed failure") : `The ${MOST} most frequent fixed failures`;
  const listing = failures.length
    ? [h("p", { class: "muted" }, heading), failures.map(failureCard)]
    : empty("No case yet", "A case appears when a command fails, something is changed, and the command then passes.");
  const list = h("div", { class: "stack" }, listing);
  const field = h("textarea", { rows: 2, "aria-label": "Failure", placeholder: "Paste a failure's output, or describe it" });

  async function onsubmit(event) {
    event.preventDefault();
    if (!field.value.trim()) return dispatchEvent(new Event("hashchange"));
    const asking = call("POST", "memory/context", { text: field.value, project: project || null });
    const content = await asking.then(known, (error) => empty("That did not work", error.message));
    list.replaceChildren(h("div", { class: "stack" }, content));
  }

  return [h("form", { class: "row ask", onsubmit }, field, h("button", { class: "primary" }, "Find a fix")), list];
}

function known({ tier, cases: fixes, evidence, references }) {
  if (!tier) return empty("Nothing known", "No stored failure is like this one.");
  const cards = fixes.map((fix) => failureCard({ ...fix, cases: [fix] }));
  return [h("p", { class: "muted" }, TIERS[tier]), cards, [...evidence, ...references].map(nodeCard)];
}

function failureCard({ project, seen, conversations, time, command, error, cases: fixes }) {
  return h(
    "article",
    { class: "card" },
    facts(h("b", {}, project), seen && `seen ${plural(seen, "time")} in ${plural(conversations, "conversation")}`, day(time)),
    h("pre", { class: "failure" }, h("span", { class: "muted" }, `$ ${command}\n`), error),
    fixes.map(fixSection),
  );
}

function fixSection(fix) {
  const redraw = (changed) => section.replaceWith(fixSection(changed));
  const section = h(
    "section",
    { class: "fix" },
    facts(
      h("b", {}, "Fix"),
      badge(`worked ${fix.worked}×`, "good"),
      fix.failed > 0 && badge(`failed ${fix.failed}×`, "bad"),
      fix.doubt && badge(`unverified: ${fix.doubt}`, "T"),
      fix.time && `last worked ${day(fix.time)}`,
      fix.author && `by ${fix.author}`,
    ),
    fix.explanation && h("p", { class: "text" }, prose(fix.explanation)),
    fix.steps.map(step),
    h("footer", {}, provenance(fix.id), mayWrite(fix.project) && h("div", { class: "actions" }, caseVerdicts(fix.id, redraw))),
  );
  return section;
}

function step({ kind, text }) {
  if (kind === "command") return h("pre", {}, `$ ${text}`);
  const [path, ...lines] = text.split("\n");
  const diff = lines.map((line) => h("span", { class: { "+": "added", "-": "removed" }[line[0]] }, `${line}\n`));
  return h("details", { class: "edit", open: lines.length <= 6 }, h("summary", {}, "edit ", h("code", {}, path)), h("pre", {}, diff));
}
