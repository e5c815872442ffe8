// Loaded in the head, so that the theme is set before the first paint.
// Text from the knowledge only ever reaches the page as text nodes.
"use strict";

const THEME_KEY = "trimmrog-theme";
const root = document.documentElement;
const base = new URL("..", document.currentScript.src);
const byId = (id) => document.getElementById(id);

function link(href, ...children) {
  return Object.assign(element("a", ...children), { href });
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// The tab's name carries the choice where each file has a storage of its own, or none.
function chosenTheme() {
  try {
    return localStorage.getItem(THEME_KEY) ?? window.name;
  } catch {
    return window.name;
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
function applyTheme() {
  const chosen = [window.name, chosenTheme()].find((name) => ["light", "dark"].includes(name));
  root.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
}

function toggleTheme() {
  window.name = root.dataset.theme === "dark" ? "light" : "dark";
  applyTheme();
  localStorage.setItem(THEME_KEY, window.name);
}

const unfolded = new WeakMap();
function toggleCitation(button) {
  const shown = unfolded.get(button);
  button.setAttribute("aria-expanded", !shown);
  if (shown) {
    shown.remove();
    unfolded.delete(button);
    return;
  }
  let excerpt = byId(button.dataset.excerpt).content.firstElementChild.cloneNode(true);
  const block = button.closest("tr, p, li, h1, h2, h3, h4, h5, h6");
  if (block.matches("tr")) {
    const cell = element("td", excerpt);
    cell.colSpan = block.cells.length;
    excerpt = element("tr", cell);
    excerpt.className = "unfolded";
  }
  if (block.matches("li")) block.insertBefore(excerpt, block.querySelector(":scope > :is(ul, ol)"));
  else block.after(excerpt);
  unfolded.set(button, excerpt);
}

applyTheme();
prefersDark.addEventListener("change", applyTheme);
document.addEventListener("DOMContentLoaded", () => {
  byId("site:theme").addEventListener("click", toggleTheme);
  byId("site:menu").addEventListener("click", ({ currentTarget }) => {
    currentTarget.setAttribute("aria-expanded", root.classList.toggle("menu-open"));
  });
  document.querySelector(".pages").addEventListener("click", ({ target }) => {
    if (target.closest("a") && root.classList.contains("menu-open")) byId("site:menu").click();
  });
  for (const button of document.querySelectorAll("button[data-excerpt]")) {
    button.addEventListener("click", () => toggleCitation(button));
  }
  document.querySelector(".pages [aria-current]")?.scrollIntoView({ block: "nearest" });
});
