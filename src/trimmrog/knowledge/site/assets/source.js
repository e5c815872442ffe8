// A file's page: what uses each definition. Also the list of files.
"use strict";

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function callersPanel(name, [total, rows], files, unresolved) {
  const lines = rows.map(([file, line, caller, how]) => {
    const [path, page] = files[file];
    const where = element("small", ` ${path}:${line}`, how && ` [${how}]`);
    return element("span", link(`${page}#L${line}`, caller), where);
  });
  if (total > rows.length) {
    lines.push(element("small", `${total - rows.length} more. Run trimmrog callers for all.`));
  }
  if (unresolved) {
    const calls = counted(unresolved, "unresolved call");
    lines.push(element("small", `${calls} of something named ${name} may also lead here.`));
  }
  return Object.assign(element("span", ...lines), { className: "callers" });
}

function addAside(row, made, words) {
  made.dataset.aside = words;
  const end = [...row.childNodes].findLast((node) => node.nodeType === Node.TEXT_NODE);
  row.insertBefore(made, end.splitText(end.length - 1));
  return made;
}

function wireCallers({ symbols, importers, files, entries, unresolved }) {
  const [uses, doubts] = [new Map(symbols), new Map(unresolved)];
  for (const definition of document.querySelectorAll(".source .def")) {
    const [key, name, row] = [definition.id.slice(4), definition.dataset.name, definition.parentNode];
    for (const [, entry] of entries.filter(([own]) => own === key)) addAside(row, element("span"), entry);
    const own = uses.get(key) ?? [0, []];
    const doubt = key.endsWith("<0>") ? 0 : doubts.get(name);
    if (!own[0] && !doubt) continue;
    const words = own[0] ? counted(own[0], "use") : "no known use";
    const button = addAside(row, element("button"), words);
    Object.assign(button, { ariaLabel: `${name}: ${words}`, ariaExpanded: false });
    let panel = null;
    const toggle = () => {
      panel?.remove();
      panel = panel ? null : callersPanel(name, own, files, doubt);
      if (panel) row.after(panel);
      button.ariaExpanded = !!panel;
    };
    for (const each of [button, definition]) each.addEventListener("click", toggle);
  }
  const users = importers.map((file) => link(files[file][1], files[file][0]));
  for (const [file, line] of uses.get("")?.[1] ?? []) {
    users.push(link(`${files[file][1]}#L${line}`, `${files[file][0]}:${line}`));
  }
  if (users.length) {
    const summary = element("summary", `Imported or used in ${counted(users.length, "place")}`);
    const all = Object.assign(element("details", summary, ...users), { className: "importers" });
    document.querySelector(".trail").after(all);
  }
}

function openFolder() {
  const folder = byId(decodeURIComponent(location.hash.slice(1)))?.closest(".tree details");
  for (let each = folder; each; each = each.parentNode.closest("details")) each.open = true;
  folder?.scrollIntoView();
}

{
  const [description, behind] = window.trimmrogEdition;
  const warning = Object.assign(element("span", behind), { className: "behind" });
  document.querySelector(".edition").append(description, " ", warning);
  if (window.trimmrogCallers) wireCallers(window.trimmrogCallers);
  document.querySelector(".source")?.addEventListener("click", ({ target, offsetX }) => {
    const isNumber = target.matches(".row") && offsetX < parseFloat(getComputedStyle(target, "::before").width);
    if (isNumber) location.hash = target.id;
  });
  openFolder();
  addEventListener("hashchange", openFolder);
}
