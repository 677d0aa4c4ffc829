// The form for a typed patient, whose visits live in the tab's storage.
(() => {
  const TYPING_PAUSE = 220; // milliseconds
  const LARGEST_FILE = 1e6;
  let form = null; // its root and fields, the visits as typed, and the one on view
  const NO_VERDICT = { faults: [], read: null };
  let verdict = NO_VERDICT; // the server's, on the visits that it was last sent

  function make(tag, props = {}, ...children) {
    const element = Object.assign(document.createElement(tag), props);
    element.append(...children);
    return element;
  }
  const button = (label, onclick, props = {}) =>
    make("button", { type: "button", className: "button", onclick, ...props }, label);
  const stored = () => JSON.stringify(survpath.read().tab?.typed ?? [{ when: "0", values: {} }]);
  const read = (value) => survpath.act({ ...form.pasting, value });

  function save() {
    clearTimeout(form.timer);
    form.timer = null;
    form.saved = JSON.stringify(form.visits);
    survpath.go({ tab: { typed: JSON.parse(form.saved), ...(verdict.read && { last_read: verdict.read }) } });
  }

  function removeVisit() {
    const held = { ...survpath.read().tab, typed: structuredClone(form.visits) };
    const [{ values }] = form.visits.splice(form.position, 1);
    if (!Object.values(values).some(Boolean)) return;
    const undo = { ...form.undoing, arguments: { held, left: structuredClone(form.visits) } };
    survpath.offerUndo({ message: `Visit ${form.position + 1} was removed.`, undo });
  }

  // The boxes are marked in place, since one of them is being typed in.
  function markFaults() {
    if (!form?.root.isConnected) return;
    form.chips.forEach((chip, at) => {
      const isRefused = verdict.faults.some(({ visit }) => visit === at);
      chip.classList.toggle("refused", isRefused);
    });
    for (const [name, box] of form.boxes) {
      const fault = verdict.faults.find(({ visit, column }) => visit === form.position && column === name);
      box.nextSibling?.remove();
      if (fault) box.after(make("small", { className: "refusal", role: "alert" }, fault.remedy));
      box.ariaInvalid = fault ? true : null;
      box.ariaDescription = fault?.remedy ?? null;
    }
  }

  function control({ name, label, options, range }, value, change) {
    const box = options
      ? make("select", {}, ...[["", "Not known"], ...options].map(([code, words]) => new Option(words, code)))
      : make("input", { placeholder: range, autocomplete: "off", maxLength: 40, spellcheck: false });
    // A computed value shows rounded, and stays whole until it is typed over.
    const shown = options ? null : new Map(Object.entries(survpath.read().tab?.shown ?? {})).get(value);
    Object.assign(box, { value: shown ?? value ?? "", ariaLabel: label });
    form.boxes.set(name, box);
    box.oninput = () => {
      change(box.value);
      clearTimeout(form.timer);
      form.timer = setTimeout(save, options ? 0 : TYPING_PAUSE);
    };
    box.onblur = () => {
      if (form.timer) save(); // so that a click on Save or Print has the last keystroke
    };
    const isLong = options?.some(([, words]) => words.length > 16);
    return make("label", { className: isLong ? "wide" : "" }, make("span", {}, label), box);
  }

  // A new visit is as long after the last as that was after the one before; at first, the user says when.
  function nextDay() {
    const [before, last] = form.visits.slice(-2).map(({ when }) => (when.trim() ? Number(when) : NaN));
    return Number.isFinite(last - before) ? String(Math.round(10 * (2 * last - before)) / 10) : "";
  }

  function show(position, focus) {
    form.position = Math.max(0, Math.min(position, form.visits.length - 1));
    const { root, fields, visits } = form;
    const visit = visits[form.position];
    const edit = (change, at) => () => {
      change();
      save();
      show(at, "input");
    };
    form.boxes = new Map();
    form.chips = visits.map((_, at) =>
      button(String(at + 1), () => show(at, "[aria-pressed=true]"), {
        ariaLabel: `Visit ${at + 1}`,
        ariaPressed: at === form.position,
      }),
    );
    const add = button(
      "Add a visit",
      edit(() => visits.push({ when: nextDay(), values: {} }), visits.length),
    );
    add.disabled = visits.length >= form.most;
    const remove = button("Remove this visit", edit(removeVisit, form.position), { className: "link" });
    const when = control({ name: null, label: "Day or date", range: "90, 3 months or a date" }, visit.when, (value) => {
      visit.when = value;
    });
    const boxes = (treatment) =>
      fields
        .filter((field) => field.treatment === treatment)
        .map((field) =>
          control(field, visit.values[field.name], (value) => {
            visit.values[field.name] = value;
          }),
        );
    const treatments = boxes(true);
    const file = make("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
    file.onchange = async () => {
      read(await file.files[0].slice(0, 4 * LARGEST_FILE).text());
      file.value = "";
    };
    root.replaceChildren(
      make("div", { className: "actions" }, ...form.chips, add),
      make("div", { className: "fields" }, when, visits.length > 1 ? remove : make("span"), ...boxes(false)),
      ...(treatments.length
        ? [make("h2", {}, "Treatment at this visit"), make("div", { className: "fields" }, ...treatments)]
        : []),
      make(
        "p",
        { className: "hint" },
        "Or paste rows from a spreadsheet, with their header, into any box; or ",
        button("open a CSV file", () => file.click(), { className: "link" }),
        ".",
        file,
      ),
    );
    markFaults();
    if (!focus) return;
    root.querySelector(focus).focus();
    document.activeElement.select?.(); // so that typing replaces the proposed day
  }

  // An action offers to undo what it replaces, but knows nothing of what was typed while it ran.
  function offerTypedMeanwhile() {
    if (!form.sent || form.sent.visits === JSON.stringify(form.visits)) return;
    const held = { ...form.sent.tab, typed: form.visits };
    const undo = { ...form.undoing, arguments: { held, left: survpath.read().tab?.typed ?? null } };
    survpath.offerUndo({ message: "Values that were typed meanwhile have been replaced.", undo });
  }
  window.addEventListener("beforeaction", () => {
    if (!form?.root.isConnected) return;
    if (form.timer) save();
    form.sent = { tab: survpath.read().tab, visits: JSON.stringify(form.visits) };
  });

  function sync() {
    if (!form?.root.isConnected || form.saved === stored()) return;
    offerTypedMeanwhile();
    clearTimeout(form.timer);
    Object.assign(form, { sent: null, timer: null });
    form.saved = stored();
    form.visits = JSON.parse(form.saved);
    verdict = NO_VERDICT; // it was about another patient
    show(Infinity);
  }

  function mount(root, data) {
    if (form?.timer && form.root === root) save();
    form = { root, ...data };
    root.onpaste = (event) => {
      const text = event.clipboardData.getData("text");
      if (!/[\t\n]/.test(text.trim())) return;
      event.preventDefault();
      read(text);
    };
    sync();
  }

  window.addEventListener("addresschange", sync);
  survpath.elements.PatientForm = (props) => survpath.useDrawing(mount, props);
  survpath.elements.PatientVerdict = (props) =>
    survpath.useDrawing((_, data) => {
      verdict = data;
      markFaults();
    }, props);

  // The last message goes at the first key. If it went when the box is left, Save would move away from that click.
  document.addEventListener("input", (event) => {
    if (!survpath.feedback || !event.target.closest("#patient-typing")) return;
    survpath.feedback = null;
    survpath.show();
  });

  // A form's field would be lost at a reload or on another page, while the values stay.
  document.addEventListener("change", ({ target }) => {
    if (target.id === "patient-name") survpath.go({ tab: { typed_name: target.value } });
  });

  // Enter opens the patient with this very id. Of ids that only hold the text, it offers the first.
  document.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.target.id !== "patient-search") return;
    event.preventDefault(); // or the key would go on to press the button that gets the focus
    survpath.enterTyped();
    await survpath.settled();
    const first = document.querySelector("#patient-matches button");
    first?.focus();
    if (first?.textContent.toLowerCase() === event.target.value.trim().toLowerCase()) first.click();
  });
})();
