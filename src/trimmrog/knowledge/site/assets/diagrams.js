// Zoom and pan for diagrams, and all arrows of a chosen box. Starlight sites load it too.
"use strict";
{
  // A picture that would have to shrink more than this to fit starts larger, and is panned.
  const SMALLEST_READABLE = 0.6;
  const START_SCALE = 0.8;
  const MAX_SCALE = 4;
  const STEP = 1.3;
  const DRAG_PIXELS = 4;

  const make = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const shape = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };

  function wireZoom(svg, view, tools) {
    const box = svg.viewBox.baseVal;
    const isSized = !/^$|%/.test(svg.getAttribute("width") ?? "");
    if (!box?.width && !isSized) return;
    const width = isSized ? svg.width.baseVal.value : box.width;
    if (!box?.width) svg.setAttribute("viewBox", `0 0 ${width} ${svg.height.baseVal.value}`);
    let scale = 1;
    let isMoved = false;
    const fitting = () => Math.min(1, view.clientWidth / width);
    const resize = (wanted) => {
      scale = Math.max(fitting() / 2, Math.min(MAX_SCALE, wanted));
      svg.style.width = `${Math.floor(width * scale)}px`;
    };
    // The point of the picture under (x, y) stays there.
    const zoom = (wanted, x, y) => {
      const [frame, old] = [view.getBoundingClientRect(), svg.getBoundingClientRect()];
      x ??= frame.left + frame.width / 2;
      y ??= frame.top + frame.height / 2;
      isMoved = true;
      resize(wanted);
      const now = svg.getBoundingClientRect();
      view.scrollLeft += now.left + ((x - old.left) / old.width) * now.width - x;
      view.scrollTop += now.top + ((y - old.top) / old.height) * now.height - y;
    };
    const start = () => isMoved || resize(fitting() < SMALLEST_READABLE ? START_SCALE : fitting());
    start();
    view.scrollLeft = (view.scrollWidth - view.clientWidth) / 2;
    addEventListener("resize", start);
    tools.append(
      make("button", { ariaLabel: "Zoom out", onclick: () => zoom(scale / STEP) }, "−"),
      make("button", { ariaLabel: "Zoom in", onclick: () => zoom(scale * STEP) }, "+"),
      make("button", { onclick: () => zoom(fitting()) }, "Fit"),
    );
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(scale * STEP ** Math.max(-1, Math.min(1, -event.deltaY / 40)), event.clientX, event.clientY);
    };
    view.addEventListener("wheel", onWheel, { passive: false });
    let gap = 0;
    const onTouch = (event) => {
      if (event.touches.length !== 2) return;
      const [a, b] = event.touches;
      const now = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      if (event.type === "touchmove" && gap) {
        if (event.cancelable) event.preventDefault();
        zoom((scale * now) / gap, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
      }
      gap = now;
    };
    for (const type of ["touchstart", "touchmove"]) view.addEventListener(type, onTouch, { passive: false });
  }

  // Fingers scroll by themselves. A drag that began on a box does not follow its link.
  function wireDrag(view) {
    let [last, moved] = [null, 0];
    view.addEventListener("pointerdown", (event) => {
      [last, moved] = [event.pointerType === "mouse" && !event.button ? event : null, 0];
    });
    addEventListener("pointermove", (event) => {
      if (!event.buttons) last = null;
      if (!last) return;
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      view.scrollBy(x, y);
      [last, moved] = [event, moved + Math.hypot(x, y)];
    });
    view.addEventListener("dragstart", (event) => event.preventDefault());
    const onClick = (event) => {
      if (moved <= DRAG_PIXELS || !event.detail) return;
      event.preventDefault();
      event.stopPropagation();
    };
    view.addEventListener("click", onClick, true);
  }

  // A straight arrow from the rim of one box to that of another. It runs a little to its right,
  // so that two which are opposed can be told apart.
  function straightArrow(from, to) {
    const [a, b] = [from, to].map((box) => box.querySelector("rect").getBBox());
    const centre = (r) => [r.x + r.width / 2, r.y + r.height / 2];
    const [[ax, ay], [bx, by]] = [centre(a), centre(b)];
    const length = Math.hypot(bx - ax, by - ay);
    const [dx, dy] = [(bx - ax) / length, (by - ay) / length];
    const rim = (r) => Math.min(Math.abs(r.width / 2 / dx), Math.abs(r.height / 2 / dy));
    const at = (along, side = 0) => `${ax + dx * along - dy * (side + 5)},${ay + dy * along + dx * (side + 5)}`;
    const tip = length - rim(b) - 2;
    return shape("path", { d: `M${at(rim(a))}L${at(tip - 9)}M${at(tip)}L${at(tip - 9, 3.5)}L${at(tip - 9, -3.5)}Z` });
  }

  // Boxes and arrows are known by the first line of their tooltips.
  function wireArrows(diagram, svg, tools) {
    const { boxes, arrows, unknown } = JSON.parse(diagram.dataset.arrows);
    const titled = [...svg.querySelectorAll(":is(a, g) > title")].map((title) => ({
      node: title.parentNode,
      line: title.textContent.split("\n")[0],
    }));
    const drawn = titled.filter(({ node }) => node.querySelector("path"));
    const nodes = new Map();
    for (const [name, label] of boxes) {
      const at = titled.findIndex(({ node, line }) => line === label && node.querySelector("rect"));
      if (at >= 0) nodes.set(name, titled.splice(at, 1)[0].node);
    }
    if (nodes.size < boxes.length) return;
    const labels = new Map(boxes);
    const added = svg.appendChild(shape("g", { class: "added-arrows" }));
    const ties = diagram.appendChild(make("div", { className: "ties", ariaLive: "polite" }));
    const options = boxes.map(([name, label]) => new Option(label, name));
    options.sort((a, b) => a.text.localeCompare(b.text));
    const select = make("select", { ariaLabel: "Show all arrows of a box" }, new Option("All arrows of…", ""), ...options);
    const arrowsOf = (name) => arrows.filter(([source, target]) => source === name || target === name);

    const light = (name) => {
      const own = arrowsOf(name);
      const near = new Set([name, ...own.flatMap(([source, target]) => [source, target])]);
      const lines = new Set(own.map(([source, target]) => `${source} → ${target}`));
      for (const [other, node] of nodes) {
        node.classList.toggle("faded", !!name && !near.has(other));
        node.classList.toggle("chosen", other === name);
      }
      for (const { node, line } of drawn) node.classList.toggle("faded", !!name && !lines.has(line));
      const missing = own.filter((arrow) => !arrow[4]);
      added.replaceChildren(...missing.map(([from, to]) => straightArrow(nodes.get(from), nodes.get(to))));
    };
    const list = (name, heading, end) => {
      const own = arrowsOf(name).filter((arrow) => arrow[end] !== name).sort((a, b) => b[2] - a[2]);
      const items = own.flatMap((arrow, n) => {
        const href = nodes.get(arrow[end]).getAttribute("href");
        const note = [arrow[3], arrow[2]].filter(Boolean).join(", ");
        const other = make(href ? "a" : "span", href ? { href } : {}, labels.get(arrow[end]));
        return [n ? ", " : " ", other, make("small", {}, note && ` (${note})`)];
      });
      return make("div", {}, make("b", {}, `${labels.get(name)} ${heading}`), ...(own.length ? items : [" no other box"]));
    };
    const choose = (name) => {
      select.value = name;
      light(name);
      ties.replaceChildren(...(name ? [list(name, "uses", 1), list(name, "is used by", 0)] : []));
      if (name && unknown) ties.append(make("small", {}, `${unknown} of the diagram's left-out arrows cannot be shown.`));
    };
    select.addEventListener("change", () => {
      choose(select.value);
      nodes.get(select.value)?.scrollIntoView({ block: "nearest", inline: "center" });
    });
    for (const [name, node] of nodes) {
      for (const type of ["mouseenter", "focus"]) node.addEventListener(type, () => light(name));
      for (const type of ["mouseleave", "blur"]) node.addEventListener(type, () => light(select.value));
      if (!node.hasAttribute("href")) node.addEventListener("click", () => choose(name));
    }
    tools.append(select);
  }

  for (const diagram of document.querySelectorAll(".diagram")) {
    const svg = diagram.querySelector("svg");
    const view = make("div", { className: "view", tabIndex: 0 }, svg);
    const tools = make("div", { className: "tools" });
    diagram.append(tools, view);
    wireZoom(svg, view, tools);
    wireDrag(view);
    if (diagram.dataset.arrows) wireArrows(diagram, svg, tools);
  }
}
