// Runs an action on the server and follows its answer; components/actions.py is the other half.
(() => {
  const survpath = (window.survpath ??= {});
  const elements = (survpath.elements ??= {});
  const FAILED = { slot: "failure", kind: "error", message: "survpath did not answer, so that may not have been done." };
  const say = (said) => ((survpath.said = said), survpath.show());

  function save(blob, name) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  async function send(request, state) {
    try {
      const headers = { "Content-Type": "application/json" };
      const reply = await fetch("/actions", { method: "POST", headers, body: JSON.stringify({ ...request, ...state }) });
      if (!reply.ok) return { said: FAILED };
      if (!reply.headers.has("X-File-Name")) return await reply.json();
      save(await reply.blob(), decodeURIComponent(reply.headers.get("X-File-Name")));
      return {};
    } catch {
      return { said: FAILED };
    }
  }

  async function run(request, state) {
    const answer = await send(request, state);
    if (answer.changes) {
      survpath.looked++;
      // Its changes mean nothing for a study that the user has opened since.
      survpath.go(survpath.same(survpath.read().study, state.address.study) ? answer.changes : {});
    }
    if (answer.said) say(answer.said);
    return answer;
  }

  // Edits are saved in the order in which they were made, and whatever follows waits for them.
  let edits = Promise.resolve();
  let copy = null; // the first edit of an example copies it; those behind it belong to the copy
  survpath.act = (request, { isEdit = false } = {}) => {
    survpath.enterTyped();
    say(null);
    const state = survpath.state();
    const copyBefore = copy;
    const done = edits.then(async () => {
      if (copy !== copyBefore && copy.of === state.address.study) state.address.study = copy.study;
      const answer = await run(request, state);
      if (isEdit && answer.changes?.study && !answer.changes.fresh) copy = { of: state.address.study, study: answer.changes.study };
      return answer;
    });
    if (isEdit) edits = done;
    return survpath.waitFor(done);
  };

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-act]");
    if (!button || button.ariaBusy) return;
    button.ariaBusy = true;
    await survpath.act(JSON.parse(button.dataset.act));
    await survpath.settled();
    button.ariaBusy = null;
  });

  elements.Said = ({ id }) => {
    const said = survpath.useShown(() => (survpath.said?.slot === id ? survpath.said : null));
    const notice = said && React.createElement("p", { className: `notice ${said.kind}`, role: said.kind === "error" ? "alert" : "status" }, said.message);
    return React.createElement("div", { id, className: "said" }, notice);
  };

  elements.FileButton = ({ request, accept, most, children }) => {
    async function onChange(file) {
      if (file) survpath.act({ ...request, value: await file.slice(0, most + 1).text() });
      reset.current(); // or the same file could not be chosen twice
    }
    const reset = React.useRef();
    const button = ({ onClick }) => React.createElement("button", { type: "button", className: "button", onClick }, children);
    return React.createElement(MantineCore.FileButton, { onChange, accept, resetRef: reset }, button);
  };
})();
