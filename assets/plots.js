// A Plotly figure. dcc.Graph would draw a new one twice, the second time a tenth of a second later.
(() => {
  const { elements } = survpath;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: "reset", showTips: false };
  const RETRY = 1500; // milliseconds

  // Plotly is large and the map does not use it, so it comes when the pointer or the keyboard nears another page
  // or a tour.
  let loading = null;
  function load() {
    loading ??= new Promise((done) => {
      const script = document.createElement("script");
      script.src = survpath.dash.plotlyScript;
      script.onload = done;
      // If the server is away, a figure that is waiting asks again.
      script.onerror = () => {
        script.remove();
        setTimeout(() => {
          loading = null;
          done();
        }, RETRY);
      };
      document.head.append(script);
    });
    return loading;
  }
  for (const type of ["pointerover", "focusin"]) {
    document.addEventListener(type, (event) => {
      if (event.target.closest?.("nav, #tour, #tour-steps")) load();
    });
  }

  function Plot({ figure, picks, title, id }) {
    const holder = React.useRef();
    React.useLayoutEffect(() => {
      const root = holder.current;
      let width = 0;
      let isGone = false;
      function draw() {
        if (isGone || !root.clientWidth || root.clientWidth === width) return;
        if (!window.Plotly) {
          load().then(draw);
          return;
        }
        width = root.clientWidth;
        const { data, layout } = structuredClone(figure); // Plotly writes into what it is given
        Plotly.react(root, data, { ...layout, width }, CONFIG);
        // So that it can shrink to the paper's width; printing leaves no time to draw it again.
        for (const picture of root.querySelectorAll(".main-svg"))
          picture.setAttribute("viewBox", `0 0 ${width} ${layout.height}`);
        root.removeAllListeners("plotly_click");
        if (picks) root.on("plotly_click", ({ points }) => survpath.enter(picks, points[0].customdata));
      }
      const observer = new ResizeObserver(draw);
      observer.observe(root);
      draw();
      return () => {
        isGone = true;
        observer.disconnect();
      };
    }, [figure]);
    React.useEffect(() => {
      const root = holder.current;
      return () => window.Plotly?.purge(root);
    }, []);
    return React.createElement("div", {
      ref: holder,
      id,
      role: "img",
      "aria-label": title,
      style: { height: figure.layout.height, contain: "strict" },
    });
  }
  elements.Plot = React.memo(Plot, (before, now) => survpath.unchanged(before, now));
})();
