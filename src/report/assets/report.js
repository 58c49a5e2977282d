// Sorts, searches and filters the table of rules. The page is complete without it.
"use strict";

const section = document.getElementById("rules");
const controls = section.querySelector(".controls");
const search = controls.querySelector("input");
const choice = controls.querySelector("select");
const body = section.querySelector("tbody");
const headers = [...section.querySelectorAll("thead th")];
const rows = [...body.rows];

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase();
    const chosen = !choice.value || row.dataset.groups.split(" ").includes(choice.value);
    row.hidden = !chosen || !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  controls.querySelector("output").textContent = `${shown} of ${rows.length} rules`;
}

// Counts start with the largest. Rows that tie keep the spec's order.
function sortBy(header) {
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : header.classList.contains("number");
  const collator = new Intl.Collator("en", { numeric: true });
  const value = (row) => row.cells[header.cellIndex].dataset.value;
  const order = (a, b) => collator.compare(value(a), value(b)) * (descending ? -1 : 1);
  body.append(...[...rows].sort(order));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// A link to a rule must not lead to a row that the filter hides.
function revealTarget() {
  const row = rows.find((candidate) => `#${candidate.id}` === location.hash);
  if (!row?.hidden) return;
  search.value = choice.value = "";
  filter();
  row.scrollIntoView();
}

for (const header of headers) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  header.addEventListener("click", () => sortBy(header));
}
search.addEventListener("input", filter);
choice.addEventListener("change", filter);
addEventListener("hashchange", revealTarget);
controls.hidden = false;
filter();
