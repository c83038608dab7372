import { call, get } from "./api.js";
import { rateChart } from "./chart.js";
import { badge, button, h, percent, prose, table, toast } from "./dom.js";

const count = (number) => number.toLocaleString("en");
const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), content);
const remark = (text) => h("p", { class: "muted" }, prose(text));
const unlessForbidden = (error) => (error.status === 403 ? {} : Promise.reject(error));

export async function health({ project }) {
  const [stats, { sources }] = await Promise.all([get("memory/stats", { project }), get("memory/sources").catch(unlessForbidden)]);
  const rates = stats.projects.map((rate) => [rate.name, percent(rate.update_rate), count(rate.accepted), count(rate.chunks)]);
  return [
    tiles(stats),
    card("Update rate", updateRate(stats)),
    card("Sources", sourceTable(sources)),
    rates.length > 1 && card("By project", table(["Project", "Update rate", "Steps kept", "Steps"], rates)),
  ];
}

function tiles({ update_rate, chunks, transcripts, nodes, pending }) {
  const figures = {
    "update rate": chunks ? percent(update_rate) : "–",
    transcripts: count(transcripts),
    "statements kept": count((nodes.evidence ?? 0) + (nodes.note ?? 0)),
    cases: count(nodes.case ?? 0),
    "not yet indexed": count(Math.max(0, ...Object.values(pending))),
  };
  const tile = ([label, figure]) => h("div", { class: "card" }, h("b", {}, figure), h("span", { class: "muted" }, label));
  return h("div", { class: "tiles" }, Object.entries(figures).map(tile));
}

function updateRate({ days, update_rate }) {
  if (!days.length) return remark("No gate decision is here. They are part of the archive, which `mem push --archive` sends.");
  return [remark("The share of the agents' steps from which the gate kept something. Larger dots stand for more steps."), rateChart(days, update_rate)];
}

function sourceTable(sources) {
  if (!sources) return remark("Only admins of the whole server see its sources.");
  if (!sources.length) return remark("None is set up. On the server, `mem ref add` adds documentation.");
  return table(["Source", "Type", "Items", "Last good sync", "State", ""], sources.map(sourceRow));
}

function sourceRow({ name, type, documents, lag_seconds, problem }) {
  async function sync() {
    const { started } = await call("POST", `memory/sources/${encodeURIComponent(name)}/sync`);
    toast(started ? `Syncing ${name}. Reload to see how it went.` : `${name} is being synced already.`);
  }
  const state = problem ? [badge("failing", "bad"), " ", problem] : lag_seconds === null ? badge("not synced") : badge("healthy", "good");
  return [name, type, count(documents), lag_seconds === null ? "never" : ago(lag_seconds), state, type && button("Sync", sync)];
}

function ago(seconds) {
  const [unit, length] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(([, s]) => seconds >= s) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(seconds / length), unit);
}
