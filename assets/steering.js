// Steering a map: undo and redo, and the plot on which a cutoff is dragged. See pages/map_parts/editing.py and forks.py.
(() => {
  const { elements, same } = survpath;
  const { createElement: h, useEffect, useRef } = React;

  // Every change of a study's edits can be undone, whatever made it. A step holds the edits and the selection.
  const MOST_STEPS = 200;
  const MOST_STORED = 30; // the tab's storage also holds a clinic's list
  const STORED = survpath.storageName("edit-history");
  const histories = new Map(survpath.stored(() => JSON.parse(sessionStorage.getItem(STORED))));
  function historyNow() {
    const { study, edits = null, node = null } = survpath.read();
    const [key, now] = [survpath.originOf(study), { edits, node }];
    if (!histories.has(key)) histories.set(key, { now, undo: [], redo: [] });
    const own = histories.get(key);
    if (!same(edits, own.now.edits)) {
      own.undo = [...own.undo, own.now].slice(-MOST_STEPS);
      own.redo = [];
    }
    own.now = now;
    return own;
  }
  // So that the open study's history outlasts a reload.
  window.addEventListener("addresschange", () => {
    const { now, undo, redo } = historyNow();
    if (!undo.length && !redo.length) return;
    const own = { now, undo: undo.slice(-MOST_STORED), redo: redo.slice(-MOST_STORED) };
    survpath.stored(() => sessionStorage.setItem(STORED, JSON.stringify([[String(survpath.read().study), own]])));
  });

  // With nothing remembered, as in a new tab, Undo takes back the last edit.
  function stepTo(way) {
    const own = historyNow();
    const { edits, node } = own.now;
    if (way === "redo" || own.undo.length) return own[way].at(-1);
    return Array.isArray(edits) ? { edits: edits.length > 1 ? edits.slice(0, -1) : null, node } : undefined;
  }

  async function travel(way) {
    await survpath.acted(); // an edit on its way is the one to undo
    const [own, step] = [historyNow(), stepTo(way)];
    if (!step) return;
    own[way].pop();
    own[way === "undo" ? "redo" : "undo"].push(own.now);
    own.now = step;
    survpath.go(step);
  }

  function onShortcut(event) {
    const way = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
    const isTaken = event.target.matches("textarea, input:not([type=range], [readonly]), [role=dialog] *");
    if (!way || !(event.ctrlKey || event.metaKey) || isTaken) return;
    event.preventDefault();
    travel(way);
  }

  elements.EditHistory = () => {
    const can = survpath.useShown(() => ({ undo: Boolean(stepTo("undo")), redo: Boolean(stepTo("redo")) }));
    useEffect(() => {
      document.addEventListener("keydown", onShortcut);
      return () => document.removeEventListener("keydown", onShortcut);
    }, []);
    if (!can.undo && !can.redo) return null;
    const button = (way, label, title) =>
      h(
        "button",
        { type: "button", className: "button", title, "aria-disabled": !can[way], onClick: () => travel(way) },
        label,
      );
    return h(
      "div",
      { className: "segments" },
      button("undo", "Undo edit", "Ctrl+Z"),
      button("redo", "Redo", "Ctrl+Shift+Z"),
    );
  };

  // The cutoffs stand evenly, by rank, so that the plot and the slider under it share one axis.
  const PREVIEW_PAUSE = 60; // milliseconds
  elements.Separation = ({ tie, texts, figures, chi2, low, high, place, resting, label }) => {
    const slider = useRef();
    const tried = texts.indexOf(survpath.useShown(() => survpath.inForce(tie)));
    const at = tried < 0 ? place : tried;
    const last = texts.length - 1;
    const peak = Math.max(...chi2, 1);
    const point = (index) => [(100 * index) / last, 100 - (92 * chi2[index]) / peak];

    function choose(index) {
      if (index === tried) return;
      survpath.fill(tie, texts[index]);
      survpath.type(slider, () => survpath.go({}), PREVIEW_PAUSE);
    }
    function drag(event) {
      const plot = event.currentTarget;
      if (event.type === "pointerdown") plot.setPointerCapture(event.pointerId);
      if (!plot.hasPointerCapture(event.pointerId)) return;
      const { left, width } = plot.getBoundingClientRect();
      choose(Math.round(last * Math.min(1, Math.max(0, (event.clientX - left) / width))));
    }

    const line = chi2.map((_, index) => point(index)).join(" ");
    const counts = [low[at], high[at]].map((count) => count.toLocaleString("en"));
    // The map's own cutoff, or a typed one, may lie between two of the plot's.
    const words =
      tried < 0 ? resting : `At ${figures[at]}: ${counts[0]} low and ${counts[1]} high, χ² ${chi2[at].toFixed(1)}`;
    const picture = h(
      "svg",
      {
        viewBox: "0 0 100 100",
        preserveAspectRatio: "none",
        "aria-hidden": true,
        onPointerDown: drag,
        onPointerMove: drag,
        onPointerUp: () => slider.current.focus({ preventScroll: true }),
      },
      h("polygon", { points: `0,100 ${line} 100,100` }),
      h("polyline", { points: line }),
      h("path", { d: `M${point(at)[0]},0V100` }),
    );
    const range = h("input", {
      ref: slider,
      type: "range",
      max: last,
      value: at,
      "aria-label": label,
      "aria-valuetext": words,
      onChange: ({ target }) => choose(target.valueAsNumber),
    });
    const ends = h(
      "div",
      { className: "hint" },
      ...[figures[0], "Separation by cutoff", figures[last]].map((text) => h("span", null, text)),
    );
    return h("div", { className: "separation" }, h("p", null, words), picture, range, ends);
  };

  // Brings what holds it into view, once.
  elements.Reveal = () => {
    const mark = useRef();
    useEffect(() => {
      mark.current.parentElement.scrollIntoView({ block: "nearest" });
    }, []);
    return h("span", { ref: mark, hidden: true });
  };
})();
