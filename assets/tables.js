// A table of text. A long one comes from the server a page at a time; see components/charts/exhibit.py.
(() => {
  const { elements } = survpath;
  const { createElement: h, useRef, useState } = React;

  function header(text, tip) {
    const term = tip ? { className: "term", tabIndex: 0, "data-tip": tip } : {};
    return h("th", { scope: "col", ...term }, text.replace("(95% CI)", "(95%\u00a0CI)"));
  }

  // A cell is its text, or { text, className } if it wraps or is indented.
  function cell(given, position) {
    const { text, className } = typeof given === "string" ? { text: given } : given;
    return position === 0 ? h("th", { scope: "row", className }, text) : h("td", { className }, text);
  }

  const row = (cells) => h("tr", null, ...cells.map(cell));

  elements.Table = ({ title, headers, tips, rows: opening, total, turning }) => {
    const [turned, setTurned] = useState(null);
    const pending = useRef(null); // the page on its way, from which a quick second press counts
    const { rows, first } = turned?.opening === opening ? turned : { rows: opening, first: 0 };
    const head = h("thead", null, h("tr", null, ...headers.map((text, index) => header(text, tips[index]))));
    const table = h("table", { className: "table" }, head, h("tbody", null, ...rows.map(row)));
    const holder = h("div", { className: "table-holder", tabIndex: 0, role: "group", "aria-label": title }, table);
    if (total <= opening.length) return holder;

    const last = Math.floor((total - 1) / opening.length) * opening.length;
    function button(label, step) {
      const isOff = (from) => step(from) === from || step(from) < 0 || step(from) > last;
      async function onClick() {
        const from = pending.current?.opening === opening ? pending.current.first : first;
        if (isOff(from)) return;
        const wanted = { opening, first: step(from) };
        pending.current = wanted;
        const answer = await survpath.act({ ...turning, value: wanted.first });
        if (pending.current === wanted) pending.current = null;
        if (answer.rows) setTurned({ ...wanted, rows: answer.rows });
      }
      return h("button", { type: "button", className: "button", "aria-disabled": isOff(first), onClick }, label);
    }
    const [from, to, all] = [first + 1, first + rows.length, total].map((count) => count.toLocaleString("en"));
    const place = h("span", { role: "status" }, `Rows ${from} to ${to} of ${all}`);
    const buttons = [
      button("First", () => 0),
      button("Previous", (at) => at - opening.length),
      button("Next", (at) => at + opening.length),
      button("Last", () => last),
    ];
    return h(React.Fragment, null, h("div", { className: "actions paging" }, place, ...buttons), holder);
  };
})();
