"use strict";

const tooltip = document.getElementById("tooltip");

// Each <title> is the tooltip for a browser without scripts. Here it would show on top of ours.
for (const title of document.querySelectorAll(".map circle > title")) {
  title.parentNode.setAttribute("aria-label", title.textContent);
  title.remove();
}

function highlight(point) {
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  if (point === undefined) return;
  for (const element of document.querySelectorAll(`[data-point="${point}"]`)) element.classList.add("chosen");
}

function showTooltip(circle) {
  const lines = circle.getAttribute("aria-label").split("\n");
  tooltip.replaceChildren(...lines.map((line) => Object.assign(document.createElement("div"), { textContent: line })));
  const box = circle.getBoundingClientRect();
  const fits = box.right + tooltip.offsetWidth + 8 < document.documentElement.clientWidth;
  tooltip.style.left = `${Math.max(0, fits ? box.right + 8 : box.left - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${Math.max(0, box.top - tooltip.offsetHeight)}px`;
}

document.addEventListener("mouseover", (event) => {
  const circle = event.target.closest(".map circle");
  highlight(event.target.closest("[data-point]")?.dataset.point);
  tooltip.hidden = circle === null;
  if (circle !== null) showTooltip(circle);
});
document.addEventListener("scroll", () => { tooltip.hidden = true; }, true);

const words = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, text: cell.textContent, value: cell.dataset.value };
  });
  keyed.sort((a, b) => {
    if (a.value === undefined) return direction * words.compare(a.text, b.text);
    // An undefined number goes last in both directions.
    return (a.value === "") - (b.value === "") || direction * (a.value - b.value);
  });
  body.replaceChildren(...keyed.map(({ row }) => row));
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
