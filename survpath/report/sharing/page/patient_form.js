// The calculator's form, a visit at a time. What is typed lives only in this closure.
// `onChange` gets the visits as read, up to the one on view.
survpath.patientForm = (root, onChange) => {
  const { createElement: h } = React;
  const { ANOTHER } = survpath;
  const { fields, views } = survpath.data;
  const { period } = views[0].lookup;
  const firstVisit = () => ({ time: "0", texts: new Map() });
  const figure = (value) => String(Number(value.toPrecision(10)));
  let typed = [firstVisit()];
  let shown = 0;
  let cleared = null; // what the last removal took, until the next change
  let rows = [];

  const button = (id, label, onClick, props) =>
    h("button", { id, type: "button", className: "link", onClick, ...props }, label);

  function textBox(props, text, enter) {
    // A browser must neither remember a value nor send it to be spelled.
    const box = h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...props });
    box.value = text;
    box.oninput = () => enter(box.value);
    return box;
  }

  function choice(field, props, text, enter) {
    const options = [["", "Not known"], ...field.options.map(([value, label]) => [String(value), label])];
    if (field.definition) options.push(["not defined", "Not defined"]);
    if (field.kind === "category") options.push([ANOTHER, "Another value"]);
    const list = h(
      "select",
      { autocomplete: "off", ...props },
      ...options.map(([, label]) => h("option", null, label)),
    );
    const isAnother = text.startsWith(ANOTHER);
    list.selectedIndex = options.findIndex(([value]) => value === (isAnother ? ANOTHER : text));
    const naming = { "aria-label": `${field.label}: the other value`, placeholder: "Its name, as in the study" };
    const name = textBox(naming, isAnother ? text.slice(1) : "", (level) => enter(ANOTHER + level));
    name.hidden = !isAnother;
    list.onchange = () => {
      const [value] = options[list.selectedIndex];
      name.hidden = value !== ANOTHER;
      enter(value === ANOTHER ? ANOTHER + name.value : value);
    };
    return field.hasRare ? [list, name] : list;
  }

  // `name` is the column, or null for the time. `remark` says how a value was read, where that may surprise.
  function row({ id, name, label, control, remark, isWide }) {
    const message = h("small", { id: `${id}-message` });
    const element = h(
      "div",
      { className: isWide ? "entry wide" : "entry" },
      h("label", { for: id }, label),
      control,
      message,
    );
    const [input] = [control].flat();
    input.setAttribute("aria-describedby", message.id);
    rows.push((visit) => {
      const problem = visit.problems.get(name);
      const [text, className] = problem ? [problem, "problem"] : remark(visit);
      Object.assign(message, { textContent: text ?? "", className: className ?? "" });
      input.setAttribute("aria-invalid", Boolean(problem));
    });
    return element;
  }

  function remarkOnChange({ change }, value) {
    const { label } = fields.find(({ name }) => name === change.of);
    if (value === null) return `Left empty, it is worked out from ${label}.`;
    return `Worked out from ${label}: ${typeof value === "number" ? Number(value.toPrecision(4)) : "not defined"}.`;
  }

  function remarkOn(field, text, value) {
    if (field.change && !text.trim()) return [remarkOnChange(field, value)];
    const help = field.definition
      ? `Work it out by hand. ${field.definition} If that has no answer, give “not defined”.`
      : field.hint;
    if (field.options || field.kind !== "number" || typeof value !== "number") return [help];
    const read = /,|\d\s+\d/.test(text) ? `Read as ${figure(value)}. ` : "";
    const [low, high] = field.usual ?? [value, value];
    if (value >= low && value <= high) return [read || help];
    return [`${read}Few in the cohort lay outside ${low} to ${high}. Check the value and its unit.`, "doubt"];
  }

  function fieldRow(field, index) {
    const { texts } = typed[shown];
    const [id, text] = [`field-${index}`, texts.get(field.name) ?? ""];
    const enter = (entered) => change(() => texts.set(field.name, entered));
    const isPlain = field.usual?.[0] >= 0 && !field.definition; // a phone's keypad has no minus
    const props = { id, type: field.kind === "date" ? "date" : "text", inputmode: isPlain ? "decimal" : null };
    return row({
      id,
      name: field.name,
      isWide: field.definition && !field.change,
      label: [field.label, field.unit && h("span", null, ` (${field.unit})`)],
      control: field.options ? choice(field, { id }, text, enter) : textBox(props, text, enter),
      remark: (visit) => remarkOn(field, texts.get(field.name) ?? "", visit.values.get(field.name)),
    });
  }

  function timeRow() {
    const visit = typed[shown];
    const control = textBox({ id: "visit-time" }, visit.time, (time) => change(() => Object.assign(visit, { time })));
    const remark = ({ day }) => [`Day ${Math.round(day)}. Type days, or such as “6 months”.`];
    return row({ id: "visit-time", name: null, label: "Time since the first visit", control, remark, isWide: true });
  }

  function addVisit() {
    const lastDay = survpath.readVisits(typed).at(-1).day ?? 0;
    const due = (Math.round(lastDay / period) + 1) * period;
    turnTo([...typed, { time: `${figure(due)} days`, texts: new Map() }], typed.length, "visit-time");
  }

  function remove(kept, index) {
    const before = { typed, shown };
    turnTo(kept, index, "undo", before);
  }

  function turnTo(visits, index, focus, undone = null) {
    [typed, shown, cleared] = [visits, index, undone];
    draw();
    document.getElementById(focus).focus();
  }

  function change(apply) {
    apply();
    cleared = null;
    document.getElementById("undo")?.remove();
    report();
  }

  function report() {
    const visits = survpath.readVisits(typed.slice(0, shown + 1));
    for (const update of rows) update(visits[shown]);
    onChange(visits);
  }

  function draw() {
    rows = [];
    const tabs = typed.map((_, index) =>
      button(`visit-${index}`, `Visit ${index + 1}`, () => turnTo(typed, index, `visit-${index}`), {
        className: "button",
        "aria-pressed": index === shown,
      }),
    );
    const others = typed.filter((_, index) => index !== shown);
    const links = [
      cleared && button("undo", "Undo", () => turnTo(cleared.typed, cleared.shown, `visit-${cleared.shown}`)),
      shown > 0 && button("remove-visit", "Remove this visit", () => remove(others, shown - 1)),
      button("clear", "Clear all", () => remove([firstVisit()], 0)),
    ];
    const add = button("add-visit", "+ Add a visit", addVisit, { className: "button" });
    root.replaceChildren(
      h("div", { className: "visits", role: "group", "aria-label": "Visits" }, tabs, add),
      h("div", { className: "entries" }, shown > 0 && timeRow(), fields.map(fieldRow)),
      h("div", { className: "links" }, links),
    );
    report();
  }

  draw();
};
