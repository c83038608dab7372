import { get, session } from "./api.js";
import { empty, h, prose } from "./dom.js";
import { lazily, nodeCard, outline } from "./nodes.js";

const OPEN_AT_FIRST = 8;

export async function briefs({ project }) {
  const names = project ? [project] : session.projects.map(({ name }) => name);
  if (!names.length) return empty("No project yet", "Each project gets a brief once something is known about it.");
  const first = await Promise.all(names.slice(0, OPEN_AT_FIRST).map(briefCard));
  return [first, names.slice(OPEN_AT_FIRST).map((name) => lazily(name, () => briefCard(name)))];
}

async function briefCard(name) {
  const { project, text, parents } = await get("memory/brief", { project: name });
  const content = text
    ? [outline(text), h("footer", {}, lazily("The evidence behind it", () => evidence(parents)))]
    : h("p", { class: "muted" }, prose("Nothing is known yet. `mem remember` adds a note."));
  return h("article", { class: "card" }, h("h2", {}, project), content);
}

async function evidence(memories) {
  const shown = await Promise.all(memories.map((id) => get(`memory/nodes/${id}`)));
  return shown.map(({ node, chain }) => [h("h3", {}, node.details.question), chain.map(nodeCard)]);
}
