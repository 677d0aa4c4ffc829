// Draws the scene of survpath/report/charts/map_scene.py. Users' text is only ever set as textContent.
(() => {
  let tree = null; // the map on the page: its elements, scene and camera

  function make(tag, className, text) {
    return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
  }

  function makeSvg(tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  const idOf = (key) => (Object.hasOwn(tree.scene.ids, key) ? tree.scene.ids[key] : key); // an address may hold a short name
  const listed = (name) =>
    (new URLSearchParams(survpath.search()).get(name) ?? "")
      .split(",")
      .map(idOf)
      .filter((id) => Object.hasOwn(tree.scene.parents, id));
  const toggled = (ids, id) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  const selection = () =>
    (listed("node").length ? listed("node") : [tree.scene.opening]).slice(0, tree.scene.colours.length);
  const isFlow = () => tree.scene.rows.length > 0;
  const isWholeMapsTurn = () => tree.scene.presenting || tree.scene.fitted; // no node is open unless one is named
  const shownSelection = () => (isWholeMapsTurn() ? listed("node") : selection());
  survpath.isLongRule = (rule) => rule.length > 26; // for two lines of a narrow card

  function mount(root) {
    const [world, headings, axis, rows, remark] = ["world", "headings", "axis", "rows", "remark"].map((name) =>
      make("div", `tree-${name}`),
    );
    root.replaceChildren(axis, remark, world, rows, headings);
    // The scene of the last visit to the page tells whether its pan and zoom still apply.
    const own = { root, world, headings, axis, rows, remark, scene: tree?.scene };
    own.camera = survpath.treeCamera(own, applyView);
    tree = own;
    root.addEventListener("click", onClick);
    root.addEventListener("keydown", onKey);
    new ResizeObserver(() => {
      if (tree !== own || !root.clientWidth) return;
      if (own.camera.isMoved()) own.camera.shiftDown(0);
      else own.camera.open();
      revealSelection();
    }).observe(root);
    root.addEventListener("focusin", (event) => {
      if (event.target.matches(".card:focus-visible")) tree.camera.reveal(tree.cards.get(event.target.dataset.node));
    });
  }

  function draw(root, scene) {
    root.inert = !scene;
    if (!scene) return;
    const place = tree?.camera.place();
    if (tree?.root !== root) mount(root);
    const before = tree.scene;
    const hadFocus = root.contains(document.activeElement) && document.activeElement.dataset;
    const anchor = tree.anchor && tree.cards.get(tree.anchor).corner;
    Object.assign(tree, { scene, cards: new Map(scene.cards.map((card) => [card.id, card])) });

    // The camera measures the page and sets the scales, so the cards go in after it and are laid out only once.
    const drawn = [drawEdges(scene), ...scene.cards.flatMap(drawCard), ...scene.tallies.map(drawTally)];
    tree.world.replaceChildren();
    drawSurroundings(scene);
    const isSame = (name) => survpath.same(before?.[name], scene[name]);
    if (isSame("framing") && (anchor || isSame("size"))) tree.camera.returnTo(place);
    else tree.camera.open();
    tree.world.append(...drawn);
    lightSelection();

    if (anchor) tree.camera.shiftDown(anchor[1] - (tree.cards.get(tree.anchor)?.corner ?? anchor)[1]);
    else revealSelection();
    tree.chosen = selection().join();
    tree.anchor = null;
    if (hadFocus) tree.cards.get(hadFocus.node ?? hadFocus.toggle)?.element.focus({ preventScroll: true });
  }

  function drawSurroundings(scene) {
    const { root, world } = tree;
    world.style.setProperty("--box-width", `${scene.box[0]}px`);
    world.style.setProperty("--box-height", `${scene.box[1]}px`);
    world.style.setProperty("--link", scene.link);
    world.style.setProperty("--ribbon-opacity", scene.ribbonOpacity);
    tree.rows.replaceChildren(...scene.rows.map(drawRow));
    tree.headings.replaceChildren(...scene.columns.map(drawHeading));
    tree.axis.replaceChildren(...(scene.axis ? drawAxis(scene.axis) : []));
    tree.remark.textContent = scene.axis ? "" : scene.remark;
    root.classList.toggle("pills", Boolean(scene.axis));
    root.classList.toggle("flow", isFlow());
    root.classList.toggle("cards", !scene.axis && !isFlow());
    const isSearched = scene.cards.some(({ found }) => found);
    root.classList.toggle("searched", isSearched);
  }

  function drawEdges({ size, edges }) {
    const picture = makeSvg("svg", {
      viewBox: `0 0 ${size.join(" ")}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
    });
    picture.style.cssText = `--map-width: ${size[0]}px; --map-height: ${size[1]}px`;
    picture.append(...edges.map(drawEdge));
    return picture;
  }

  function drawEdge(edge) {
    const [x0, y0, x1, y1] = edge.ends;
    const middle = (x0 + x1) / 2;
    const d = `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}`;
    edge.line = makeSvg("path", { d });
    edge.line.style.setProperty("--thickness", `${edge.width}px`);
    edge.line.style.setProperty("--colour", edge.colour);
    edge.line.classList.toggle("fragile", tree.scene.forks[edge.source]?.[0] === "fragile");
    if (tree.scene.rejoins) edge.line.dataset.tip = edge.words;
    return edge.line;
  }

  function drawTally([left, top, height, count, words, died, fill, ink]) {
    const tally = make("div", died ? "tree-tally died" : "tree-tally", count);
    tally.style.cssText = `--x: ${left}px; --y: ${top}px; --tall: ${height}px; background: ${fill}; color: ${ink}`;
    tally.ariaLabel = words;
    tally.dataset.tip = words;
    tally.role = "img";
    return tally;
  }

  function drawRow([, title, detail]) {
    const row = make("div", "tree-row");
    row.append(make("strong", "", title), make("span", "", detail));
    return row;
  }

  function drawCard(card) {
    const position = `--x: ${card.corner[0]}px; --y: ${card.corner[1]}px;`;
    const element = make("button", "card");
    card.element = element;
    element.append(
      ...["rule", "outlook", "detail", "name", "brief", "size"].map((part) => make("span", `card-${part}`, card[part])),
    );
    element.style.cssText = `${position} --colour: ${card.colour}; --fill: ${card.fill}`;
    element.classList.toggle("unestimated", !card.estimated);
    element.classList.toggle("found", card.found);
    if (card.mark) element.dataset.mark = card.mark;
    element.classList.toggle("wordy", survpath.isLongRule(card.rule));
    Object.assign(element.dataset, { node: card.id, name: card.name.replace("*", "") || "All" });
    // A long column name gives way, so that the side of the fork still shows.
    const [, column, side] = card.rule.match(/^(.+? )([≤>=] .*)$/) ?? card.rule.match(/^(.{14,}?: )(.*)$/) ?? [];
    if (side) element.querySelector(".card-rule").replaceChildren(make("span", "", column), make("span", "", side));
    let words = `${card.name} ${card.rule}. ${card.outlook}. ${card.detail}.`.trim();
    if (tree.scene.forks[tree.scene.parents[card.id]]) {
      const [grade, badge, sentence] = tree.scene.forks[tree.scene.parents[card.id]];
      element.appendChild(make("span", `card-fork ${grade}`, badge)).dataset.tip = sentence;
      words += ` ${sentence}`;
    }
    if (tree.scene.axis || isFlow()) element.setAttribute("aria-description", words); // these cards show too little
    element.addEventListener("mouseover", () => {
      const cut =
        tree.scene.axis ||
        isFlow() ||
        tree.root.dataset.detail !== "full" ||
        [...element.children].some((line) => line.scrollWidth > line.clientWidth);
      if (cut) element.dataset.tip = words;
      else delete element.dataset.tip;
    });
    if (!card.descendants) return [element];
    const toggle = make("button", "card-toggle");
    Object.assign(toggle, { tabIndex: -1, ariaExpanded: !card.collapsed });
    toggle.ariaLabel = `${card.collapsed ? "Expand" : "Collapse"} ${card.name}`;
    toggle.title = `${toggle.ariaLabel}: ${card.descendants} more`;
    toggle.style.cssText = position;
    toggle.dataset.toggle = card.id;
    return [element, toggle];
  }

  function drawHeading([, , title, detail]) {
    const heading = make("div", "tree-heading");
    heading.append(make("strong", "", title), make("span", "", detail));
    return heading;
  }

  function drawAxis({ label, ticks }) {
    const lines = ticks.toReversed().map(([, words]) => make("div", "tree-gridline", words));
    return [...lines, make("div", "tree-axis-title", label)];
  }

  function applyView({ x, y, across, down, detail, left: margin }) {
    const { root, world, headings, axis, scene } = tree;
    world.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    world.style.setProperty("--across", across);
    world.style.setProperty("--down", down);
    root.dataset.detail = detail;
    root.classList.toggle("roomy", scene.box[0] * across >= 116);
    const room = Math.min(...scene.columns.map(([, width]) => width + (isFlow() ? 50 : 40))) * across;
    headings.style.setProperty("--room", `${room}px`);
    scene.columns.forEach(([left, width, title, , figure], index) => {
      const heading = headings.children[index];
      heading.style.cssText = `left: ${x + left * across}px; width: ${width * across}px`;
      heading.classList.toggle("narrow", room < 84);
      heading.firstChild.textContent = room < 56 ? figure : title;
    });
    if (detail === "row") raiseCards(down);
    scene.rows.forEach(([middle], index) => {
      tree.rows.children[index].style.top = `${y + middle * down}px`;
    });
    tree.rows.style.left = `${Math.max(0, x - margin)}px`;
    axis.querySelectorAll(".tree-gridline").forEach((line, index) => {
      const [share] = scene.axis.ticks.at(-1 - index); // the lines run from the top
      line.style.top = `${y + (scene.box[1] / 2 + scene.axis.height * (1 - share)) * down}px`;
    });
  }

  // The fullest column sets the height of the rows. Cards in a column with room to spare still give their finding.
  function raiseCards(down) {
    const { cards } = tree.scene;
    for (const number of new Set(cards.map(({ slice }) => slice))) {
      const column = cards.filter(({ slice }) => slice === number);
      const tops = column.map(({ corner }) => corner[1] * down).sort((a, b) => a - b);
      const hasRoom = tops.every((top, index) => index === 0 || top - tops[index - 1] >= 43);
      for (const { element } of column) element.classList.toggle("raised", hasRoom);
    }
  }

  function zoomBy(action) {
    if (action === "fit") tree.camera.fit();
    else if (action) tree.camera.zoom(action === "in" ? 1.25 : 0.8);
  }

  function revealSelection() {
    const newest = tree.scene.presenting ? tree.scene.cards.at(-1).id : null;
    tree.camera.reveal(tree.cards.get(shownSelection().at(-1) ?? newest));
  }

  function lightSelection() {
    const selected = shownSelection();
    const lit = new Set(selected);
    const { parents, merges, families, colours, edges, rejoins } = tree.scene;
    // In a tree, every way to a node is lit. Between tiers, its ways in and out are.
    for (const id of rejoins ? [] : lit) {
      for (const source of merges[id] ?? [parents[id]]) if (source) lit.add(source);
    }
    for (const { source, target, line } of edges)
      line.classList.toggle("lit", lit.has(target) || (rejoins && lit.has(source)));
    const tabStop = selected.findLast((id) => tree.cards.has(id)) ?? tree.scene.cards[0].id;
    // A ring has the colour of the node's curve: by the map's order, and among its siblings if it is alone.
    const drawn = Object.keys(parents).filter((id) =>
      selected.length > 1 ? selected.includes(id) : families[id] === families[selected[0]],
    );
    const family = Object.keys(parents).filter((id) => families[id] === families[selected[0]]);
    const areTiers = rejoins && survpath.same(drawn, family); // their curves have the cards' own colours
    for (const { id, element, colour } of tree.cards.values()) {
      element.classList.toggle("lit", lit.has(id));
      element.ariaPressed = selected.includes(id);
      element.tabIndex = id === tabStop ? 0 : -1;
      element.style.setProperty("--ring", areTiers ? colour : (colours[drawn.indexOf(id)] ?? ""));
    }
  }

  function toggleCollapsed(id) {
    if (!tree.cards.get(id).descendants) return;
    tree.anchor = id; // this card stays where it is while the others move
    // A selected node is always drawn, so one that would be folded away hands the selection to this card.
    const { parents } = tree.scene;
    const isUnder = (node) => Boolean(node) && (parents[node] === id || isUnder(parents[node]));
    const kept = selection().filter((node) => !isUnder(node));
    const changes = kept.length < selection().length ? { node: kept.join(",") || id } : {};
    if (!tree.scene.heldOpen.includes(id)) changes.toggled = toggled(listed("toggled"), id).join(",") || null;
    survpath.go(changes);
  }

  function onClick(event) {
    const { node, toggle } = event.target.closest("button")?.dataset ?? {};
    if (toggle) toggleCollapsed(toggle);
    if (!node) return;
    const ids = event.shiftKey || event.ctrlKey || event.metaKey ? toggled(selection(), node) : [node];
    if (ids.length) survpath.go({ node: ids.slice(-tree.scene.colours.length).join(",") });
  }

  function onKey(event) {
    const card = tree.cards.get(event.target.dataset.node);
    if (!card || tree.scene.presenting || event.ctrlKey || event.metaKey || event.altKey) return;
    const { cards, parents, rejoins } = tree.scene;
    const inSlice = (step) => cards.filter(({ slice }) => slice === card.slice + step);
    const column = inSlice(0).sort((a, b) => a.corner[1] - b.corner[1]);
    const apart = (other) => Math.abs(other.corner[1] - card.corner[1]);
    const beside = (step) => inSlice(step).sort((a, b) => apart(a) - apart(b))[0];
    const action = {
      ArrowLeft: () => (rejoins ? beside(-1) : tree.cards.get(parents[card.id]))?.element.focus(),
      ArrowRight: () => (rejoins ? beside(1) : cards.find(({ id }) => parents[id] === card.id))?.element.focus(),
      ArrowUp: () => column[column.indexOf(card) - 1]?.element.focus(),
      ArrowDown: () => column[column.indexOf(card) + 1]?.element.focus(),
      c: () => toggleCollapsed(card.id),
      "+": () => zoomBy("in"),
      "-": () => zoomBy("out"),
      0: () => zoomBy("fit"),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  window.addEventListener("addresschange", () => {
    if (!tree?.root.isConnected) return;
    lightSelection();
    if (selection().join() === tree.chosen) return;
    tree.chosen = selection().join();
    revealSelection();
    document.getElementById("node-panel").scrollTop = 0;
  });
  document.addEventListener("click", (event) => {
    if (tree?.root.isConnected) zoomBy(event.target.closest("[data-zoom]")?.dataset.zoom);
  });
  survpath.elements.Tree = (props) => survpath.useDrawing(draw, props);
})();
