// Keeps the keyboard's place where a button takes itself away.
document.addEventListener("click", ({ target }) => {
  if (target.closest(".skip")) document.querySelector("main").focus();
  document.getElementById(target.closest("[data-then-focus]")?.dataset.thenFocus)?.focus();
});
