// Runs an action on the server and follows its answer; components/runtime/actions.py is the other half.
(() => {
  const { elements } = survpath;
  const { createElement: h } = React;
  const FAILED = "survpath did not answer, so that may not have been done.";
  const UNSENT = survpath.storageName("unsent");

  function say(message) {
    survpath.feedback = message;
    survpath.show();
  }
  survpath.fail = (message) => say({ slot: "failure", kind: "error", message });

  survpath.saveFile = async (reply) => {
    const link = document.createElement("a");
    link.download = decodeURIComponent(reply.headers.get("X-File-Name"));
    link.href = URL.createObjectURL(await reply.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };

  survpath.postAction = (request, options) =>
    fetch(survpath.url("/actions"), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      ...options,
    });

  async function send(request, state) {
    const failed = { feedback: { slot: request.slot, kind: "error", message: FAILED } };
    try {
      const reply = await survpath.postAction({ ...request, ...state });
      if (!reply.ok) return failed;
      if (!reply.headers.has("X-File-Name")) return await reply.json();
      await survpath.saveFile(reply);
      return {};
    } catch {
      return failed;
    }
  }

  // The first edit of an example copies it, and the copy takes its place.
  const origins = new Map();
  survpath.originOf = (study) => origins.get(study) ?? String(study);

  // An action is meant for the study on view, even if the address already names another.
  function meant() {
    const state = survpath.state();
    const shown = survpath.shown();
    const { study } = state.address;
    if (!shown || survpath.same(shown.study, study) || origins.get(study) === shown.study) return state;
    return { ...state, address: { ...shown, tab: survpath.keptFor(shown.study) } };
  }

  const waiting = new Set(); // actions not yet sent
  let travels = 0; // presses of Back and Forward
  window.addEventListener("popstate", () => travels++);

  function follow(changes, { state: { address }, since }) {
    const isFor = ({ study }) => survpath.same(study, address.study);
    if (!changes.fresh) {
      if (changes.study && !isFor(changes)) origins.set(changes.study, survpath.originOf(address.study));
      for (const { state } of waiting) {
        if (isFor(state.address)) state.address = survpath.changed(state.address, changes);
      }
    }
    // The changes must not undo Back, and mean nothing for a study that was opened since.
    const isWanted = since === travels && (changes.fresh || isFor(survpath.read()));
    const { feedback } = survpath;
    survpath.filesVersion++;
    survpath.go(isWanted ? changes : {});
    if (feedback?.kind === "error") say(feedback); // of an earlier action, which the user may not have read yet
  }

  // What can be undone, oldest first. An offer outlasts later clicks, and shows on the page and study that it is for.
  const MOST_OFFERS = 50;
  let offers = [];
  let offered = 0;
  const isHere = ({ path, study }) => path === survpath.path() && survpath.same(study, survpath.read().study);
  function withdraw(isGone) {
    offers = offers.filter((offer) => !isGone(offer));
    survpath.show();
  }
  survpath.offerUndo = ({ message, undo }, { path, study } = survpath.read()) => {
    offered++;
    offers = [...offers, { message, undo, path, study, id: offered }].slice(-MOST_OFFERS);
    survpath.show();
  };

  function UndoOffer() {
    const offer = survpath.useShown(() => offers.findLast(isHere));
    const [isBusy, setBusy] = React.useState(false);
    async function undo(event) {
      if (isBusy || event.detail > 1) return;
      setBusy(true);
      const answer = await survpath.act(offer.undo).finally(() => setBusy(false));
      if (answer.changes) withdraw(({ id }) => id === offer.id);
    }
    if (!offer) return null;
    return h(
      "div",
      { id: "undo-offer" },
      h("span", null, offer.message),
      h("button", { type: "button", className: "button", onClick: undo, "aria-busy": isBusy }, "Undo"),
      h("button", { type: "button", className: "link", onClick: () => withdraw(isHere), "aria-label": "Dismiss" }, "×"),
    );
  }

  async function run(request, asked) {
    waiting.delete(asked);
    const answer = await send(request, asked.state);
    if (answer.changes) follow(answer.changes, asked);
    if (answer.offer) survpath.offerUndo(answer.offer, { ...asked.state.address, ...answer.changes });
    const isHomeless = answer.feedback?.kind === "error" && !document.getElementById(answer.feedback.slot);
    if (answer.feedback) say(isHomeless ? { ...answer.feedback, slot: "failure" } : answer.feedback);
    return answer;
  }

  // Actions run in the order asked for, each on what those before it changed. Nothing waits for a file.
  let queue = Promise.resolve();
  survpath.act = (request) => {
    if (isLeaving) return Promise.resolve(sendOnParting(request));
    survpath.enterTyped();
    window.dispatchEvent(new Event("beforeaction"));
    say(null);
    const asked = { state: meant(), since: travels };
    waiting.add(asked);
    const done = queue.then(() => run(request, asked));
    if (!request.isFile) queue = done.catch(() => {});
    return survpath.waitFor(done);
  };
  survpath.acted = () => queue;

  // A box sends its text when it is left, and a reload or a closed tab leaves none. So the text is sent on parting, and
  // once more if the page comes back: only then can the tab follow an example to its copy, or show a refusal.
  let isLeaving = false;
  const here = () => location.pathname + location.search;
  function swapUnsent(next) {
    try {
      const held = JSON.parse(sessionStorage.getItem(UNSENT));
      sessionStorage.setItem(UNSENT, JSON.stringify(next));
      return held;
    } catch {
      return null; // storage is blocked
    }
  }
  function sendOnParting(request) {
    survpath.postAction({ ...request, ...meant(), isParting: true }, { keepalive: true }).catch(() => {});
    swapUnsent({ request, address: here() });
    return {};
  }
  window.addEventListener("pagehide", () => {
    isLeaving = true;
    document.activeElement?.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
  });
  window.addEventListener("pageshow", () => {
    isLeaving = false;
    const unsent = swapUnsent(null);
    if (unsent?.address === here()) survpath.act(unsent.request);
  });

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-act]");
    // By the second half of a double click, the same place may hold "Run again", or another study's "Delete".
    if (!button || button.ariaBusy || event.detail > 1) return;
    button.ariaBusy = true;
    try {
      await survpath.act(JSON.parse(button.dataset.act));
      await survpath.settled();
    } finally {
      button.ariaBusy = null;
    }
  });

  elements.Feedback = ({ id }) => {
    const feedback = survpath.useShown(() => (survpath.feedback?.slot === id ? survpath.feedback : null));
    const role = feedback?.kind === "error" ? "alert" : "status";
    const notice = feedback && h("p", { className: `notice ${feedback.kind}`, role }, feedback.message);
    const place = h("div", { id, className: "feedback" }, notice);
    // Every page has the place for failures, whatever an action has removed from the view.
    return id === "failure" ? h(React.Fragment, null, place, h(UndoOffer)) : place;
  };

  // Runs an action as soon as it is shown, and never again for the same `once`.
  const actedOn = new Set();
  elements.ActOnce = ({ request, once }) => {
    React.useEffect(() => {
      if (actedOn.has(once)) return;
      actedOn.add(once);
      survpath.act(request);
    });
    return null;
  };

  elements.FileButton = ({ request, accept, most, children }) => {
    async function onChange(file) {
      if (file) survpath.act({ ...request, value: await file.slice(0, most + 1).text() });
      reset.current(); // or the same file could not be chosen twice
    }
    const reset = React.useRef();
    const button = ({ onClick }) => h("button", { type: "button", className: "button", onClick }, children);
    return h(survpath.mantine("FileButton"), { onChange, accept, resetRef: reset }, button);
  };
})();
