// Takes one patient's visits through the tables of lookups.py. It mirrors the library's cohort/slices.py, paths/start.py,
// paths/rules.py, paths/risk/card.py and paths/walk.py, and the patient counts as followed to the last visit.
(() => {
  const { NOT_DEFINED } = survpath;
  const { sameTime } = survpath.data;
  const ORDERINGS = { ">": (a, b) => a > b, ">=": (a, b) => a >= b, "<": (a, b) => a < b, "<=": (a, b) => a <= b };

  // A step for each window: the visit in it or, `carried`, the latest before it.
  function everyStep({ period, window: [before, after], gaps }, visits, most) {
    const steps = [];
    let unused = 0;
    for (let due = 0; due < most; due++) {
      const [opens, closes] = [(due - before) * period, (due + after) * period];
      while (unused < visits.length && visits[unused].day < opens - sameTime) unused++;
      const isSeen = unused < visits.length && visits[unused].day <= closes + sameTime;
      if (isSeen) unused++;
      else if (gaps === "stop" || visits.at(-1).day < closes - sameTime) break;
      steps.push({ due, number: due + 1, row: unused - 1, carried: !isSeen });
    }
    return steps;
  }

  // The latest of `known` up to a row. No value passes a visit at which the variable's formula has no answer.
  function latest(visits, variable, row, known) {
    for (let earlier = row; earlier >= 0; earlier--) {
      const value = visits[earlier].values.get(variable);
      const found = known(value);
      if (found !== null) return { found, row: earlier };
      if (value === NOT_DEFINED) break;
    }
    return null;
  }
  const recorded = (value) => (value === NOT_DEFINED ? null : value);

  function meets({ column, role, operator, targets }, visits, { number, row, carried }) {
    let value = number;
    if (role === "variable") value = latest(visits, column, row, recorded)?.found ?? null;
    else if (role !== "slice") value = carried ? null : visits[row].values.get(column);
    if (value === null) return false;
    return ORDERINGS[operator]?.(value, targets[0]) ?? targets.includes(value) === ["=", "in"].includes(operator);
  }

  // On a personalised map, slice 1 is the first that meets every condition. A `pass` is a window missed and not counted.
  function stepsOf(lookup, visits) {
    const { start, slices, gaps } = lookup;
    const steps = everyStep(lookup, visits, start.length ? Number.POSITIVE_INFINITY : slices);
    for (const step of steps) step.isPass = step.carried && gaps === "rejoin";
    const first = steps.findIndex((step) => !step.isPass && start.every((each) => meets(each, visits, step)));
    return first < 0 ? [] : steps.slice(first, first + slices).map((step, index) => ({ ...step, number: index + 1 }));
  }

  // Null for a gap, and for a level that the map has not seen.
  function lineOf({ cuts, sets, alone, undefinedLine }, value) {
    if (value === NOT_DEFINED) return undefinedLine;
    if (value === null) return null;
    const line = cuts ? cuts.filter((cut) => value > cut).length : sets.findIndex((set) => set.includes(value));
    if (line < 0) return null;
    return alone ? 0 : line;
  }

  // The line of a rule or a card's item at a visit, and its `source`: recorded, earlier, typical or unknown.
  function lookUp(table, visits, row) {
    const { variable } = table;
    if (table.laterGap) {
      const isGap = visits[row].values.get(variable) === null && latest(visits, variable, row, recorded) !== null;
      return { variable, line: Number(isGap), source: isGap ? "unmeasured" : "none" };
    }
    const known = latest(visits, variable, row, (value) => lineOf(table, value));
    if (known?.row === row) return { variable, line: known.found, source: "recorded" };
    if (known && table.carries) return { variable, line: known.found, source: "earlier" };
    return { variable, line: table.gapLine, source: table.fills ? "typical" : "unknown" };
  }

  // `at` is the node that a step reaches, or null once the path has ended. `node` is the last at which they were counted.
  function alongPaths({ root, ways, rules }, visits, steps) {
    let [at, node] = [root, root];
    return steps.map((step) => {
      const onward = (at && ways[at]) || [];
      const rule = rules[onward[0]?.rule];
      const fork = rule && lookUp(rule, visits, step.row);
      at = onward.find((way) => !fork || way.branch === fork.line)?.node ?? null;
      if (at && !step.isPass) node = at;
      return { ...step, at, node, fork };
    });
  }

  const tierOf = ({ tierStarts }, points) => 1 + tierStarts.filter((start) => points >= start).length;

  function score(lookup, visits, row) {
    const lines = lookup.items.map((item) => {
      const found = lookUp(item, visits, item.previous ? Math.max(row - 1, 0) : row);
      return { ...found, item, points: item.points[found.line] };
    });
    const points = lines.reduce((sum, line) => sum + line.points, 0);
    return { lines, points, tier: tierOf(lookup, points) };
  }

  function throughTiers(lookup, visits, steps) {
    return steps.map((step) => {
      const { points, tier } = score(lookup, visits, step.row);
      return { ...step, points, tier, node: lookup.nearest[step.number][tier] };
    });
  }

  Object.assign(survpath, { score, tierOf });
  survpath.walk = (lookup, visits) =>
    (lookup.items ? throughTiers : alongPaths)(lookup, visits, stepsOf(lookup, visits));
})();
