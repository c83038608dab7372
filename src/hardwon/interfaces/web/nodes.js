// A node as a card: where it comes from, and what a person can do about it.

import { call, get, mayWrite } from "./api.js";
import { ask, badge, button, day, facts, h, plural, prose, toast } from "./dom.js";

const KINDS = { passage: "archive", call: "command", section: "docs" };
const SHOWN_BEFORE_ERASING = 8;

export function nodeCard(node) {
  const { details } = node;
  const card = h(
    "article",
    { class: `card${details.superseded_by ? " replaced" : ""}` },
    facts(
      badge(`${node.level} ${KINDS[node.kind] ?? node.kind}`, node.level),
      details.pinned && badge("pinned", "good"),
      details.superseded_by && badge("replaced", "bad"),
      node.project && h("b", {}, node.project),
      node.standing,
      day(node.time),
      node.author && `by ${node.author}`,
    ),
    body(node),
    h("footer", {}, provenance(node.id), mayWrite(node.project) && h("div", { class: "actions" }, verdicts())),
  );
  const redraw = async (id) => card.replaceWith(nodeCard((await get(`memory/nodes/${id}`)).node));

  function verdicts() {
    if (node.kind === "case") return caseVerdicts(node.id, () => redraw(node.id));
    const isStatement = node.level === "L0" && !details.superseded_by;
    return [
      isStatement && button(details.pinned ? "Unpin" : "Right", pin, { title: "A pinned statement stays in the brief" }),
      isStatement && button("Wrong", correct, { title: "Replace it by what is right" }),
      !["L1", "L2"].includes(node.level) && forgetButton(node.id),
    ];
  }

  async function pin() {
    await call("PUT", `memory/nodes/${node.id}/pin`, { pinned: !details.pinned });
    await redraw(node.id);
  }

  async function correct() {
    const field = h("textarea", { rows: 5, maxlength: 4000, "aria-label": "What is right" }, node.text);
    const hint = h("p", { class: "muted" }, "Your words take its place in the brief. It stays, marked as replaced.");
    if (!(await ask("What is right?", [hint, field], "Correct"))) return;
    await redraw((await call("POST", `memory/nodes/${node.id}/correction`, { text: field.value })).id);
    toast("Corrected.");
  }

  return card;
}

export const caseVerdicts = (id, redraw) => [
  button("Right", () => tell(id, true, redraw), { title: "This fix worked" }),
  button("Wrong", () => tell(id, false, redraw), { title: "This fix did not work" }),
  forgetButton(id),
];

async function tell(id, worked, redraw) {
  await redraw(await call("POST", "memory/feedback", { id, worked }));
  toast(`Recorded that it ${worked ? "worked" : "did not work"}.`);
}

function forgetButton(id) {
  async function forget() {
    const { nodes } = await call("DELETE", `memory/nodes/${id}?dry_run=true`);
    const items = nodes.slice(0, SHOWN_BEFORE_ERASING).map((node) => h("li", {}, badge(node.level, node.level), node.text));
    const warning = `This erases ${plural(nodes.length, "item")}, here and in every store that pulls. It cannot be undone.`;
    const content = [h("p", {}, warning), h("ul", { class: "going" }, items)];
    if (!(await ask("Forget this for good?", content, "Erase", "danger"))) return;
    await call("DELETE", `memory/nodes/${id}`);
    toast(`Erased ${plural(nodes.length, "item")}.`);
    dispatchEvent(new Event("hashchange")); // other cards may have gone with it
  }
  return button("Forget", forget, { class: "warns" });
}

function body(node) {
  if (["case", "call"].includes(node.kind)) return h("pre", {}, node.text);
  return ["L1", "L2"].includes(node.level) ? outline(node.text) : h("p", { class: "text" }, prose(node.text));
}

/** A memory or a brief: headings and points. */
export function outline(text) {
  const blocks = [];
  for (const line of text.split("\n").filter((each) => each.trim())) {
    if (!line.startsWith("- ")) {
      blocks.push(/^#+ /.test(line) ? h("h3", {}, line.replace(/^#+ /, "")) : h("p", {}, prose(line)));
      continue;
    }
    if (blocks.at(-1)?.tagName !== "UL") blocks.push(h("ul"));
    blocks.at(-1).append(h("li", {}, prose(line.slice(2))));
  }
  return h("div", { class: "outline" }, blocks);
}

/** Fetched when it is first opened. */
export function lazily(label, load) {
  const details = h("details", {}, h("summary", {}, label));
  const show = (content) => details.append(h("div", { class: "stack" }, content));
  const failed = (error) => h("p", { class: "notice" }, error.message);
  details.addEventListener("toggle", () => load().catch(failed).then(show), { once: true });
  return details;
}

export function provenance(id) {
  return lazily("Where this comes from", async () => {
    const { node, chain, around } = await get(`memory/nodes/${id}`, { around: 2 });
    const { role, remote, branch, commit } = node.details;
    const origin = {
      File: node.source && `${node.source.path}:${node.source.line}`,
      Repository: remote,
      Branch: branch,
      Commit: commit,
      Agent: node.agent,
      "Said by": role,
      Id: node.id,
    };
    const rows = Object.entries(origin).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
    const parents = chain.filter((each) => node.parents.includes(each.id));
    return [h("dl", {}, rows), around.map(turn), parents.map(nodeCard)];
  });
}

function turn({ role, text, line, is_source }) {
  const said = role === "tool" ? h("pre", {}, text) : h("p", { class: "text" }, prose(text));
  return h("div", { class: `turn${is_source ? " source" : ""}` }, facts(role, `line ${line}`), said);
}
