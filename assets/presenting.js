// Keys and full screen, for the tour and for presenting the map.
(() => {
  // A visible button with data-keys answers to those keys, so a presenter's clicker works.
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    const button = [...document.querySelectorAll("[data-keys]")].find(
      (button) => button.offsetParent && button.dataset.keys.split(" ").includes(event.key),
    );
    if (!button) return;
    event.preventDefault();
    button.click();
  });

  const presenting = () => "present" in survpath.read();

  function follow() {
    document.documentElement.classList.toggle("presenting", presenting());
    // A browser may refuse; the map then fills the window instead.
    if (presenting() && !document.fullscreenElement && navigator.userActivation?.isActive) {
      document.documentElement.requestFullscreen?.().catch(() => {});
    }
    if (!presenting() && document.fullscreenElement) document.exitFullscreen();
  }

  window.addEventListener("addresschange", follow);
  window.addEventListener("load", follow);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || survpath.go({ present: null }));
})();
