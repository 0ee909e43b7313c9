const text = /** @type {HTMLInputElement} */ (document.getElementById("text"));
const kind = /** @type {HTMLSelectElement} */ (document.getElementById("kind"));
const filter = /** @type {HTMLFormElement} */ (document.getElementById("filter"));
filter.addEventListener("submit", (event) => event.preventDefault());
filter.addEventListener("input", () => {
  const wanted = text.value.toLowerCase();
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".row"))) {
    row.hidden = !row.classList.contains(kind.value) || !row.textContent.toLowerCase().includes(wanted);
  }
});
