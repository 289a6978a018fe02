const filters = document.getElementById("filters");
if (filters) {
  const cards = [...document.querySelectorAll("#findings .finding")];
  const texts = cards.map((card) => card.textContent.toLowerCase());
  const choices = [...filters.querySelectorAll("select")];
  const apply = () => {
    const words = filters.elements.search.value.toLowerCase().split(/\s+/);
    cards.forEach((card, index) => {
      const chosen = choices.every(({ name, value }) => !value || card.dataset[name] === value);
      card.hidden = !(chosen && words.every((word) => texts[index].includes(word)));
    });
    for (const group of document.querySelectorAll("#findings .group")) {
      group.hidden = !group.querySelector(".finding:not([hidden])");
    }
    const shown = cards.filter((card) => !card.hidden).length;
    filters.elements.shown.value = `${shown} of ${cards.length} shown`;
  };
  filters.addEventListener("input", apply);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.hidden = false;
  apply();
}
