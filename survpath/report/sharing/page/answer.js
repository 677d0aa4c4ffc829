// Words the place of a patient's latest visit on one map. Every figure is a node's or a tier's own.
(() => {
  const { createElement: h } = React;
  const { swatch, notice, twoLines, listing, table } = survpath.widgets;
  const { fields, words, fewest } = survpath.data;
  const labels = new Map(fields.map((field) => [field.name, field.label]));
  const SOURCES = {
    typical: "Not known, so taken as typical",
    unknown: "Not known, so counted with the patients who had no value",
    earlier: "Taken from an earlier visit",
    unmeasured: "Not measured at this visit, which itself scores",
  };
  const TOO_FEW = `Under ${fewest} patients are too few for an estimate.`;
  const BRIEF_SOURCES = { typical: "assumed", earlier: "from an earlier visit" };

  function assumptions(found) {
    return Object.entries(SOURCES).flatMap(([kind, lead]) => {
      const names = new Set(found.filter(({ source }) => source === kind).map(({ variable }) => labels.get(variable)));
      return names.size ? [`${lead}: ${listing([...names])}.`] : [];
    });
  }

  // The steps of the patient, and that of the latest visit. If it has none, `outside` says why.
  function walked(view, visits) {
    const { lookup } = view;
    const steps = survpath.walk(lookup, visits);
    const step = steps.find(({ row, carried }) => row === visits.length - 1 && !carried);
    if (step) return { steps, step };
    if (steps.length === 0)
      return { steps, outside: `This map starts at ${words.start}, and no visit meets that yet.` };
    const last = steps.at(-1);
    const [, after] = lookup.window;
    const closed = (last.due + after) * lookup.period;
    const { day } = visits.at(-1);
    let outside = "This visit is a second one in its window, or falls between two, so the map does not use it.";
    if (day > closed && last.number === lookup.slices) outside = "This visit is after the map's last slice.";
    else if (day > closed + lookup.period)
      outside = "A window passed with no visit, and this map follows nobody after that.";
    return { steps, outside };
  }

  const figureOf = (node) => ({
    figure: node.survival[0],
    detail: [node.survival[1], `${node.patients} patients`].filter(Boolean).join("\n"),
  });

  function whyEnded(view, steps) {
    const { node, fork } = steps.find(({ at }) => !at);
    const { name, sections } = view.nodes[node];
    if (fork) return `After node ${name} no patient of the cohort took this patient's branch, so the path ends.`;
    return `The path ended at node ${name}${sections.length ? "" : ", which has too few patients"}, before this visit.`;
  }

  function onPaths(view, visits) {
    const { steps, step, outside } = walked(view, visits);
    const reached = steps.filter(({ at }) => at);
    const forks = reached.flatMap(({ fork }) => fork ?? []);
    const rows = reached.map(({ number, at, isPass, fork }) => {
      const { title, colour, survival } = view.nodes[at];
      const remark = isPass ? "no visit; passed on the latest values" : BRIEF_SOURCES[fork?.source];
      const place = [view.headings[number], remark].filter(Boolean).join(" · ");
      return [[swatch(colour), ...twoLines(title, place)], isPass ? "–" : (survival?.[0] ?? "too few")];
    });
    const answer = {
      route: reached.map(({ at }) => at),
      node: steps.at(-1)?.node,
      doubts: assumptions(forks),
      warning: step?.at && forks.some(({ source }) => source === "typical") && "Some values assumed",
      working: rows.length > 0 && table(["Node", words.survival], rows),
    };
    if (!step?.at) return { ...answer, title: "No node at this visit", detail: outside ?? whyEnded(view, steps) };
    const node = view.nodes[step.at];
    const detail = node.survival ? `They were not followed for ${words.horizon}.` : `${TOO_FEW} ${node.outlook}`;
    return { ...answer, title: node.title, colour: node.colour, ...(node.hasFigure ? figureOf(node) : { detail }) };
  }

  // The tiers that the values which are not known could give.
  function tierWarning(lookup, lines) {
    if (!lines.some(({ source }) => source === "typical")) return null;
    const [low, high] = [Math.min, Math.max].map((extreme) => {
      const pointsOf = ({ item, source, points }) => (source === "typical" ? extreme(...item.points) : points);
      return survpath.tierOf(
        lookup,
        lines.reduce((sum, line) => sum + pointsOf(line), 0),
      );
    });
    return low === high ? "Some values assumed" : `Some values assumed; could be tier ${low} to ${high}`;
  }

  function inTiers(view, visits) {
    const { steps, step, outside } = walked(view, visits);
    const { lines, points, tier } = survpath.score(view.lookup, visits, visits.length - 1);
    const isOwn = ({ node, number, tier }) => view.nodes[node].slice === number && view.nodes[node].tier === tier;
    const rows = lines.map(({ item, line, source, points }) => [
      twoLines(item.finding, [item.lines[line], BRIEF_SOURCES[source]].filter(Boolean).join(" · ")),
      `+${points}`,
    ]);
    const answer = {
      title: `${points} ${points === 1 ? "point" : "points"} · tier ${tier} of ${view.tiers.length}`,
      route: steps.filter((each) => !each.isPass && isOwn(each)).map(({ node }) => node),
      node: step && isOwn(step) ? step.node : undefined,
      doubts: assumptions(lines.filter(({ item, source }) => !(item.previous && source === "earlier"))),
      warning: tierWarning(view.lookup, lines),
      working: table(["Finding", "Points"], [...rows, ["Total", String(points)]], "summed"),
    };
    if (steps.length === 0) return { ...answer, detail: outside };
    const node = view.nodes[answer.node];
    if (node?.hasFigure) return { ...answer, colour: node.colour, ...figureOf(node) };
    // As in the library, the tier over all slices stands in for a node that is small, short-lived or not there.
    const { colour, survival, visits: counted, outlook, hasFigure } = view.tiers[tier - 1];
    if (outside) answer.doubts.unshift(outside);
    if (!hasFigure) return { ...answer, detail: outlook ?? TOO_FEW };
    return { ...answer, colour, figure: survival, detail: `over all ${counted} visits in this tier` };
  }

  // Why there is no answer yet, if so.
  survpath.notReady = (visits) => {
    const faulty = visits.findIndex(({ problems }) => problems.size);
    if (faulty >= 0) {
      const names = [...visits[faulty].problems.keys()].map((name) => labels.get(name) ?? "the time");
      return notice(`Correct ${listing(names)} at visit ${faulty + 1} to see the answer.`, "error");
    }
    const isEmpty = visits.every(({ values }) => [...values.values()].every((value) => value === null));
    if (!isEmpty) return null;
    if (fields.length === 0) return notice("No finding told these patients apart, so there is nothing to enter.");
    return notice("Enter the findings of the first visit, then add any later ones. Leave empty what is not known.");
  };

  survpath.answerOn = (view, visits) => (view.kind === "risk" ? inTiers : onPaths)(view, visits);

  survpath.answerCard = ({ title, colour, figure, detail, warning }, name, props) =>
    h(
      "button",
      { type: "button", className: "outcome", style: { borderLeftColor: colour ?? "" }, ...props },
      h("span", { className: "eyebrow" }, name),
      h("b", null, title),
      figure && h("span", { className: "outcome-figure" }, h("strong", null, figure), " ", words.measure),
      h("span", { className: "hint lines" }, detail),
      warning && h("span", { className: "assumed" }, warning),
    );
})();
