// Markdown as elements. Only layout, code and emphasis are read, so stored text never becomes a link, image or tag.

import { h } from "./dom.js";

const BLOCK = /^[ \t]*```.*\n([^]*?)(?:^[ \t]*```.*|(?![^]))|^#{1,6} (.*)|^((?:[ \t]*(?:[-*+]|\d+[.)]) .*\n?)+)|^((?:\|.*\n?)+)/gm;
const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*|\[[^[\]\n]+\]\([^()\s]*\))/;

export function prose(text) {
  return text.split(INLINE).map((part, n) => {
    if (n % 2 === 0) return part;
    if (part[0] === "[") return [prose(part.slice(1, part.indexOf("]"))), ` ${part.slice(part.indexOf("]") + 1)}`];
    return part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("strong", {}, prose(part.slice(2, -2)));
  });
}

export function markdown(text) {
  const blocks = [];
  const paragraphs = (part) => part.split(/\n\s*\n/).filter((each) => each.trim()).map((each) => h("p", { class: "text" }, prose(each.trim())));
  let at = 0;
  for (const { 0: whole, 1: code, 2: heading, 3: list, 4: table, index } of text.matchAll(BLOCK)) {
    blocks.push(paragraphs(text.slice(at, index)));
    if (list) blocks.push(listOf(list));
    else blocks.push(heading ? h("p", {}, h("strong", {}, prose(heading))) : h("pre", {}, (code ?? table ?? "").trimEnd()));
    at = index + whole.length;
  }
  return h("div", { class: "markdown" }, blocks, paragraphs(text.slice(at)));
}

function listOf(text) {
  const items = text.trimEnd().split("\n").map((line) => h("li", {}, prose(line.replace(/^\s*\S+ /, ""))));
  const start = /^\s*(\d+)/.exec(text)?.[1];
  return h(start ? "ol" : "ul", { start }, items);
}
