// The Dash component that holds the whole view, and asks for a new one when the address changes.
// components/runtime/drawing.py is the other half.
(() => {
  const { elements, dash, islands } = survpath;
  const { createElement: h, Fragment, useEffect, useLayoutEffect, useMemo, useRef } = React;
  const RETRY = 1500; // milliseconds

  let parts = new Map(); // those on view, by key. React skips an element that it has seen before
  let lasting = []; // the latest `lasting_part`, which stays among them on other pages
  let offered = parts; // those that the server was told it need not send
  let wiredIds = new Set(); // those that a callback names
  let askedSerial = 0;
  let shownSerial = 0;
  let askedAddress = null;
  let shownAddress = null;
  let ask = () => {};
  const awaited = [];

  // From Dash's JSON to React's elements. Text is only ever a child, so React escapes it.
  function build(item) {
    if (item === null || typeof item !== "object") return item;
    if (Array.isArray(item)) return h(Fragment, null, ...item.map(build));
    if ("part" in item) return buildPart(item);
    const { children = [], ...props } = item.props;
    const type = ownType(item);
    if (!type) return islands.island(item, (inner) => (isPart(inner) ? buildPart(inner) : undefined));
    return h(type, { key: props.id ?? undefined, ...props }, ...[children].flat().map(build));
  }
  survpath.build = build;

  // What can be drawn without Dash.
  function ownType({ namespace, type, props: { id } }) {
    if (namespace === "survpath_elements") return elements[type];
    const isWired = wiredIds.has(id) || (id && typeof id === "object");
    if (namespace !== "dash_html_components" || isWired) return null;
    return type.replace(/El$/, "").toLowerCase(); // html.MapEl is <map>
  }

  const isPart = (item) => typeof item?.part === "string" && ("view" in item || offered.has(item.part));
  function buildPart(item) {
    const element = "view" in item ? build(item.view) : offered.get(item.part);
    parts.set(item.part, element);
    if (item.part.startsWith("lasting ")) lasting = [[item.part, element]];
    return element;
  }

  const isAnswered = () => askedSerial === shownSerial;
  const answered = () => new Promise((resolve) => (isAnswered() ? resolve() : awaited.push(resolve)));

  survpath.filesVersion = 0; // it rises whenever the saved studies may have changed
  survpath.state = () => ({
    address: { ...survpath.read(), files_version: survpath.filesVersion },
    forms: survpath.forms,
  });
  survpath.shown = () => shownAddress; // it may lag behind the tab's
  survpath.settled = () => survpath.numbersRead().then(answered);
  survpath.redraw = ({ quietly = false } = {}) => {
    offered = isAnswered() ? new Map(parts) : new Map([...offered, ...parts]);
    const state = survpath.state();
    const before = [shownAddress, askedAddress].filter(Boolean);
    askedSerial++;
    ask({ ...state, query: location.search, serial: askedSerial, held: [...parts.keys()], before });
    askedAddress = { ...state.address, tab: null };
    if (!quietly) survpath.waitFor(answered());
  };
  window.addEventListener("addresschange", () => survpath.redraw());
  dash.onNavigated(survpath.followLink);

  function afterDrawing({ serial, address, title, restoreFocus }) {
    const hasMoved = shownAddress && shownAddress.path !== address.path;
    shownSerial = serial;
    shownAddress = address;
    document.title = title;
    restoreFocus();
    if (hasMoved && document.activeElement === document.body) {
      document.querySelector("main")?.focus({ preventScroll: true });
    }
    survpath.setLost(false);
    if (!isAnswered()) return;
    for (const resolve of awaited.splice(0)) resolve();
  }

  // Dash tells no component that a request failed; it only stops loading.
  function useRetry() {
    const isLoading = dash.useIsLoading();
    useEffect(() => {
      if (isLoading || isAnswered()) return;
      const timer = setTimeout(() => {
        survpath.setLost(true);
        survpath.redraw({ quietly: true });
      }, RETRY);
      return () => clearTimeout(timer);
    });
  }

  // A page's own callbacks and components. The view's callback has `useRetry`.
  function useFailureMessages(failure) {
    const [componentFault, callbackFault] = dash.useFaults();
    function tell(fault) {
      const words = fault?.error.message;
      if (words && !words.includes("view.drawn")) survpath.fail(`Part of this page failed. ${words}`);
    }
    useEffect(() => tell(componentFault), [componentFault]);
    useEffect(() => tell(callbackFault), [callbackFault]);
    useEffect(() => {
      if (failure) survpath.fail(failure.message);
    }, [failure]);
  }

  // It sets `asked` to the tab's state and shows what comes back in `drawn`; until then, `waiting`.
  // It sets `wanted` to the view's islands, which come back as `children`.
  // `opening` is the address of a first visit, `wired` lists the ids in callbacks, and `failure` is a callback's.
  function View({ opening, waiting, wired, drawn, failure, setProps, children }) {
    ask = (request) => setProps({ asked: request });
    const answer = useMemo(() => {
      if (!drawn) return null;
      const { view, ...about } = JSON.parse(drawn);
      wiredIds = new Set(wired);
      parts = new Map(lasting);
      return { ...about, view: build(view), restoreFocus: survpath.holdFocus() };
    }, [drawn]);

    useEffect(() => survpath.start(opening), []);
    useLayoutEffect(() => {
      if (answer) afterDrawing(answer);
    }, [answer]);
    useRetry();
    useFailureMessages(failure);

    if (!answer) return build(JSON.parse(waiting));
    const host = { answer, children, want: (wanted) => setProps({ wanted }) };
    return h(Guard, { serial: answer.serial }, h(islands.Host.Provider, { value: host }, answer.view));
  }

  // Without it, an element that throws takes the whole view down until the next reload.
  class Guard extends React.Component {
    state = {};
    static getDerivedStateFromError = () => ({ hasFailed: true });
    static getDerivedStateFromProps = ({ serial }, state) =>
      serial === state.serial ? null : { serial, hasFailed: false };
    render() {
      if (!this.state.hasFailed) return this.props.children;
      const heading = h("h1", null, "This page could not be drawn.");
      const wayOut = h("a", { href: survpath.url("/"), className: "button" }, "Start afresh");
      return h("div", { className: "shell" }, h("main", { className: "waiting" }, heading, wayOut));
    }
  }

  // Built afresh for another study, so that no control keeps its state; but typing goes on while an example is copied.
  elements.Page = ({ path, study, children }) =>
    h("div", { key: path + survpath.originOf(study), className: "page" }, children);

  elements.Again = ({ after, changes }) => {
    useLayoutEffect(() => {
      let isCurrent = true;
      const timer = setTimeout(async () => {
        await survpath.settled(); // a view that is on its way may replace this one
        if (!isCurrent) return;
        if (changes) survpath.go(changes);
        else survpath.redraw({ quietly: true });
      }, after);
      return () => {
        isCurrent = false;
        clearTimeout(timer);
      };
    });
    return null;
  };

  // For a costly element that is often sent again unchanged.
  survpath.unchanged = (before, now) => !before.children && !now.children && survpath.same(before, now);

  // An element whose inside a script draws.
  survpath.useDrawing = (draw, { data, ...props }) => {
    const root = useRef();
    useLayoutEffect(() => {
      draw(root.current, data);
    }, [data]);
    return h("div", { ...props, ref: root });
  };

  // Dash finds components by these names. So our elements work inside an island too, and as a callback's output.
  window.survpath_components.View = View;
  window.survpath_elements = {};
  for (const [name, type] of Object.entries(elements)) {
    window.survpath_elements[name] = (props) => h(type, dash.ownProps(props));
  }
})();
