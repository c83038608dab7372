// Charts. They are drawn at the size that they are shown at, so that their labels stay readable on a phone.

import { h, percent, plural, svg } from "./dom.js";

const [WIDEST, MARGINS, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [860, 72, 220, 44, 44, 14, 28];
const DAY = 86400e3;
const MOST_POINTS = 90;
const LONGEST_GAP = 28 * DAY;

/** What keeps failing: a bar for each failure, as long as the times that it was met. */
export function failureChart(failures) {
  const most = Math.max(...failures.map(({ seen }) => seen));
  const row = ({ error, seen, conversations, cases }) => {
    const isFixed = cases.some(({ doubt }) => !doubt);
    const count = `${plural(seen, "time")} in ${plural(conversations, "conversation")}, ${isFixed ? "fix known" : "no fix known"}`;
    const bar = h("span", { class: `bar${isFixed ? " fixed" : ""}` });
    bar.style.width = `${(100 * seen) / most}%`;
    return h("li", {}, h("code", { title: error }, error.trim().split("\n")[0]), bar, h("span", { class: "muted" }, count));
  };
  return h("ul", { class: "bars" }, failures.toSorted((a, b) => b.seen - a.seen).map(row));
}

/** The update rate on a true time axis: a month without work looks like one. */
export function rateChart(days, overall) {
  const WIDTH = Math.min(WIDEST, document.documentElement.clientWidth - MARGINS);
  const { points, label } = grouped(days);
  const [first, last] = [points[0].time, points.at(-1).time];
  const ceiling = Math.max(0.2, Math.ceil(Math.max(...points.map(({ rate }) => rate)) * 5) / 5);
  const x = (time) => LEFT + 12 + (last > first ? (time - first) / (last - first) : 0.5) * (WIDTH - LEFT - RIGHT - 12);
  const y = (rate) => TOP + (1 - rate / ceiling) * (HEIGHT - TOP - BOTTOM);
  const rule = (rate, kind) => svg("line", { class: kind, x1: LEFT, x2: WIDTH - RIGHT + 8, y1: y(rate), y2: y(rate) });
  const quarters = [0, 0.25, 0.5, 0.75, 1];
  const dates = new Set((WIDTH < 560 ? [0, 1] : quarters).map((share) => first + Math.round((share * (last - first)) / DAY) * DAY));
  const most = Math.max(...points.map(({ chunks }) => chunks));
  const isJoined = (n) => n > 0 && points[n].time - points[n - 1].time <= LONGEST_GAP;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Update rate over time, ${percent(overall)} overall` },
    quarters.map((share) => [
      rule(share * ceiling, "grid"),
      svg("text", { x: LEFT - 8, y: y(share * ceiling) + 4, "text-anchor": "end" }, percent(share * ceiling)),
    ]),
    [...dates].map((time) => svg("text", { x: x(time), y: HEIGHT - 6, "text-anchor": "middle" }, date(time))),
    rule(overall, "overall"),
    svg("text", { x: WIDTH - RIGHT + 12, y: y(overall) + 4 }, "all"),
    svg("path", { d: points.map(({ time, rate }, n) => `${isJoined(n) ? "L" : "M"}${x(time)},${y(rate)}`).join("") }),
    points.map(({ time, rate, chunks }) =>
      svg(
        "circle",
        { cx: x(time), cy: y(rate), r: 2.5 + 5 * Math.sqrt(chunks / most) },
        svg("title", {}, `${label}${date(time)}: ${percent(rate)} of ${plural(chunks, "step")}`),
      ),
    ),
  );
}

const date = (time) => new Date(time).toISOString().slice(0, 10);

/** By day, or by week once days would crowd each other. */
function grouped(days) {
  const dated = days.map((day) => ({ ...day, time: Date.parse(day.name) || 0 })).sort((a, b) => a.time - b.time);
  const first = dated[0].time;
  const span = (dated.at(-1).time - first) / DAY > MOST_POINTS ? 7 * DAY : DAY;
  const groups = new Map();
  for (const { time, chunks, accepted } of dated) {
    const start = time - ((time - first) % span);
    const sum = groups.get(start) ?? { chunks: 0, accepted: 0 };
    groups.set(start, { chunks: sum.chunks + chunks, accepted: sum.accepted + accepted });
  }
  const points = [...groups].map(([time, { chunks, accepted }]) => ({ time, chunks, rate: accepted / chunks }));
  return { points, label: span > DAY ? "Week from " : "" };
}
