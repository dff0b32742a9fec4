"use strict";

const SCREENFUL = 50;
const FIELDS = ["section", "eval", "suite"];
const byId = (id) => document.getElementById(id);
const { texts, rows } = JSON.parse(byId("data").textContent);
// Text fields are indexes into `texts`.
const results = rows.map(([state, path, name, suite, section, column, remarks, findings, votes]) => (
  { state, path, name, suite, section, eval: column, remarks, findings, votes }
));
const stateButtons = [...byId("states").children];
let matching = [];

// Strings become text nodes, so nothing from a page is ever parsed as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function quotation(quote, where) {
  return quote && element("blockquote", "", `“${texts[quote]}”`, where && element("small", "", texts[where]));
}

function findingNode([severity, message, place, quote, line, context]) {
  const lines = context.map(([number, text]) => {
    const node = element("code", number === line ? "hit" : "", texts[text]);
    node.dataset.line = number;
    return node;
  });
  return element("div", `finding ${texts[severity]}`,
    element("p", "", place && element("code", "", texts[place]), texts[message]),
    quotation(quote),
    lines.length && element("div", "context", lines));
}

function voteNode([match, head, reasoning, quote, where]) {
  return element("div", `vote ${texts[match]}`,
    element("p", "", element("span", "tag", texts[head]), " ", texts[reasoning]),
    quotation(quote, where));
}

function card(result) {
  const state = texts[result.state];
  const remarks = result.remarks.flatMap(([heading, text]) => (
    [element("dt", "", texts[heading]), element("dd", "", texts[text])]
  ));
  const votes = element("details", "", element("summary", "", "Each vote"), result.votes.map(voteNode));
  votes.open = state === "needs-review";
  return element("article", state,
    element("h3", "",
      element("span", "tag", state.replace("-", " ")), texts[result.name], element("code", "", texts[result.path])),
    result.findings.map(findingNode),
    remarks.length && element("dl", "", remarks),
    result.votes.length && votes);
}

function showMore() {
  const list = byId("list");
  list.append(...matching.slice(list.children.length, list.children.length + SCREENFUL).map(card));
  const [shown, total] = [list.children.length, matching.length];
  byId("more").hidden = shown === total;
  byId("count").textContent = total
    ? `Showing ${shown.toLocaleString("en")} of ${total.toLocaleString("en")}`
    : "No result matches.";
}

function searchedTexts({ path, name, remarks, findings, votes }) {
  return [
    path,
    name,
    ...remarks.map(([, text]) => text),
    ...findings.flatMap(([, message, , quote, , context]) => [message, quote, ...context.map(([, text]) => text)]),
    ...votes.flatMap(([, , reasoning, quote]) => [reasoning, quote]),
  ];
}

const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const inChosenFields = () => {
  const chosen = FIELDS.map((field) => [field, byId(field).value]).filter(([, value]) => value);
  return results.filter((result) => chosen.every(([field, value]) => texts[result[field]] === value));
};

function applyFilters() {
  const states = new Set(stateButtons.filter(isPressed).map((button) => button.dataset.state));
  const query = byId("search").value.trim().toLowerCase();
  matching = inChosenFields().filter((result) => states.has(texts[result.state]));
  if (query) {
    const found = texts.map((text) => text.toLowerCase().includes(query));
    matching = matching.filter((result) => searchedTexts(result).some((index) => found[index]));
  }
  byId("list").replaceChildren();
  showMore();
}

// Shows what needs attention in one part of the map, or everything there if nothing does.
function focusOn(place) {
  byId("search").value = "";
  for (const field of FIELDS) byId(field).value = place[field] ?? "";
  const isQuiet = (state) => state === "pass" || state === "skipped";
  const allQuiet = inChosenFields().every((result) => isQuiet(texts[result.state]));
  for (const button of stateButtons) {
    button.setAttribute("aria-pressed", allQuiet || !isQuiet(button.dataset.state));
  }
  applyFilters();
}

for (const button of stateButtons) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", !isPressed(button));
    applyFilters();
  });
}
for (const cell of document.querySelectorAll(".map button")) {
  cell.addEventListener("click", () => {
    focusOn(cell.dataset);
    byId("results").scrollIntoView();
  });
}
for (const id of ["search", ...FIELDS]) byId(id).addEventListener("input", applyFilters);
byId("reset").addEventListener("click", () => focusOn({}));
byId("more").addEventListener("click", showMore);
byId("filters").hidden = false;
focusOn({});
