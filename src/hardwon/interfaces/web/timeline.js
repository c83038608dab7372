// Conversations by time and file, and what agents were told in them.

import { get } from "./api.js";
import { badge, button, day, empty, facts, failed, h, plural, remark } from "./dom.js";
import { markdown, prose } from "./markdown.js";
import { provenance } from "./nodes.js";

const [PAGE, MOST, FILES] = [20, 100, 6];
const MOMENTS = { brief: "At the start", prompt: "On a prompt", file: "On a file", failure: "After a failure" };

export async function timeline({ project, file = "", since = "", until = "" }, go) {
  const fields = {
    file: h("input", { id: "file", value: file, "aria-label": "File", placeholder: "A file, such as src/app.py" }),
    since: h("input", { id: "since", type: "date", value: since, "aria-label": "From" }),
    until: h("input", { id: "until", type: "date", value: until, "aria-label": "Until" }),
  };
  const onsubmit = (event) => (event.preventDefault(), go(Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.value.trim()]))));
  const form = h("form", { class: "row ask", onsubmit }, Object.values(fields), h("button", { id: "filter", class: "primary" }, "Show"));

  async function listing(k) {
    const { conversations } = await get("memory/recent", { project, file, since, until, k });
    if (!conversations.length) return empty("No conversation", "A team server has them only after `mem push --archive`.");
    const more = button("Show more", async () => shown.replaceWith(await listing(MOST)));
    const last = conversations.length === MOST ? remark("Choose an earlier last day for older ones.") : conversations.length === k && h("div", {}, more);
    const shown = h("div", { class: "stack" }, conversations.map(conversation), last);
    return shown;
  }

  return [form, await listing(PAGE).catch(failed)];
}

function conversation({ id, project, agent, time, request, reason, changed, answered, resume, label }) {
  const files = [...changed.slice(0, FILES).map((path) => [h("code", {}, path), " "]), changed.length > FILES && `and ${changed.length - FILES} more`];
  const rows = { Changed: changed.length > 0 && files, Why: reason && prose(reason), Ended: answered && prose(answered), Resume: resume && h("code", {}, resume) };
  return h(
    "article",
    { class: "card" },
    facts(`${day(time)} ${time.slice(11, 16)} UTC`, h("b", {}, project), agent, label),
    markdown(request),
    h("dl", { class: "plain" }, Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)])),
    id && provenance(id, "The conversation"),
  );
}

export async function told({ project }) {
  const { conversations } = await get("memory/told", { project, k: PAGE });
  if (!conversations.length) return empty("Nothing was told", "Hooks note what they tell an agent on the machine where they run, for 30 days.");
  return conversations.map(({ project: name, agent, subagent, tokens, tellings }) =>
    h(
      "article",
      { class: "card" },
      facts(day(tellings[0].time), h("b", {}, name), agent, subagent && "a subagent", plural(tokens, "token")),
      tellings.filter(({ items }) => items.length).map(telling),
    ),
  );
}

function telling({ moment, time, items }) {
  const item = ({ text, why, state }) => [markdown(text), (moment !== "brief" || state !== "same") && facts(why, state !== "same" && badge(`${state} since`))];
  return [h("h3", {}, `${MOMENTS[moment]}, ${time.slice(11, 16)} UTC`), h("div", {}, items.map(item))];
}
