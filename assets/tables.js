// Fills each element that has data-table with its table. A Dash component for every cell would take far longer to draw.
(() => {
  function cell(row, tag, text, scope) {
    const element = Object.assign(document.createElement(tag), { textContent: text });
    if (scope) element.scope = scope;
    if (/[a-z]{3}.* .* .*[a-z]{3}/i.test(text)) element.className = "words";
    if (text.startsWith("  ")) element.classList.add("indented");
    row.append(element);
    return element;
  }

  function fill(holder) {
    if (holder.drawn === holder.dataset.table) return;
    const { headers, rows, tips } = JSON.parse((holder.drawn = holder.dataset.table));
    const table = Object.assign(document.createElement("table"), { className: "table" });
    const head = table.createTHead().insertRow();
    headers.forEach((text, index) => {
      const header = cell(head, "th", text, "col");
      if (!tips[index]) return;
      Object.assign(header, { tabIndex: 0, className: "term" }).dataset.tip = tips[index];
    });
    const body = table.createTBody();
    for (const [name, ...values] of rows) {
      const row = body.insertRow();
      cell(row, "th", name, "row");
      for (const value of values) cell(row, "td", value);
    }
    holder.replaceChildren(table);
  }

  const watched = { subtree: true, childList: true, attributeFilter: ["data-table"] };
  new MutationObserver(() => document.querySelectorAll("[data-table]").forEach(fill)).observe(document.documentElement, watched);
})();
