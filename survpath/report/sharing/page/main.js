// Ties the page together. The address says which map, layout and nodes are on view, and the side shows a node or the
// calculator.
(() => {
  const { createElement: h } = React;
  const { views, key, words } = survpath.data;
  const { swatch, notice } = survpath.widgets;
  const byId = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const param = (name) => new URLSearchParams(survpath.search()).get(name);
  const viewShown = () => views.find(({ kind }) => kind === param("kind")) ?? views[0];
  let drawn = null; // the scene
  let answers = new Map(); // by view

  const routeShown = () => (param("side") === "calculator" ? (answers.get(viewShown())?.route ?? []) : []);

  // A large tree opens folded, until a folded card is opened or a node beyond it is needed.
  function sceneShown() {
    const { tree, survival, folded } = viewShown().scenes;
    if (param("layout") === "survival") return survival;
    if (!folded || param("toggled")) return tree;
    const needed = [...selection(), ...routeShown()];
    return needed.every((id) => folded.cards.some((card) => card.id === id)) ? folded : tree;
  }

  function selection() {
    const named = (param("node") ?? "").split(",");
    const ids = Object.keys(viewShown().nodes).filter((id) => named.includes(id));
    return ids.length ? ids : [viewShown().scenes.tree.opening];
  }

  function drawKey(view) {
    const stops = key.stops.map(([share, colour]) => `${colour} ${100 * share}%`).join(", ");
    const ramp = h("span", { className: "ramp", style: { background: `linear-gradient(90deg, ${stops})` } });
    byId("key").replaceChildren(
      h("span", null, `${words.survival}: 0%`, ramp, "100%"),
      h("span", null, swatch(key.grey), "No estimate"),
      h("span", null, "Line width: patients"),
      ...view.marks.map(([sign, meaning]) => h("span", null, h("span", { className: "key-mark" }, sign), meaning)),
    );
  }

  function markRoute() {
    const route = routeShown();
    for (const { id, element } of drawn.cards) element.classList.toggle("found", route.includes(id));
    byId("tree").classList.toggle("searched", route.length > 0);
  }

  function draw() {
    const view = viewShown();
    const side = param("side") ?? "node";
    const chosen = { kind: view.kind, layout: param("layout") ?? "tree", side };
    for (const [name, value] of Object.entries(chosen)) {
      for (const button of all(`button[data-${name}]`))
        button.setAttribute("aria-pressed", button.dataset[name] === value);
    }
    for (const part of all("[data-of]")) part.hidden = part.dataset.of !== view.kind;
    byId("node-panel").hidden = side !== "node";
    byId("calculator").hidden = side !== "calculator";
    if (drawn !== sceneShown()) {
      drawn = sceneShown();
      drawKey(view);
      survpath.elements.Tree({ root: byId("tree"), data: drawn });
    }
    if (side === "node") byId("node-panel").replaceChildren(survpath.nodePanel(view, selection()));
    markRoute();
    byId("unfold").hidden = !view.scenes.folded || drawn === view.scenes.survival;
    byId("unfold").setAttribute("aria-pressed", drawn === view.scenes.tree);
  }

  // The patient's node is selected, so that the map and the node's panel follow what is typed.
  function showMap(view) {
    const kept = view === viewShown() ? param("node") : null;
    const own = answers.has(view) ? (answers.get(view).node ?? view.scenes.tree.ids.root) : null;
    survpath.go({ kind: view.kind, node: own ?? kept });
  }

  function answer(visits) {
    const waiting = survpath.notReady(visits);
    answers = new Map(waiting ? [] : views.map((view) => [view, survpath.answerOn(view, visits)]));
    const cards = [...answers].map(([view, found]) =>
      survpath.answerCard(found, view.name, { "data-kind": view.kind, onClick: () => showMap(view) }),
    );
    const working = [...answers].flatMap(([view, found]) => [
      h("h3", null, view.kind === "risk" ? "The points at this visit" : "The path so far"),
      ...found.doubts.map((doubt) => notice(doubt, "caution")),
      found.working,
    ]);
    byId("answers").replaceChildren(...(waiting ? [waiting] : cards));
    byId("working").replaceChildren(h("div", null, working));
    showMap(viewShown());
  }

  for (const button of all("button[data-kind]"))
    button.onclick = () => showMap(views.find(({ kind }) => kind === button.dataset.kind));
  for (const button of all("button[data-layout]"))
    button.onclick = () => survpath.go({ layout: button.dataset.layout });
  for (const button of all("button[data-side]")) button.onclick = () => survpath.go({ side: button.dataset.side });
  byId("tree").addEventListener("click", (event) => event.target.closest(".card") && survpath.go({ side: "node" }));
  byId("unfold").onclick = () => {
    const { folded } = viewShown().scenes;
    if (drawn === folded) return survpath.go({ toggled: folded.ids.root });
    const kept = selection().filter((id) => folded.cards.some((card) => card.id === id));
    survpath.go({ toggled: null, node: kept.join(",") || null, side: "node" });
  };
  // In a notebook the wheel must scroll past the map, so there it zooms only with Ctrl.
  if (window !== window.top)
    window.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
  // A link would lead a notebook's frame to the notebook's own address.
  byId("to-about").onclick = () => byId("about").focus();
  window.addEventListener("beforeprint", () => {
    for (const details of all("details")) details.open = true;
    document.body.classList.add("printing");
    document.querySelector('[data-zoom="fit"]').click();
  });
  window.addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    document.querySelector('[data-zoom="fit"]').click();
  });

  window.addEventListener("addresschange", draw);
  for (const part of all("[data-scripted]")) part.hidden = false;
  for (const details of all("details")) details.open = false;
  survpath.patientForm(byId("patient"), answer);
})();
