"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const search = document.getElementById("search");
const results = all(".result").map((element) => ({ element, text: element.textContent.toLowerCase() }));

function filter() {
  const kinds = all(".chip :checked").map((box) => box.value);
  const path = document.querySelector(".module :checked").value;
  const words = search.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { element, text } of results) {
    const fits = kinds.includes(element.dataset.kind) && (!path || element.dataset.path === path);
    element.hidden = !(fits && words.every((word) => text.includes(word)));
    shown += !element.hidden;
  }
  for (const group of all(".results")) {
    group.hidden = !group.querySelector(".result:not([hidden])");
  }
  document.getElementById("shown").value = `${shown} of ${results.length}`;
}

// step moves the focus to the next result that is shown, or the previous.
function step(by) {
  const shown = all(".result:not([hidden])");
  const at = shown.indexOf(document.activeElement.closest(".result"));
  shown[at + by]?.querySelector("summary").focus();
}

async function copy(button) {
  const snippet = button.parentElement.querySelector(".snippet");
  getSelection().selectAllChildren(snippet);
  button.textContent = await navigator.clipboard.writeText(snippet.textContent).then(() => "Copied", () => "Selected");
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

const keys = { "/": () => search.select(), j: () => step(1), k: () => step(-1) };

if (search) {
  filter();
  addEventListener("input", filter);
  addEventListener("click", (event) => event.target.matches(".copy") && copy(event.target));
  addEventListener("keydown", (event) => {
    if (event.target === search ? event.key === "Enter" : keys[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      (keys[event.key] ?? keys.j)();
    }
  });
}
