// A click on a header sorts its table: by number where cells hold one, and blanks last.
function sortKey(cell) {
  const text = cell.textContent.trim().replace("−", "-");
  const number = text.match(/^(<\s*)?([-+]?[\d,]*\.?\d+(e[-+]?\d+)?)(?![\w-])/);
  if (number) return Number(number[2].replaceAll(",", "")) * (number[1] ? 0.999 : 1);
  return text === "" || text === "n/a" ? null : text;
}

for (const header of document.querySelectorAll("th")) {
  header.onclick = () => {
    const body = header.closest("table").tBodies[0];
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.children) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...body.rows].map((row) => [sortKey(row.cells[header.cellIndex]), row]);
    rows.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      const numbers = typeof a === "number" && typeof b === "number";
      return sign * (numbers ? a - b : `${a}`.localeCompare(`${b}`, "en", { numeric: true }));
    });
    body.append(...rows.map(([, row]) => row));
  };
}

// Paper has no clicks, so it gets the folded sections too.
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details.folded")) section.open = true;
});
