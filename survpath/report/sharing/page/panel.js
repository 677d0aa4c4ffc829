// Lays out what panels.py says of one node, or of several side by side.
(() => {
  const { createElement: h } = React;
  const { words, fewest } = survpath.data;

  const swatch = (colour) => h("span", { className: "swatch", style: { background: colour } });
  const notice = (text, kind = "") => h("p", { className: `notice ${kind}` }, text);
  const hint = (text) => text && h("p", { className: "hint" }, text);
  const twoLines = (first, second) => [first, second && h("small", null, second)];
  const listing = (items) => (items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items[0]);
  const tile = (label, [figure, detail]) =>
    h("div", { className: "tile" }, h("span", null, label), h("strong", null, figure), h("span", null, detail));

  // The first cell of a row names it.
  function table(headers, rows, className = "") {
    const head = h("tr", null, ...headers.map((header) => h("th", { scope: "col" }, header)));
    const row = ([first, ...rest]) =>
      h("tr", null, h("th", { scope: "row" }, first), ...rest.map((cell) => h("td", null, cell)));
    return h("table", { className: `table ${className}` }, h("thead", null, head), h("tbody", null, rows.map(row)));
  }

  function nodeLink(id, label) {
    function onClick() {
      survpath.go({ node: id });
      document.getElementById("node-title").focus({ preventScroll: true }); // this link is gone
    }
    return h("button", { className: "link", type: "button", onClick }, label);
  }

  function section({ heading, summary, headers, rows, hasBar }) {
    const part = ({ n, colour }) => h("span", { style: { flexGrow: String(n), background: colour } });
    const cells = ({ label, detail, colour, node, cells }) => [
      [colour && swatch(colour), ...twoLines(node ? nodeLink(node, label) : label, detail)],
      ...cells.map((cell) => [cell].flat().map((line, index) => (index ? h("small", null, line) : line))),
    ];
    return [
      h("h3", null, heading),
      summary && h("p", null, summary),
      hasBar && h("div", { className: "shares" }, rows.map(part)),
      rows.length > 0 && table(headers, rows.map(cells)),
    ];
  }

  // As tree.js colours the rings: a slice's tiers as their cards, and any other nodes by their order.
  function coloursOf(view, ids) {
    const { families, colours, rejoins } = view.scenes.tree;
    const areTiers =
      rejoins && survpath.same(ids, familyOf(view, ids[0])) && families[ids[0]] !== view.scenes.tree.ids.root;
    return ids.map((id, index) => (areTiers ? view.nodes[id].colour : colours[index % colours.length]));
  }

  function familyOf(view, id) {
    const { families } = view.scenes.tree;
    return Object.keys(view.nodes).filter((other) => families[other] === families[id]);
  }

  function curves(view, ids) {
    const colours = coloursOf(view, ids);
    const nodes = ids.map((id, index) => ({ ...view.nodes[id], colour: colours[index] }));
    const drawn = nodes.filter((node) => node.curve);
    const lacking = nodes.filter((node) => !node.curve).map((node) => node.name);
    const remark =
      lacking.length > 0 &&
      notice(`No curve for ${listing(lacking)}: under ${fewest} patients were still at risk after ${words.step}.`);
    if (drawn.length === 0) return [remark];
    const frame = view.frames[Math.max(...drawn.map(({ curve }) => curve.y.length - 1))];
    const series = drawn.map(({ name, colour, curve: { y, band, atRisk } }) => ({
      name,
      short: name,
      colour,
      x: y.map((_, step) => step * frame.grid),
      y,
      band,
      marks: [[], []],
      cells: frame.tickSteps.map((step) => atRisk[step]?.toLocaleString("en") ?? "–"),
    }));
    const origins = new Set(drawn.map((node) => node.origin));
    const timeLabel = `${frame.timeLabel} ${origins.size > 1 ? "each node's own visit" : drawn[0].origin}`;
    const bandOpacity = Math.min(frame.bandOpacity, 0.5 / series.length);
    return [
      h("h3", null, "Kaplan-Meier estimates"),
      h("ul", { className: "legend" }, ...drawn.map(({ colour, title }) => h("li", null, swatch(colour), title))),
      survpath.elements.Curves({ ...frame, id: "node-curves", series, timeLabel, bandOpacity }),
      hint(`Read every ${words.step}, with 95% intervals, while at least ${fewest} patients are at risk.`),
      remark,
    ];
  }

  const title = (text) => h("h2", { id: "node-title", tabIndex: -1 }, text);

  function oneNode(view, id) {
    const node = view.nodes[id];
    const tiles = [tile("Patients", [node.patients, node.events])];
    if (node.survival) tiles.push(tile(words.survival, node.survival), tile(words.median, node.median));
    return [
      h("p", { className: "eyebrow" }, node.place),
      title(node.rule),
      h("p", null, node.sentence),
      ...node.edits.map(hint),
      h("div", { className: "tiles" }, tiles),
      !node.survival && notice(`Under ${fewest} patients are too few for estimates. ${node.outlook}`),
      node.isThin && hint(`Under ${fewest} of them were still at risk at ${words.horizon}.`),
      hint(view.tiers[node.tier - 1]?.outlook),
      ...curves(view, familyOf(view, id)),
      ...node.sections.flatMap(section),
    ];
  }

  function severalNodes(view, ids) {
    const colours = coloursOf(view, ids);
    const rows = ids.map((id, index) => {
      const { title, patients, events, survival = ["too few"], median = ["too few"] } = view.nodes[id];
      const figures = [[patients, events], survival, median].map((lines) => twoLines(...lines));
      return [[swatch(colours[index]), title], ...figures];
    });
    const slices = new Set(ids.map((id) => view.nodes[id].slice));
    return [
      title(`${ids.length} nodes`),
      table(["Node", "Patients", words.survival, "Median"], rows),
      ...curves(view, ids),
      slices.size > 1 && notice("These nodes lie at different points in the illness, and may share patients."),
    ];
  }

  survpath.widgets = { swatch, notice, hint, twoLines, listing, table };
  survpath.nodePanel = (view, ids) => h("div", null, ids.length > 1 ? severalNodes(view, ids) : oneNode(view, ids[0]));
})();
