// Search hits, and where a line or a hit comes from.

import { get, mayWrite } from "./api.js";
import { badge, day, facts, h, lazily } from "./dom.js";
import { markdown, prose } from "./markdown.js";
import { editButton, forgetButton, keepButton, noteButton } from "./verdicts.js";

const KINDS = { passage: "conversation", call: "command", section: "docs", case: "fix", point: "curated", memory: "summary" };
const SPEAKERS = { user: "said by a person", agent: "said by an agent", relayed: "relayed by an agent", correction: "a correction" };
const isCode = (node) => ["case", "call"].includes(node.kind);

/** Evidence may open with the question that it answers, which is not part of it. */
export function ownWords({ kind, text, details }) {
  return kind === "evidence" ? [...text].slice(details.start - details.end).join("") : text;
}

export async function hitCard(hit) {
  const { details, project } = hit;
  const id = hit.kind === "point" ? hit.id : details.evidence;
  const statement = id && !isCode(hit) && (await get(`memory/nodes/${id}`)).node;
  const { pinned, dropped, superseded_by } = (statement || hit).details;
  const isWritable = mayWrite(project) && !isCode(hit) && hit.level !== "R" && !superseded_by;
  const actions = statement
    ? [keepButton(id, pinned, "Pin to brief"), editButton(id, ownWords(statement))]
    : noteButton("Add to brief…", project, details.quote);
  return h(
    "article",
    { class: `card${superseded_by ? " replaced" : ""}` },
    isCode(hit) ? h("pre", {}, details.quote) : quote(details.quote, isWritable && statement && ownWords(statement)),
    facts(
      day(hit.time),
      project && h("b", {}, project),
      SPEAKERS[details.role] ?? KINDS[hit.kind] ?? hit.kind,
      hit.author && `by ${hit.author}`,
      pinned && badge("pinned", "good"),
      dropped && badge("dropped"),
      superseded_by && badge("replaced", "bad"),
    ),
    h("footer", {}, provenance(hit.id), isWritable && h("div", { class: "actions" }, actions)),
  );
}

/** The buttons act on the marked words, and on no others. */
function quote(text, marked) {
  if (!marked) return markdown(text);
  const [at, mark] = [text.indexOf(marked), h("mark", {}, prose(marked))];
  if (at < 0) return [markdown(text), h("p", { class: "text" }, h("span", { class: "muted" }, "Kept from it: "), mark)];
  return h("p", { class: "text" }, prose(text.slice(0, at)), mark, prose(text.slice(at + marked.length)));
}

export const provenance = (id, label = "Where this comes from") => lazily(label, () => origin(id));

export async function origin(id) {
  const { node, chain, around } = await get(`memory/nodes/${id}`, { around: 2 });
  const { remote, branch, commit, written_by } = node.details;
  const known = {
    File: node.source && `${node.source.path}:${node.source.line}`,
    Repository: remote,
    Branch: branch,
    Commit: commit,
    Agent: node.agent,
    "Written by": written_by,
    Id: node.id,
  };
  const rows = Object.entries(known).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
  const cited = chain.filter((each) => node.parents.includes(each.id));
  const mayErase = mayWrite(node.project) && !["L1", "L2"].includes(node.level) && node.kind !== "command";
  return [
    around.length ? around.map(turn) : !cited.length && h("blockquote", {}, body(node)),
    cited.map((each) => h("blockquote", {}, body(each), facts(day(each.time), SPEAKERS[each.details.role]), provenance(each.id, "Its conversation"))),
    h("dl", {}, rows),
    mayErase && h("div", {}, forgetButton(node.id)),
  ];
}

const body = (node) => (isCode(node) ? h("pre", {}, node.text) : markdown(node.text));

function turn({ role, text, line, is_source }) {
  const said = role === "tool" ? h("pre", {}, text) : markdown(text);
  return h("div", { class: `turn${is_source ? " source" : ""}`, tabindex: 0 }, facts(role, `line ${line}`), said);
}
