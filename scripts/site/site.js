// A table or figure that is wider than the screen says so, and a table keeps its row labels in view.
const MAX_LABEL_SHARE = 0.6; // of the visible width
const LONG_TEXT_CHARACTERS = 28;

function pinRowLabels(wrapper) {
  const rows = [...wrapper.querySelectorAll("tr")];
  if (!rows.length) return;
  const header = [...rows[0].cells];
  // The labels are the one or two text columns before the first column of numbers.
  const labelCount = header.findIndex((cell) => cell.style.textAlign === "right") >= 2 ? 2 : 1;
  const widths = header.slice(0, labelCount).map((cell) => cell.getBoundingClientRect().width);
  const doBothFit = widths[0] + widths[1] < MAX_LABEL_SHARE * wrapper.clientWidth;
  const offsets = [0, doBothFit ? widths[0] : 0]; // otherwise the second slides over the first
  for (const row of rows) {
    [...row.cells].slice(0, labelCount).forEach((cell, index) => {
      cell.classList.add("row-label");
      cell.style.left = `${offsets[index]}px`;
    });
  }
}

addEventListener("DOMContentLoaded", () => {
  for (const cell of document.querySelectorAll(".table-wrapper td")) {
    cell.classList.toggle("long-text", cell.textContent.length > LONG_TEXT_CHARACTERS);
  }
  for (const wrapper of document.querySelectorAll(".table-wrapper, .scrolls")) {
    const hint = document.createElement("p");
    Object.assign(hint, { className: "scroll-hint", textContent: "Scroll sideways for more →" });
    wrapper.before(hint);
    new ResizeObserver(() => {
      const overflows = wrapper.scrollWidth > wrapper.clientWidth + 1;
      wrapper.classList.toggle("overflows", overflows);
      hint.hidden = !overflows;
      pinRowLabels(wrapper);
    }).observe(wrapper);
  }
});
