// Keeps the address and the page in step; components/address.py is the other half.
(() => {
  const survpath = (window.survpath ??= {});
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const skip = () => window.dash_clientside.no_update;

  // A value is JSON where it parses as JSON, and plain text otherwise.
  function decode(text) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
  const encode = (value) => (typeof value === "string" && decode(value) === value ? value : JSON.stringify(value));

  // What must never be in an address, by study. The session store "tab" saves it; see components/tab.py.
  let kept = decode(sessionStorage.getItem("tab")) ?? {};
  function keep(values) {
    const { study, tab } = survpath.read();
    kept = values ? { ...kept, [study]: { ...tab, ...values } } : {};
    window.dash_clientside.set_props("tab", { data: kept });
    if (!values) window.dispatchEvent(new Event("tabcleared"));
  }

  survpath.read = () => {
    const entries = [...new URLSearchParams(location.search)].map(([name, text]) => [name, decode(text)]);
    const address = Object.fromEntries(entries);
    return { ...address, path: location.pathname, tab: Object.hasOwn(kept, address.study) ? kept[address.study] : null };
  };

  const watches = new Map(); // by store: its parameters, and what it last held
  const controls = { value: [], checked: [] }; // the ids of the bound controls, by property
  function isMounted(id) {
    try {
      return window.dash_component_api.getLayout(id) !== undefined;
    } catch {
      return false; // Dash throws for an id that it has forgotten
    }
  }
  const pick = (address, names) => Object.fromEntries(names.filter((name) => name in address).map((name) => [name, address[name]]));

  // Every callback makes Dash visit every component several times, so only what changed is told.
  // Style sheets show and hide by these, with no trip to the server.
  const markPage = ({ panel, model }) => Object.assign(document.documentElement.dataset, { panel, model });

  function publish() {
    const [address, { set_props }] = [survpath.read(), window.dash_clientside];
    set_props("address", { data: address });
    for (const [id, watch] of watches) {
      const now = pick(address, watch.names);
      if (!same(now, watch.held) && isMounted(id)) set_props(id, { data: (watch.held = now) });
    }
    for (const [prop, ids] of Object.entries(controls)) {
      for (const id of ids) {
        const wanted = address[id[prop]] ?? defaultOf(id);
        if (same(wanted, shown.get(id[prop])) || !isMounted(id)) continue;
        shown.set(id[prop], wanted);
        set_props(id, { [prop]: wanted });
      }
    }
    markPage(address);
    for (const { id } of document.querySelectorAll(":is(#failure, .form-problem):has(.notice)")) set_props(id, { children: null });
    window.dispatchEvent(new Event("addresschange"));
  }

  // null removes a parameter; "path" is the page; "fresh" drops every parameter that is not given.
  function addressWith({ path = location.pathname, fresh = false, tab: _neverInTheAddress, ...changes }) {
    const params = new URLSearchParams(fresh ? "" : location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === null || same(value, []) || same(value, {})) params.delete(name);
      else params.set(name, encode(value));
    }
    return `${path}?${params}`;
  }

  // What is typed in a data-typed box waits for a pause, or for the user's next act, which it must neither miss nor undo.
  const TYPING_PAUSE = 250; // milliseconds
  const typed = { changes: {}, timer: null };
  function takeTyped() {
    const { changes, timer } = typed;
    clearTimeout(timer);
    typed.changes = {};
    return changes;
  }
  function enterTyped() {
    const changes = takeTyped();
    if (Object.keys(changes).length) survpath.go(changes);
  }
  // undefined takes back what was waiting.
  survpath.type = (name, value) => {
    const { [name]: _replaced, ...others } = takeTyped();
    typed.changes = value === undefined ? others : { ...others, [name]: value };
    typed.timer = setTimeout(enterTyped, TYPING_PAUSE);
  };
  document.addEventListener("click", enterTyped, true);
  // A box that is left empty shows the value in force again.
  document.addEventListener("focusout", ({ target }) => {
    if (!target.matches("[data-typed]") || target.value !== "") return;
    enterTyped();
    publish();
  });

  survpath.go = ({ reload = false, ...changes }) => {
    enterTyped();
    const next = addressWith(changes);
    if ("tab" in changes) keep(changes.tab);
    if (reload) return location.assign(next);
    if (next !== addressWith({})) history.pushState(null, "", next);
    else if (!("tab" in changes)) return;
    publish();
  };

  window.addEventListener("popstate", () => {
    takeTyped();
    publish();
  });
  document.addEventListener("click", (event) => {
    const source = event.target.closest("[data-go]");
    if (!source || source.disabled) return;
    const changes = JSON.parse(source.dataset.go);
    if (source.href && (event.ctrlKey || event.metaKey || event.shiftKey)) {
      source.href = addressWith(changes); // the browser opens it in another tab
      return;
    }
    event.preventDefault();
    survpath.go(changes);
  });

  // data-request puts a request in a store; the click's time makes a repeated one a change.
  document.addEventListener("click", (event) => {
    const source = event.target.closest("[data-request]");
    if (!source) return;
    const [store, request] = JSON.parse(source.dataset.request);
    window.dash_clientside.set_props(store, { data: { ...request, click: event.timeStamp } });
  });

  const defaultOf = (id) =>
    JSON.parse(new TextDecoder().decode(Uint8Array.from(id.default.match(/../g), (pair) => parseInt(pair, 16))));
  const paramOf = (id) => id.value ?? id.checked;
  const shown = new Map(); // what each control last showed, to tell a user's edit from a control that just appeared

  (window.dash_clientside ??= {}).address = {
    // Naming the study at once keeps a bookmark's meaning when the default study changes.
    start(opening) {
      const given = survpath.read();
      if (!("study" in given)) history.replaceState(null, "", addressWith({ ...opening, ...given }));
      markPage(survpath.read());
      return [survpath.read(), true];
    },

    follow(changes) {
      if (changes) survpath.go(changes);
    },

    watch(_started, [id, names]) {
      watches.set(id, { names, held: pick(survpath.read(), names) });
      return watches.get(id).held;
    },

    bind(values) {
      const { inputs_list, triggered } = window.dash_clientside.callback_context;
      const ids = inputs_list[0].map((input) => input.id);
      if (ids.length) controls[inputs_list[0][0].property] = ids;
      const edited = triggered.length === 1 && triggered[0].prop_id.startsWith("{");
      if (edited) {
        const id = JSON.parse(triggered[0].prop_id.replace(/\.\w+$/, ""));
        const [name, value] = [paramOf(id), triggered[0].value];
        if (shown.has(name) && !same(shown.get(name), value)) {
          shown.set(name, value);
          const wanted = same(value, defaultOf(id)) ? null : value;
          // An emptied number box is a number being retyped.
          if (value === "" && typeof defaultOf(id) === "number") survpath.type(name, undefined);
          else if (document.activeElement.matches("[data-typed]")) survpath.type(name, wanted);
          else survpath.go({ [name]: wanted });
          return values.map(skip);
        }
      }
      const address = { ...survpath.read(), ...typed.changes };
      return ids.map((id, index) => {
        const wanted = address[paramOf(id)] ?? defaultOf(id);
        shown.set(paramOf(id), wanted);
        return same(wanted, values[index]) ? skip() : wanted;
      });
    },
  };
})();
