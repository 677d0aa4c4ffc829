// A table of text. A long one comes from the server a page at a time; see components/exhibit.py.
(() => {
  const survpath = (window.survpath ??= {});
  const { createElement: h, useState } = React;

  const classOf = (text) => (/[a-z]{3}.* .* .*[a-z]{3}/i.test(text) ? "words" : "") + (text.startsWith("  ") ? " indented" : "") || null;
  const header = (text, tip) => h("th", { scope: "col", ...(tip ? { className: "term", tabIndex: 0, "data-tip": tip } : { className: classOf(text) }) }, text);
  const row = ([name, ...values]) =>
    h("tr", null, h("th", { scope: "row", className: classOf(name) }, name), ...values.map((value) => h("td", { className: classOf(value) }, value)));

  (survpath.elements ??= {}).Table = ({ title, headers, tips, rows: opening, total, turning }) => {
    const [turned, setTurned] = useState(null);
    const { rows, first } = turned?.opening === opening ? turned : { rows: opening, first: 0 };
    const head = h("thead", null, h("tr", null, ...headers.map((text, index) => header(text, tips[index]))));
    const table = h("table", { className: "table" }, head, h("tbody", null, ...rows.map(row)));
    const holder = h("div", { className: "table-holder", tabIndex: 0, role: "group", "aria-label": title }, table);
    if (total <= opening.length) return holder;

    const last = Math.floor((total - 1) / opening.length) * opening.length;
    function button(label, wanted) {
      const isOff = wanted === first || wanted < 0 || wanted > last;
      async function onClick() {
        const answer = isOff ? {} : await survpath.act({ ...turning, value: wanted });
        if (answer.rows) setTurned({ opening, rows: answer.rows, first: wanted });
      }
      return h("button", { type: "button", className: "button", "aria-disabled": isOff, onClick }, label);
    }
    const [from, to, all] = [first + 1, first + rows.length, total].map((count) => count.toLocaleString("en"));
    const place = h("span", { role: "status" }, `Rows ${from} to ${to} of ${all}`);
    const buttons = [button("First", 0), button("Previous", first - opening.length), button("Next", first + opening.length), button("Last", last)];
    return h(React.Fragment, null, h("div", { className: "actions paging" }, place, ...buttons), holder);
  };
})();
