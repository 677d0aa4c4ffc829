// The Clinic page's drop zone and sortable table; pages/clinic.py is the other half.
(() => {
  const { elements } = survpath;
  const { createElement: h, useEffect, useRef, useState } = React;
  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  const inBase64 = (blob) =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
      reader.onerror = reject;
      reader.readAsDataURL(blob);
    });

  // The whole window takes the drop and the paste.
  elements.ClinicIntake = ({ file: reading, pasted, accept, most, children }) => {
    const chooser = useRef();
    const [isOver, setOver] = useState(false);

    async function send(files) {
      if (files.length !== 1) return survpath.fail("Give one file, with all of the patients.");
      const [file] = files;
      // One byte over the limit is enough for the server to refuse it.
      const content = await inBase64(file.slice(0, most + 1)).catch(() => null);
      if (content === null) return survpath.fail("That cannot be opened. Give a file, not a folder.");
      survpath.act({ ...reading, value: { name: file.name, content: file.size ? content : "" } });
    }
    function onDrag(event) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") send([...event.dataTransfer.files]);
    }
    function onPaste(event) {
      const text = event.clipboardData.getData("text");
      if (event.target.id !== "clinic-paste" && !/[\t\n]/.test(text.trim())) return;
      event.preventDefault();
      survpath.act({ ...pasted, value: text.slice(0, most + 1) });
    }
    useEffect(() => {
      const listening = new AbortController();
      const options = { capture: true, signal: listening.signal };
      for (const name of ["dragover", "dragleave", "drop"]) window.addEventListener(name, onDrag, options);
      window.addEventListener("paste", onPaste, options);
      return () => listening.abort();
    }, []);

    function onChange({ target }) {
      send([...target.files]);
      target.value = ""; // or the same file could not be chosen twice
    }
    const className = isOver ? "drop-zone over" : "drop-zone";
    const box = { value: "", onChange: () => {}, placeholder: "Or paste it here", "aria-label": "Paste a list" };
    return h(
      "div",
      { className: "stack" },
      h("button", { type: "button", id: "clinic-drop", className, onClick: () => chooser.current.click() }, children),
      h("input", { type: "file", ref: chooser, accept, hidden: true, onChange }),
      h("input", { id: "clinic-paste", autoComplete: "off", ...box }),
    );
  };

  const SORTED = ["patient", "date", "survival", "change", "median_days"];
  const byText = new Intl.Collator("en", { numeric: true }).compare;
  let lastSorting = null; // it outlasts a look at one patient

  // A row with nothing to sort by comes last, whichever way the rest go.
  function sorted(rows, sorting) {
    if (!sorting) return rows;
    return rows.toSorted((one, other) => {
      const [a, b] = [one, other].map((row) => row.order[sorting.column]);
      if (a === null || b === null) return (a === null) - (b === null);
      const areNumbers = typeof a === "number" && typeof b === "number";
      return sorting.direction * (areNumbers ? a - b : byText(String(a), String(b)));
    });
  }

  function gauge([value, lower, upper]) {
    if (value === null) return null;
    const range = h("i", { className: "range", style: { left: percent(lower), right: percent(1 - upper) } });
    return h("span", { className: "gauge" }, range, h("i", { className: "dot", style: { left: percent(value) } }));
  }

  function row({ texts, order, estimate, opening }) {
    const small = (words, className) => words && h("small", { className }, words);
    const direction = ["down", "level", "up"][Math.sign(order.change) + 1];
    const cautions = texts.cautions && { className: "term", tabIndex: 0, "data-tip": texts.cautions };
    const name = h("button", { type: "button", className: "link" }, texts.patient);
    return h(
      "tr",
      { "data-act": JSON.stringify(opening), key: JSON.stringify(opening.arguments) },
      h("th", { scope: "row" }, name, cautions && small(h("span", cautions, "Values missing or unusual"), "care")),
      h("td", null, texts.date, small(texts.visits)),
      h(
        "td",
        null,
        h("div", { className: "figure" }, h("b", null, texts.survival), gauge(estimate)),
        small(texts.causes),
      ),
      h("td", null, h("b", { className: `change ${direction}` }, texts.change), small(texts.reason)),
      h("td", null, texts.median_days),
    );
  }

  elements.ClinicTable = ({ headings, rows }) => {
    const [sorting, setSorting] = useState(lastSorting);
    function heading(column) {
      const direction = sorting?.column === column ? sorting.direction : 0;
      function onClick() {
        lastSorting = { column, direction: direction === 1 ? -1 : 1 };
        setSorting(lastSorting);
      }
      const order = { 1: "ascending", "-1": "descending" }[direction];
      return h(
        "th",
        { scope: "col", "aria-sort": order },
        h("button", { type: "button", className: "plain", onClick }, headings[column]),
      );
    }
    const head = h("thead", null, h("tr", null, ...SORTED.map(heading)));
    const table = h("table", { className: "table clinic" }, head, h("tbody", null, sorted(rows, sorting).map(row)));
    return h("div", { className: "table-holder" }, table);
  };
})();
