// The tab's state: the address, what must stay out of it, and unsent forms.
// components/runtime/address.py is the other half.
(() => {
  const { same } = survpath;
  const TAB = survpath.storageName("tab");

  // A value is JSON where it parses as JSON, and plain text otherwise.
  function decode(text) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
  const encode = (value) => (typeof value === "string" && decode(value) === value ? value : JSON.stringify(value));

  // What must never be in an address, by study; see components/state/tab.py.
  let kept = stored(() => JSON.parse(sessionStorage.getItem(TAB))) ?? {};
  // With `movedTo`, the copy that was made of an example, all that is kept goes there.
  function keep(values, movedTo) {
    const { study, tab } = survpath.read();
    const { [study]: _left, ...others } = kept;
    kept = values ? { ...others, [movedTo ?? study]: { ...tab, ...values } } : {};
    stored(() => {
      sessionStorage.removeItem(TAB); // so that no older values stay if the new ones do not fit
      sessionStorage.setItem(TAB, JSON.stringify(kept));
    });
    if (!values) survpath.forms = {};
  }
  // Where storage is blocked or full, the values last until a reload.
  function stored(use) {
    try {
      return use();
    } catch {
      return null;
    }
  }
  survpath.stored = stored;
  survpath.keptFor = (study) => (typeof study === "string" && Object.hasOwn(kept, study) ? kept[study] : null);

  survpath.read = () => {
    const entries = [...new URLSearchParams(location.search)].map(([name, text]) => [name, decode(text)]);
    const address = Object.fromEntries(entries);
    return { ...address, path: survpath.path(), tab: survpath.keptFor(address.study) };
  };

  survpath.forms = {}; // by name; they last while the study stays, and most only while the page does
  survpath.feedback = null; // the last action's message
  const placeOf = ({ path, study }) => JSON.stringify([path, study]);
  survpath.place = () => placeOf(survpath.read());
  let last = survpath.read();

  // "statechange" updates the controls and messages at once; "addresschange" also asks the server for the view.
  survpath.show = () => window.dispatchEvent(new Event("statechange"));
  survpath.useShown = (read) => JSON.parse(React.useSyncExternalStore(subscribe, () => JSON.stringify(read() ?? null)));
  function subscribe(listener) {
    window.addEventListener("statechange", listener);
    return () => window.removeEventListener("statechange", listener);
  }

  function publish(forms = {}) {
    const before = last;
    last = survpath.read();
    const lasts = ([name]) =>
      placeOf(before) === placeOf(last) || (name.startsWith("lasting ") && same(before.study, last.study));
    survpath.forms = { ...Object.fromEntries(Object.entries(survpath.forms).filter(lasts)), ...forms };
    survpath.feedback = null;
    survpath.show();
    window.dispatchEvent(new Event("addresschange"));
    survpath.dash.announceNavigation();
  }

  const isNothing = (value) => value === null || same(value, []) || same(value, {});
  // What `go` would make of an address, without going there.
  survpath.changed = (address, { tab, forms: _forms, ...changes }) => {
    const next = { ...address, ...changes };
    for (const [name, value] of Object.entries(changes)) {
      if (isNothing(value)) delete next[name];
    }
    if (tab !== undefined) next.tab = tab && { ...address.tab, ...tab };
    return next;
  };

  // null removes a parameter; "path" is the page; "fresh" drops every parameter that is not given.
  function addressWith({ path = survpath.path(), fresh = false, tab: _tab, forms: _forms, ...changes }) {
    const params = new URLSearchParams(fresh ? "" : location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (isNothing(value)) params.delete(name);
      else params.set(name, encode(value));
    }
    return `${survpath.url(path)}?${params}`;
  }

  // What is typed waits for a pause, or for the user's next act, which it must neither miss nor undo.
  const TYPING_PAUSE = 250; // milliseconds
  let typed = null;
  function takeTyped() {
    const taken = typed;
    clearTimeout(typed?.timer);
    typed = null;
    return taken;
  }
  survpath.enterTyped = () => takeTyped()?.enter();
  survpath.type = (box, enter, pause = TYPING_PAUSE) => {
    if (typed?.box === box) takeTyped();
    else survpath.enterTyped();
    typed = { box, enter, timer: setTimeout(survpath.enterTyped, pause) };
  };

  // The server reads a typed number, so a click that comes before its answer is held back until then.
  const readings = new Set();
  survpath.beforeNextClick = (work) => {
    const reading = work.finally(() => readings.delete(reading));
    readings.add(reading);
    return reading;
  };
  survpath.numbersRead = async () => {
    while (readings.size) await Promise.allSettled(readings);
  };
  function holdClick(event) {
    const isInsideBox = event.target.closest?.(".number-box")?.querySelector("[data-number]:focus");
    if (isInsideBox) return; // typing goes on
    survpath.enterTyped();
    if (!readings.size) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    survpath.numbersRead().then(() => event.target.dispatchEvent(new MouseEvent("click", event)));
  }
  window.addEventListener("click", holdClick, true);

  // All that one run of typing enters is one step of Back.
  let latestRun = null;
  survpath.isLatestStep = (run) => run === latestRun;
  function record(address, run) {
    const isPresenting = "present" in survpath.read(); // so that Back never leads into it again
    if (isPresenting || (run && run === latestRun)) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
    latestRun = run;
  }
  // Tells the boxes that something other than typing has set these parameters; with no names, all.
  const overrule = (names) => window.dispatchEvent(new CustomEvent("paramsset", { detail: names }));

  survpath.go = ({ reload = false, ...changes }, run = null) => {
    if (!run) survpath.enterTyped();
    const next = addressWith(changes);
    if ("tab" in changes) keep(changes.tab, changes.fresh ? null : changes.study);
    if (reload) return location.assign(next);
    if (next !== addressWith({})) record(next, run);
    if (!run) overrule(changes.fresh ? null : Object.keys(changes));
    publish(changes.forms);
  };

  // Naming the study at once keeps a bookmark's meaning when the default study changes.
  survpath.start = (opening) => {
    const given = survpath.read();
    if (!("study" in given)) history.replaceState(null, "", addressWith({ ...opening, ...given }));
    publish();
  };

  function arrive() {
    takeTyped();
    latestRun = null;
    overrule(null);
    publish();
  }
  window.addEventListener("popstate", arrive);

  // One of Dash's links has set the address. Like ours, it keeps the settings, unless it names another study.
  survpath.followLink = () => {
    const given = survpath.read();
    if (same(given, last)) return;
    if (!("study" in given) || same(given.study, last.study)) {
      const params = new URLSearchParams(location.search);
      const { path: _path, tab: _tab, view: _view, ...settings } = last;
      for (const [name, value] of Object.entries(settings)) {
        if (!params.has(name)) params.set(name, encode(value));
      }
      history.replaceState(null, "", `?${params}${location.hash}`);
    }
    arrive();
  };

  // A button holds the whole of a parameter as its view had it. If that has changed since, only its own edit is made.
  function amended({ param, entry, without, adding, empty = null }, changes) {
    const now = survpath.read()[param];
    if (same(now, survpath.shown()?.[param])) return changes;
    if (entry !== undefined) {
      const entries = Object.entries({ ...now, [entry]: changes[param][entry] }).filter(
        ([, value]) => value !== undefined,
      );
      return { ...changes, [param]: Object.fromEntries(entries) };
    }
    if (now === undefined) return changes;
    const items = (Array.isArray(now) ? now : []).filter((item) => !same(item, without ?? adding)).concat(adding ?? []);
    return { ...changes, [param]: items.length ? items : empty };
  }

  document.addEventListener("click", (event) => {
    const source = event.target.closest("[data-go]");
    if (!source || source.disabled) return;
    const changes = JSON.parse(source.dataset.go);
    if (source.href && (event.ctrlKey || event.metaKey || event.shiftKey)) {
      source.href = addressWith(changes); // the browser opens it in another tab
      return;
    }
    event.preventDefault();
    survpath.go(source.dataset.amends ? amended(JSON.parse(source.dataset.amends), changes) : changes);
  });
})();
