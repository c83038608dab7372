import { call, get } from "./api.js";
import { failureChart, rateChart } from "./chart.js";
import { badge, button, h, percent, remark, table, toast } from "./dom.js";

const count = (number) => number.toLocaleString("en");
const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), content);
const unlessForbidden = (error) => (error.status === 403 ? {} : Promise.reject(error));
const CHARTED = 8;

export async function health({ project }) {
  const [stats, { failures }, { sources }, intake] = await Promise.all([
    get("memory/stats", { project }),
    get("memory/cases", { project, k: CHARTED }),
    get("memory/sources").catch(unlessForbidden),
    get("memory/intake").catch(unlessForbidden),
  ]);
  const returning = failures.filter(({ seen }) => seen > 1);
  const rates = stats.projects.map((rate) => [rate.name, percent(rate.update_rate), count(rate.accepted), count(rate.chunks)]);
  const { hints, taken, helped } = stats.fixes;
  return [
    stats.paused && h("p", { class: "notice", role: "alert" }, "Learning is paused. ", h("code", {}, "mem resume"), " starts it again."),
    tiles({ "fixes told to agents": count(hints), "of them taken": count(taken), "then passed": count(helped) }),
    card("What keeps failing", returning.length ? failureChart(returning) : remark("No failure has come back.")),
    card("Learning", learning(stats, intake)),
    card("Update rate", updateRate(stats), rates.length > 1 && table(["Project", "Update rate", "Steps kept", "Steps"], rates)),
    card("Reference docs and catalogs", sourceTable(sources)),
  ];
}

function learning({ transcripts, nodes, pending }, { last_ingest, newest_turn, agents }) {
  const waiting = Math.max(0, ...Object.values(pending));
  const summary = [
    `${count(transcripts)} transcripts, ${count((nodes.evidence ?? 0) + (nodes.note ?? 0))} statements and ${count(nodes.case ?? 0)} fixes.`,
    last_ingest && `The last ingest was ${ago((Date.now() - Date.parse(last_ingest)) / 1000)}.`,
    newest_turn && `The newest turn is from ${newest_turn.slice(0, 10)}.`,
    waiting > 0 && `${count(waiting)} texts are not yet indexed.`,
  ];
  const row = ({ name, transcripts: learnt, folders }) => [name, count(learnt), folders.length ? folders.map((path) => h("div", {}, h("code", {}, path))) : "none on this machine"];
  return [h("p", {}, summary.filter(Boolean).join(" ")), agents?.length > 0 && table(["Agent", "Transcripts", "Its folders"], agents.map(row))];
}

function tiles(figures) {
  const tile = ([label, figure]) => h("div", { class: "card" }, h("b", {}, figure), h("span", { class: "muted" }, label));
  return h("div", { class: "tiles" }, Object.entries(figures).map(tile));
}

function updateRate({ days, update_rate }) {
  if (!days.length) return remark("No gate decision is here. They are part of the archive, which `mem push --archive` sends.");
  return [remark("The share of the agents' steps from which the gate kept something. Larger dots stand for more steps."), rateChart(days, update_rate)];
}

function sourceTable(sources) {
  if (!sources) return remark("Only admins of the whole server see its sources.");
  if (!sources.length) return remark("None yet. On the server, `mem ref add` adds documentation.");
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
