"use strict";
const results = document.getElementById("results");

// filter shows the results whose data, or whose pair's, is what the address asks for after its "#".
function filter() {
  const query = location.hash.slice(1) || "verdict=counterexample";
  const wanted = query === "all" ? [] : [...new URLSearchParams(query)];
  let shown = 0;
  let total = 0;
  for (const pair of results.querySelectorAll(".pair")) {
    const before = shown;
    for (const result of pair.querySelectorAll(".result")) {
      result.hidden = !wanted.every(([key, value]) => (result.dataset[key] ?? pair.dataset[key]) === value);
      shown += !result.hidden;
      total++;
    }
    pair.hidden = shown === before;
  }
  const words = wanted.map(([key, value]) => (key === "public" ? key : value));
  document.getElementById("shown").value = [`${shown} of ${total}`, ...words].join(" · ");
}

function reveal() {
  filter();
  if (location.hash) {
    results.focus({ preventScroll: true });
    results.scrollIntoView();
  }
}

if (results) {
  document.getElementById("filters").hidden = false;
  reveal();
  addEventListener("hashchange", reveal);
  addEventListener("click", (event) => event.target.hash && event.target.hash === location.hash && reveal());
}
