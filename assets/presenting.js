// Keys and full screen, for the tour and for presenting the map.
(() => {
  // A visible button with data-keys answers to those keys, so a presenter's clicker works.
  const buttons = () => [...document.querySelectorAll("[data-keys]")].filter((button) => button.offsetParent);
  const buttonFor = (key) => buttons().find((button) => button.dataset.keys.split(" ").includes(key));
  const targets = () =>
    buttons()
      .map((button) => button.dataset.go)
      .join();

  // A press waits for the buttons of the step before it; the old ones would only ask for that step again.
  const LONGEST_WAIT = 5000; // milliseconds
  const waiting = [];
  async function pressInTurn() {
    while (waiting.length) {
      const button = buttonFor(waiting[0]);
      if (button && !button.disabled) await press(button);
      waiting.shift();
    }
  }
  async function press(button) {
    const before = targets();
    const since = Date.now();
    button.click();
    while (targets() === before && Date.now() - since < LONGEST_WAIT) await survpath.sleep(20);
  }

  // A control that was clicked keeps the focus, but the next key is meant for the talk.
  let clicked = null;
  document.addEventListener("pointerup", () => {
    clicked = document.activeElement;
  });

  // Whether the focused control has its own use for the key.
  function isTaken(key, target) {
    if (document.querySelector('[role="dialog"]') || target.matches("input[data-expanded]")) return true;
    if (key.startsWith("Page")) return false;
    if (key === "Escape") return target.matches("textarea, input:not([aria-haspopup], [type=checkbox])");
    if (target.matches("textarea, input:not([readonly])")) return true;
    if (target === clicked) return false;
    if (key === "Space") return target.matches("button, summary, input");
    return !presenting() && Boolean(target.closest('.card, .curves, .table-holder, [role="tab"]'));
  }

  function onKey(event) {
    const key = event.key === " " ? "Space" : event.key;
    if (key === "Tab") clicked = null;
    if (event.altKey || event.ctrlKey || event.metaKey || !buttonFor(key) || isTaken(key, event.target)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && waiting.length) return;
    waiting.push(key);
    if (waiting.length === 1) pressInTurn();
  }
  document.addEventListener("keydown", onKey, true);

  // The strip has room for only a few steps, and a new one comes last.
  document.addEventListener("click", async ({ target }) => {
    if (!target.closest(".add-step")) return;
    await new Promise((next) => setTimeout(next)); // the action is queued by another listener
    await survpath.acted();
    await survpath.settled();
    document.querySelector("#tour-steps li:last-child")?.scrollIntoView({ block: "nearest", inline: "nearest" });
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
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) survpath.go({ present: null });
  });
})();
