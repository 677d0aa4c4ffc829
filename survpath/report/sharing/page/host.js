// Stands in for the dashboard, so that its drawing scripts run in a file: an address that is only held in memory, and
// the two functions of React that they use. Text only ever becomes a text node.
(() => {
  const SVG_TAGS = ["svg", "path"];
  const address = new URLSearchParams();
  let drawing = null; // the component that is being called

  function createElement(type, props, ...children) {
    if (typeof type === "function") return mount(type, props);
    const element = SVG_TAGS.includes(type)
      ? document.createElementNS("http://www.w3.org/2000/svg", type)
      : document.createElement(type);
    for (const [name, value] of Object.entries(props ?? {})) setProperty(element, name, value);
    element.append(...children.flat().filter((child) => child || child === 0));
    return element;
  }

  function setProperty(element, name, value) {
    if (value === null || value === undefined) return;
    if (name === "style") {
      for (const [key, each] of Object.entries(value))
        element.style[key] = typeof each === "number" ? `${each}px` : each;
    } else if (name.startsWith("on")) {
      element[name.toLowerCase()] = value;
    } else {
      element.setAttribute({ className: "class", tabIndex: "tabindex" }[name] ?? name, value);
    }
  }

  // A component has one state. Its element stays, and with it the focus, while its children and handlers are renewed.
  function mount(component, props) {
    const own = {};
    function draw() {
      drawing = own;
      return component(props);
    }
    const element = draw();
    own.set = (state) => {
      own.state = state;
      const fresh = draw();
      element.replaceChildren(...fresh.childNodes);
      element.onkeydown = fresh.onkeydown;
    };
    return element;
  }

  function useState(first) {
    const own = drawing;
    return ["state" in own ? own.state : first, (state) => own.set(state)];
  }

  window.React = { createElement, useState };
  window.survpath = {
    data: JSON.parse(document.getElementById("data").textContent),
    elements: {},
    same: (a, b) => JSON.stringify(a) === JSON.stringify(b),
    search: () => address.toString(),
    useDrawing: (draw, { root, data }) => draw(root, data),
    go(changes) {
      for (const [name, value] of Object.entries(changes)) {
        if (value === null) address.delete(name);
        else address.set(name, value);
      }
      window.dispatchEvent(new Event("addresschange"));
    },
  };
})();
