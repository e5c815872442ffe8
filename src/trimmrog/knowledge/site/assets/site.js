// Loaded in the head, so that the theme is set before the first paint.
// Text from the knowledge only ever reaches the page as text nodes.
"use strict";

const MAX_RESULTS = 12;
const SNIPPET_CHARS = 130;
const THEME_KEY = "trimmrog-theme";
const root = document.documentElement;
const base = new URL("..", document.currentScript.src);
const byId = (id) => document.getElementById(id);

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

function matches(words) {
  const found = [];
  for (const [address, title, heading, text] of window.trimmrogSections ?? []) {
    const [name, body] = [(heading || title).toLowerCase(), text.toLowerCase()];
    const all = `${title.toLowerCase()} ${name} ${body}`;
    if (!words.every((word) => all.includes(word))) continue;
    const whole = new Set(body.split(/[^\p{L}\p{N}_]+/u));
    let score = name === words.join(" ") ? 20 : 0;
    for (const word of words) {
      score += 8 * name.includes(word) + 3 * whole.has(word) + body.includes(word);
    }
    if (score) found.push({ address, title, heading, text, score: score + !heading });
  }
  return found.sort((a, b) => b.score - a.score);
}

function snippet(text, words) {
  const lower = text.toLowerCase();
  const word = words.find((each) => lower.includes(each)) ?? "";
  const at = lower.indexOf(word);
  const [start, end] = [Math.max(0, at - 40), at + word.length];
  const before = (start ? "…" : "") + text.slice(start, at);
  const after = text.slice(end, start + SNIPPET_CHARS);
  const cut = text.length > start + SNIPPET_CHARS ? "…" : "";
  return element("small", before, element("mark", text.slice(at, end)), after, cut);
}

function wireSearch(input, list) {
  let links = [];
  let selected = 0;
  const show = (open) => {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
  };
  const select = (index) => {
    if (!links.length) return input.removeAttribute("aria-activedescendant");
    selected = (index + links.length) % links.length;
    links.forEach((link, n) => link.setAttribute("aria-selected", n === selected));
    input.setAttribute("aria-activedescendant", links[selected].id);
    links[selected].scrollIntoView({ block: "nearest" });
  };
  const search = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? matches(words) : [];
    links = found.slice(0, MAX_RESULTS).map(({ address, title, heading, text }, n) => {
      const name = element("b", heading ? `${title} › ${heading}` : title);
      const link = element("a", name, snippet(text, words));
      link.setAttribute("role", "option");
      return Object.assign(link, { href: new URL(address, base), id: `result:${n}` });
    });
    list.replaceChildren(...links);
    const more = found.length - links.length;
    if (more) list.append(element("small", `${more} more. Add a word to narrow the search.`));
    if (!found.length) list.append(element("p", "Nothing found."));
    show(words.length > 0);
    select(0);
  };
  input.addEventListener("input", search);
  input.addEventListener("focus", search);
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") select(selected + 1);
    else if (event.key === "ArrowUp") select(selected - 1);
    else if (event.key === "Enter") links[selected]?.click();
    else if (event.key === "Escape") {
      show(false);
      input.blur();
    } else return;
    event.preventDefault();
  });
  document.addEventListener("click", (event) => event.target === input || show(false));
  document.addEventListener("keydown", (event) => {
    const held = event.ctrlKey || event.metaKey;
    if (event.target !== input && event.key === (held ? "k" : "/")) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
}

applyTheme();
prefersDark.addEventListener("change", applyTheme);
document.addEventListener("DOMContentLoaded", () => {
  wireSearch(byId("site:search"), byId("site:results"));
  byId("site:theme").addEventListener("click", toggleTheme);
  byId("site:menu").addEventListener("click", ({ currentTarget }) => {
    currentTarget.setAttribute("aria-expanded", root.classList.toggle("menu-open"));
  });
  for (const button of document.querySelectorAll("button.cite")) {
    button.addEventListener("click", () => toggleCitation(button));
  }
  document.querySelector(".pages [aria-current]")?.scrollIntoView({ block: "nearest" });
});
