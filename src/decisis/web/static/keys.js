// Adds keyboard shortcuts to the inbox, and highlights to diagrams. Every page also works without this.
"use strict";

const cards = [...document.querySelectorAll("article.card")];
const current = () => document.activeElement.closest(".card");

// The page after a ruling opens where this one was left. After a refusal no card has the focus,
// so that a second press cannot rule on something that the person has not read.
let sent = false;
addEventListener("submit", (event) => {
  if (sent && event.target.method === "post") return event.preventDefault();
  sent = true;
  sessionStorage.setItem("card", Math.max(0, cards.indexOf(event.target.closest(".card"))));
});
addEventListener("pageshow", () => { sent = false; });
if (cards.length && !document.querySelector("[role=alert]")) {
  cards[Math.min(Number(sessionStorage.getItem("card")), cards.length - 1)].focus();
}
sessionStorage.removeItem("card");
// A refused form shows the inbox under the form's address, which cannot be opened again.
if (document.querySelector("main.inbox")) history.replaceState(null, "", "/");

function move(step) {
  const next = cards[Math.min(Math.max(cards.indexOf(current()) + step, 0), cards.length - 1)];
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

function press(button) {
  const field = button.form.elements[button.dataset.needs];
  if (field && !field.value) field.focus();
  else button.click();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") current()?.focus();
    return;
  }
  const step = { ArrowDown: 1, ArrowUp: -1, l: 1 }[event.key];
  const search = event.key === "/" && document.getElementById("search");
  const choices = [...(current()?.querySelectorAll("[data-key]") ?? [])];
  const button = event.key === "u" ? document.getElementById("undo") : choices.find((each) => each.dataset.key === event.key);
  if (step && cards.length) move(step);
  else if (search) search.focus();
  else if (button && !event.repeat) press(button);
  else return;
  event.preventDefault();
});

for (const picture of document.querySelectorAll(".picture")) {
  const light = (event) => {
    const key = event.type.endsWith("out") ? undefined : event.target.closest("[data-box]")?.dataset.box;
    const near = new Set([key]);
    for (const arrow of picture.querySelectorAll(".arrow")) {
      const { tail, head } = arrow.dataset;
      if (arrow.classList.toggle("lit", key === tail || key === head)) near.add(tail).add(head);
    }
    for (const box of picture.querySelectorAll(".box")) box.classList.toggle("lit", near.has(box.dataset.box));
    picture.classList.toggle("pointed", key !== undefined);
  };
  for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) picture.addEventListener(type, light);
}
