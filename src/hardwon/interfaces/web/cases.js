import { call, get, mayWrite } from "./api.js";
import { badge, button, day, empty, facts, failed, h, plural, remark, toast } from "./dom.js";
import { markdown } from "./markdown.js";
import { hitCard, provenance } from "./nodes.js";

const PAGE = 25;
const TIERS = { 1: "This very failure was fixed before.", 2: "No verified fix is known. The closest:", 3: "Only the docs mention it." };

/** Pasted output may be long or private, so it is kept in the tab and not in the address. */
export async function cases({ project }, go) {
  const pasted = sessionStorage.pasted ?? "";
  const oninput = () => (sessionStorage.pasted = field.value);
  const field = h("textarea", { id: "failure", rows: 2, "aria-label": "Failure", placeholder: "Paste a failure's output, or describe it", oninput }, pasted);
  const onsubmit = (event) => (event.preventDefault(), go({}));
  const form = h("form", { class: "row ask", onsubmit }, field, h("button", { id: "find", class: "primary" }, "Find a fix"));
  const content = pasted.trim() ? call("POST", "memory/context", { text: pasted, project: project || null }).then(known) : listing(project, 0);
  return [form, await content.catch(failed)];
}

async function listing(project, skip) {
  const { failures } = await get("memory/cases", { project, skip, k: PAGE + 1 });
  if (!failures.length) return empty("No failure yet", "One appears when an agent's command fails.");
  const more = h("div", {}, button("Show more", async () => more.replaceWith(await listing(project, skip + PAGE))));
  const opening = !skip && remark("Failures, those met in the most conversations first.");
  return h("div", { class: "stack" }, opening, failures.slice(0, PAGE).map(failureCard), failures.length > PAGE && more);
}

async function known({ tier, cases: fixes, evidence, references, lead }) {
  if (!tier) return empty("Nothing known", "No stored failure is like this one.");
  const [said, pages] = await Promise.all([evidence, references].map((hits) => Promise.all(hits.map(hitCard))));
  const cards = fixes.map((fix) => failureCard({ ...fix, cases: [fix] }));
  return [remark(TIERS[tier]), lead === "evidence" ? [said, cards] : [cards, said], pages];
}

function failureCard({ project, seen, conversations, time, command, error, cases: fixes }) {
  return h(
    "article",
    { class: "card" },
    facts(h("b", {}, project), seen && `seen ${plural(seen, "time")} in ${plural(conversations, "conversation")}`, day(time), !fixes.length && badge("no fix known", "bad")),
    h("pre", { class: "failure", tabindex: 0 }, error),
    h("details", { class: "command" }, h("summary", {}, h("code", {}, `$ ${command}`)), h("pre", {}, command)),
    fixes.map(fixSection),
  );
}

function fixSection(fix) {
  function verdict(label, worked) {
    const id = `${worked ? "worked" : "failed"}-${fix.id}`;
    async function tell() {
      section.replaceWith(fixSection(await call("POST", "memory/feedback", { id: fix.id, worked })));
      document.getElementById(id).focus();
      toast(`Recorded that it ${worked ? "worked" : "did not work"}.`);
    }
    return button(label, tell, { id });
  }
  const section = h(
    "section",
    { class: "fix" },
    facts(
      h("b", {}, fix.wrong ? "What works" : "Fix"),
      fix.check ? badge(`worked ${fix.worked}×`, "good") : badge("not checked"),
      fix.failed > 0 && badge(`failed ${fix.failed}×`, "bad"),
      fix.doubt && badge(`unverified: ${fix.doubt}`),
      fix.check && fix.time && `last worked ${day(fix.time)}`,
      fix.author && `by ${fix.author}`,
    ),
    fix.harm && h("p", { class: "notice" }, `Take care: this ${fix.harm}.`),
    fix.steps.map(step),
    fix.explanation && markdown(fix.explanation),
    h("footer", {}, provenance(fix.id), mayWrite(fix.project) && h("div", { class: "actions" }, verdict("It worked", true), verdict("It failed", false))),
  );
  return section;
}

function step({ kind, text }) {
  if (kind !== "edit") return h("pre", {}, `$ ${text}`);
  const [path, ...lines] = text.split("\n");
  const diff = lines.map((line) => h("span", { class: { "+": "added", "-": "removed" }[line[0]] }, `${line}\n`));
  return h("details", { class: "edit", open: lines.length <= 6 }, h("summary", {}, "edit ", h("code", {}, path)), h("pre", {}, diff));
}
