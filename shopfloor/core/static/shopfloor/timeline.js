// Steps through an incident's path, lighting each hop in the table and in the diagram.
"use strict";

(() => {
  let current = -1;

  function show() {
    const rows = [...document.querySelectorAll("#path [data-step]")];
    current = Math.max(-1, Math.min(current, rows.length - 1));
    const [from, to] = [rows[current - 1]?.dataset.step, rows[current]?.dataset.step];
    rows.forEach((row, index) => {
      row.ariaCurrent = index === current ? "step" : null;
      row.classList.toggle("sf-later", current >= 0 && index > current);
    });
    for (const part of document.querySelectorAll("#path [data-agent], #path [data-to]")) {
      const { agent, from: source, to: target } = part.dataset;
      part.classList.toggle("sf-lit", current >= 0 && (agent === to || (source === from && target === to)));
    }
    return rows[current];
  }

  document.addEventListener("click", ({ target }) => {
    const [button, row] = [target.closest("#path [data-go]"), target.closest("#path [data-step]")];
    if (!button && !row) return;
    current = button ? current + Number(button.dataset.go) : row.rowIndex - 1;
    show()?.scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("refreshed", show);
})();
