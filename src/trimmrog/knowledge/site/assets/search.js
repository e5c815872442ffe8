// The search box. What it looks through is large, and is loaded when the box is first used.
"use strict";

const FIRST_RESULTS = 12;
// Of the first results, so many are kept for the wiki's pages.
const FIRST_SECTIONS = 3;
const SNIPPET_CHARS = 130;
// How well something fits, the best first.
const [SPELLED, NAMED, HEADING, WORD, BEGUN, WITHIN, AROUND, MENTION] = [0, 1, 2, 3, 4, 5, 6, 7];

// A name may be typed as it is written in code: `url_for()`, Flask::run, @route.
function cleaned(query) {
  const bare = query.trim().replaceAll("`", "").replace(/^@(?=\w)/, "");
  return bare.replace(/(?<=\w)\([^/]*$/, "").replace(/(?<=\w)(::|#|->)(?=\w)/g, ".");
}

const singular = (word) => word.replace(/(?<=...)(ies|y|(?<=[sxh])es|(?<!s)s)$/, "");
const wordsOf = (name) =>
  name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().split(/[^\p{L}\p{N}]+/u).map(singular);

function fit(name, own, around, query, stems) {
  const lower = name.toLowerCase();
  if (!stems.some((stem) => lower.includes(stem))) return null;
  const isEnd = (text, end) => text === end || [..."./ "].some((mark) => text.endsWith(mark + end));
  if (isEnd(name, query)) return SPELLED;
  if (isEnd(lower, query.toLowerCase())) return NAMED;
  const [words, ownLower] = [wordsOf(own), own.toLowerCase()];
  if (stems.every((stem) => words.includes(stem))) return WORD;
  if (ownLower.startsWith(query.toLowerCase())) return BEGUN;
  if (stems.every((stem) => ownLower.includes(stem))) return WITHIN;
  const all = `${lower} ${around.toLowerCase()}`;
  return stems.every((stem) => all.includes(stem)) ? AROUND : null;
}

function definitions(query, stems) {
  const found = [];
  for (const [path, page, hasSource, isTest, defined] of window.trimmrogSearch.files) {
    const add = (name, own, kind, line) => {
      const table = kind.split(", table ")[1];
      const rank = fit(name, own, path, query, stems) ?? (table && fit(table, table, "", query, stems));
      if (rank === null || rank === undefined) return;
      const isData = /^(field|property|variable|constant|enum-member|setting)$/.test(kind);
      const address = page + (hasSource && line ? `#L${line}` : "");
      const detail = line ? `${kind} · ${path}:${line}` : kind;
      const order = [rank > NAMED && isTest ? Math.max(rank, AROUND) : rank, isTest, isData, name !== own, own.length];
      found.push({ address, name, detail, order });
    };
    add(path, path.slice(path.lastIndexOf("/") + 1), "file", 0);
    for (const [name, kind, line] of defined) {
      add(name, kind === "entry" ? name : name.slice(name.lastIndexOf(".") + 1), kind, line);
    }
  }
  return found;
}

function sections(query, stems) {
  const found = [];
  for (const [address, title, heading, text] of window.trimmrogSearch.sections) {
    const [own, body] = [(heading || title).toLowerCase(), text.toLowerCase()];
    const all = `${title.toLowerCase()} ${own} ${body}`;
    if (!stems.every((stem) => all.includes(stem))) continue;
    const whole = new Set(body.split(/[^\p{L}\p{N}_]+/u).map(singular));
    let score = 0;
    for (const stem of stems) score += 8 * own.includes(stem) + 3 * whole.has(stem) + body.includes(stem);
    const order = [own === query.toLowerCase() ? HEADING : MENTION, -score - !heading];
    if (score) found.push({ address, name: heading ? `${title} › ${heading}` : title, text, order });
  }
  return found;
}

function matches(query, stems) {
  const found = [...definitions(query, stems), ...sections(query, stems)];
  found.sort((a, b) => a.order.map((value, n) => value - b.order[n]).find(Boolean) ?? 0);
  const pages = found.filter((each) => "text" in each).slice(0, FIRST_SECTIONS);
  const late = pages.filter((page) => found.indexOf(page) >= FIRST_RESULTS - FIRST_SECTIONS);
  const rest = found.filter((each) => !late.includes(each));
  rest.splice(FIRST_RESULTS - late.length, 0, ...late);
  return rest;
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
  let loader;
  const earlyKeys = [];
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
  const load = () => {
    loader = Object.assign(element("script"), { src: new URL("assets/searched.js", base) });
    loader.addEventListener("load", () => {
      search();
      for (const key of earlyKeys) keys[key]();
    });
    document.head.append(loader);
  };
  const search = (limit = FIRST_RESULTS) => {
    if (!loader) load();
    if (!window.trimmrogSearch) return;
    const query = cleaned(input.value);
    const stems = query.toLowerCase().split(/\s+/).filter(Boolean).map(singular);
    const found = stems.length ? matches(query, stems) : [];
    links = found.slice(0, limit).map(({ address, name, detail, text }, n) => {
      const below = detail ? element("small", detail) : snippet(text, stems);
      const option = link(new URL(address, base), element("b", name), below);
      option.setAttribute("role", "option");
      return Object.assign(option, { id: `result:${n}` });
    });
    list.replaceChildren(...links);
    if (found.length > limit) {
      const more = list.appendChild(element("button", `Show more of the ${found.length}`));
      more.addEventListener("click", (event) => {
        event.stopPropagation();
        search(limit * 4);
        select(limit);
      });
    }
    if (!found.length) list.append(element("p", "Nothing found."));
    show(stems.length > 0);
    select(0);
  };
  input.addEventListener("input", () => search());
  input.addEventListener("focus", () => search());
  const keys = {
    ArrowDown: () => select(selected + 1),
    ArrowUp: () => select(selected - 1),
    Enter: () => links[selected]?.click(),
    Escape: () => {
      show(false);
      input.blur();
    },
  };
  input.addEventListener("keydown", (event) => {
    if (!(event.key in keys)) return;
    if (window.trimmrogSearch) keys[event.key]();
    else earlyKeys.push(event.key);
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

wireSearch(byId("site:search"), byId("site:results"));
