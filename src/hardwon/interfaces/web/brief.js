// The home page: what agents are told in a project, and what waits for a verdict.

import { get, mayWrite, session } from "./api.js";
import { badge, day, empty, h, lazily, noProject, remark } from "./dom.js";
import { prose } from "./markdown.js";
import { origin, ownWords } from "./nodes.js";
import { dropButton, editButton, keepButton, noteButton } from "./verdicts.js";

const OPEN_AT_FIRST = 1;
const SIGNATURE = / — an agent, [\d-]{10}$/;

export async function brief({ project }) {
  const names = project ? [project] : session.projects.map(({ name }) => name);
  const intro = h("p", { class: "intro" }, "hardwon keeps what your coding agents learned. This is what they are told when a conversation starts.");
  if (!names.length) return [intro, noProject(session.user)];
  const first = await Promise.all(names.slice(0, OPEN_AT_FIRST).map(projectCards));
  const others = names.slice(OPEN_AT_FIRST).map((name) => h("li", {}, h("a", { href: `#brief?${new URLSearchParams({ project: name })}` }, name)));
  return [intro, others.length > 0 && h("ul", { class: "others", "aria-label": "Other projects" }, h("li", { class: "muted" }, "Other projects:"), others), first];
}

async function projectCards(project) {
  const [{ text, points }, { lines, candidates, dropped }] = await Promise.all(["brief", "review"].map((path) => get(`memory/${path}`, { project })));
  const open = new Set(lines.map(({ id }) => id));
  const nodes = new Map(await Promise.all([...points, ...candidates].map(async ({ id }) => [id, await nodeOf(id)])));
  const writes = mayWrite(project);

  function row(point, isCandidate) {
    const node = nodes.get(point.id);
    const isPinned = Boolean(node?.details.pinned);
    const isFix = node?.kind === "case"; // its track record decides, so it cannot be pinned
    const keep = !isFix && (isCandidate || isPinned || open.has(point.id)) && keepButton(point.id, isPinned);
    const words = ["evidence", "note"].includes(node?.kind) ? ownWords(node) : point.text;
    return line(point, isPinned, writes && node && node.level !== "L2" && [keep, dropButton(point.id), editButton(point.id, words)]);
  }

  const headings = [...text.matchAll(/^## (.*)/gm)].map((found) => found[1]);
  const kinds = [...new Set(points.map(({ kind }) => kind))];
  const sections = kinds.map((kind, n) => [h("h3", {}, headings[n] ?? ""), list(points.filter((each) => each.kind === kind).map((each) => row(each)))]);
  return [
    h(
      "section",
      { class: "card brief" },
      h("div", { class: "title" }, h("h1", {}, project), writes && noteButton("Add a line", project)),
      points.length ? sections : empty("Nothing to tell yet", "A line appears once something has been said or seen that is worth an agent's attention."),
    ),
    candidates.length > 0 &&
      h(
        "section",
        { class: "card candidates" },
        h("h2", {}, "Waiting for review"),
        remark("These might be worth a place in the brief. Keep puts one there."),
        list(candidates.map((each) => row(each, true))),
      ),
    dropped.length > 0 &&
      h("section", { class: "card dropped" }, h("h2", {}, "Dropped"), list(dropped.map((each) => line(each, false, writes && dropButton(each.id, true))))),
  ];
}

const nodeOf = (id) => get(`memory/nodes/${id}`).then(({ node }) => node, (error) => (error.status === 404 ? null : Promise.reject(error)));
const list = (rows) => h("ul", { class: "lines" }, rows);

function line({ id, text, time, written_by }, isPinned, actions) {
  const words = text.replace(SIGNATURE, "");
  const about = [!words.includes(day(time)) && h("time", {}, day(time)), SIGNATURE.test(text) && badge("an agent's"), written_by && badge("curated"), isPinned && badge("pinned", "good")];
  const summary = [h("span", { class: "words" }, prose(words)), " ", h("span", { class: "about" }, about)];
  return h("li", {}, lazily(summary, () => origin(id)), actions && h("div", { class: "actions" }, actions));
}
