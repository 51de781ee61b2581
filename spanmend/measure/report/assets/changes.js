// The list of changes: filtered in memory, drawn a page at a time. Text only ever enters the page as text nodes.
"use strict";

const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const { changes, labels } = JSON.parse(byId("data").textContent);
const filters = {
  kind: (change) => [change.kind],
  type: (change) => [...change.before, ...change.after].map(([, type]) => type).filter(Boolean),
  group: (change) => [change.group],
};
let matches = changes;
let first = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function place(change) {
  return `${change.file}:${change.line}` + (change.record === null ? "" : ` (record ${change.record})`);
}

function searchText(change) {
  const words = change.before.map(([text]) => text).join("");
  const sentence = (change.left ?? "") + words + (change.right ?? "");
  const about = [place(change), labels[change.kind], change.detector, change.reason, change.note];
  return [sentence, ...filters.type(change), ...about].join(" ").toLowerCase();
}

function version(change, side) {
  const pieces = change[side].map(([text, type]) =>
    type ? element(side === "before" ? "del" : "ins", "", text, element("small", "", type)) : element("span", "", text),
  );
  const text = element("p", "", change.left ?? "", ...pieces, change.right ?? "");
  text.dir = change.direction ?? "ltr";
  return element("div", "version", element("span", "", side), text);
}

function row(change) {
  const about = [place(change), labels[change.kind], labels[change.group], change.detector];
  const remarks = [change.reason, change.note && `Note: ${change.note}`].filter(Boolean);
  return element(
    "li",
    "",
    element("div", "about", ...about.filter(Boolean).map((text) => element("span", "", text))),
    version(change, "before"),
    version(change, "after"),
    ...remarks.map((text) => element("p", "note", text)),
  );
}

function show(start) {
  first = start;
  const page = matches.slice(first, first + PAGE_SIZE);
  const [from, to, all] = [first + 1, first + page.length, matches.length].map((n) => n.toLocaleString("en"));
  byId("list").replaceChildren(...page.map(row));
  byId("count").textContent = page.length ? `${from} to ${to} of ${all}` : "No changes";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(filters).map(([id, values]) => [byId(id).value, values]).filter(([value]) => value);
  matches = changes.filter(
    (change) =>
      chosen.every(([value, values]) => values(change).includes(value)) &&
      words.every((word) => (change.searchText ??= searchText(change)).includes(word)),
  );
  show(0);
}

for (const [id, values] of Object.entries(filters)) {
  for (const value of [...new Set(changes.flatMap(values))].sort()) {
    byId(id).append(new Option(id === "type" ? value : labels[value], value));
  }
  byId(id).addEventListener("change", search);
}
byId("search").addEventListener("input", search);
byId("previous").addEventListener("click", () => show(first - PAGE_SIZE));
byId("next").addEventListener("click", () => show(first + PAGE_SIZE));
search();
