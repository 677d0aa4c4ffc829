// Draws the elements that components/widgets.py `static` packs. Text is only ever added as text.
(() => {
  function build(item) {
    if (Array.isArray(item)) return item.flatMap(build);
    if (item === null || item === undefined) return [];
    if (typeof item !== "object") return [String(item)];
    const { children, style, className, ...attributes } = item.props;
    const element = Object.assign(document.createElement(item.type), className && { className });
    Object.assign(element.style, style);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== null && value !== false) element.setAttribute(name, value);
    }
    element.append(...build(children));
    return [element];
  }

  function fill(holder) {
    if (holder.drawn === holder.dataset.static) return;
    // A keyboard user keeps their place.
    const stops = () => [...holder.querySelectorAll("a, button, [tabindex]")];
    const place = stops().indexOf(document.activeElement);
    holder.replaceChildren(...build(JSON.parse((holder.drawn = holder.dataset.static))));
    if (place >= 0) stops().at(Math.min(place, stops().length - 1))?.focus({ preventScroll: true });
  }

  const watched = { subtree: true, childList: true, attributeFilter: ["data-static"] };
  new MutationObserver(() => document.querySelectorAll("[data-static]").forEach(fill)).observe(document.documentElement, watched);
})();
