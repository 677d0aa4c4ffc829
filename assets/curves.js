// Draws the curves of survpath/report/charts/curve_scene.py. Plotly takes longer than a click may take in all.
(() => {
  const { elements } = survpath;
  const { createElement: h, useState } = React;
  const SIDE = 1000; // of the square that is stretched over the plot
  const KEY_STEPS = 24;
  const percent = (share) => `${(100 * share).toFixed(2)}%`;
  const swatch = (colour) => h("span", { className: "swatch", style: { background: colour } });

  // How far across the plot a time lies, from 0 to 1.
  const across = ({ span: [first, last] }, time) => (time - first) / (last - first);

  // Such as "79% (77–81%)".
  function valueAt(time, { x, y, band }, { shares, hasIntervals }) {
    const at = x.findLastIndex((each) => each <= time);
    if (at < 0 || time > x.at(-1)) return "no estimate";
    const figure = (value) => (shares ? Math.round(100 * value) : Number(value.toPrecision(3)));
    const unit = shares ? "%" : "";
    const estimate = `${figure(y[at])}${unit}`;
    if (!hasIntervals || !band) return estimate;
    const [lower, upper] = band.map((edge) => edge[at]);
    return lower < upper ? `${estimate} (${figure(lower)}–${figure(upper)}${unit})` : estimate;
  }

  function readout(chart, time) {
    const place = across(chart, time);
    const heading = h("b", null, `${time.toFixed(chart.unit === "days" ? 0 : 1)} ${chart.unit}`);
    const lines = chart.series.map((curve) =>
      h("div", null, swatch(curve.colour), `${curve.name}: `, h("b", null, valueAt(time, curve, chart))),
    );
    return [
      h("i", { style: { left: percent(place) } }),
      h("div", { className: place > 0.5 ? "readout left" : "readout" }, heading, ...lines),
    ];
  }

  // Reads out the curves at the time that the pointer or the arrow keys choose.
  function Pointer({ chart }) {
    const [time, setTime] = useState(null);
    const snapped = (to) => (chart.grid ? Math.round(to / chart.grid) * chart.grid : to); // no value lies between
    const move = (to) => setTime(Math.min(chart.last, Math.max(0, snapped(to))));
    const hide = () => setTime(null);
    function onPointerMove({ clientX, currentTarget }) {
      const { left, width } = currentTarget.getBoundingClientRect();
      const [first, last] = chart.span;
      move(first + ((clientX - left) / width) * (last - first));
    }
    function onKeyDown(event) {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      move((time ?? 0) + step * (chart.grid ?? chart.last / KEY_STEPS));
    }
    const props = {
      className: "curve-pointer",
      tabIndex: 0,
      role: "group",
      "aria-label": "Curves. The left and right arrow keys read out their values.",
      "aria-live": "polite",
      onPointerMove,
      onPointerLeave: hide,
      onBlur: hide,
      onKeyDown,
    };
    return h("div", props, ...(time === null ? [] : readout(chart, time)));
  }

  function picture(chart) {
    const toX = (time) => Math.round(10 * SIDE * across(chart, time)) / 10;
    const toY = (value) => Math.round(SIDE * (1 - value / chart.top));
    const markHeight = (5 * SIDE) / chart.height;

    // The commands of an SVG path through the points, from left to right and from right to left.
    function forth(xs, ys) {
      const commands = xs.map((x, i) => {
        if (i === 0) return `M${toX(x)},${toY(ys[i])}`;
        return chart.stepped ? `H${toX(x)}V${toY(ys[i])}` : `L${toX(x)},${toY(ys[i])}`;
      });
      return commands.join("");
    }
    function back(xs, ys) {
      const commands = xs.map((x, i) => (chart.stepped ? `V${toY(ys[i])}H${toX(x)}` : `L${toX(x)},${toY(ys[i])}`));
      return commands.reverse().join("");
    }

    function band({ colour, x, band: [lower, upper] }) {
      const d = forth(x, upper) + back(x, lower);
      return h("path", { className: "band", fill: colour, opacity: chart.bandOpacity, d });
    }
    function censorings({ colour, marks: [xs, ys] }) {
      const d = xs.map((x, i) => `M${toX(x)},${toY(ys[i]) - markHeight / 2}v${markHeight}`).join("");
      return h("path", { className: "marks", stroke: colour, d });
    }
    return h(
      "svg",
      { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", "aria-hidden": true },
      h("path", { className: "grid", d: chart.values.map(([value]) => `M0,${toY(value)}H${SIDE}`).join("") }),
      chart.horizon && h("path", { className: "horizon", d: `M${toX(chart.horizon)},0V${SIDE}` }),
      ...chart.series.filter((curve) => curve.band).map(band),
      ...chart.series.map(({ colour, x, y }) => h("path", { className: "curve", stroke: colour, d: forth(x, y) })),
      ...chart.series.map(censorings),
    );
  }

  function plot(chart) {
    const title = h("span", { className: "value-title", title: chart.definition || null }, chart.valueLabel);
    const ticks = chart.values.map(([value, words]) =>
      h("span", { className: "value-tick", style: { bottom: percent(value / chart.top) } }, words),
    );
    const props = { className: "curve-plot", style: { height: chart.height } };
    return h("div", props, title, ...ticks, picture(chart), h(Pointer, { chart }));
  }

  // A cell is as wide as the gap between ticks, so that long counts wrap and do not overlap.
  function underTicks(chart, cells, role) {
    const [first, second = first + chart.last] = chart.times.map(([time]) => time);
    const width = across(chart, second) - across(chart, first);
    const indent = percent(across(chart, first) - width / 2);
    return cells.map((words, i) =>
      h("span", { role, style: { width: percent(width), marginLeft: i === 0 ? indent : 0 } }, words),
    );
  }

  function atRisk(chart) {
    const counted = chart.series.filter((curve) => curve.cells);
    if (counted.length === 0) return [];
    const headers = ["Group", ...chart.times.map(([, words]) => `${words} ${chart.unit}`)];
    const heading = h(
      "div",
      { role: "row", className: "visually-hidden" },
      ...headers.map((words) => h("span", { role: "columnheader" }, words)),
    );
    function row({ name, short, colour, cells }) {
      const label = short || h("span", { className: "visually-hidden" }, name);
      const header = h("b", { role: "rowheader" }, swatch(colour), label);
      return h("div", { role: "row" }, header, ...underTicks(chart, cells, "cell"));
    }
    const props = { className: "at-risk", role: "table", "aria-label": chart.countsLabel };
    return [h("b", null, chart.countsLabel), h("div", props, heading, ...counted.map(row))];
  }

  elements.Curves = (chart) => {
    const times = chart.times.map(([, words]) => words);
    return h(
      "div",
      { id: chart.id, className: "curves" },
      plot(chart),
      h("div", { className: "time-ticks" }, ...underTicks(chart, times)),
      h("div", { className: "time-title" }, chart.timeLabel),
      ...atRisk(chart),
    );
  };
})();
