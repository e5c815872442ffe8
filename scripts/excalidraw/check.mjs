// Run by ../check-excalidraw, from the folder that holds the npm packages.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";

const DRAG_PX = { x: 70, y: 50 };
const MAX_GAP_PX = 12; // between the end of an arrow and the edge of its box
const PAGE = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/index.css">
<body style="margin:0"><div id="root" style="height:100vh"></div>
<script>window.EXCALIDRAW_ASSET_PATH = location.origin + "/"</script>
<script type="module" src="/editor.js"></script>`;

const here = fileURLToPath(new URL(".", import.meta.url));
const assets = join(here, "node_modules/@excalidraw/excalidraw/dist/prod");
const [executablePath, ...files] = process.argv.slice(2);

async function serve() {
  const bundle = await build({
    entryPoints: [join(here, "editor.mjs")],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["production"],
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    const send = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
    if (path === "/") return send("text/html", PAGE);
    if (path === "/editor.js") return send("text/javascript", bundle.outputFiles[0].contents);
    const body = await readFile(join(assets, path)).catch(() => null);
    if (!body) return response.writeHead(404).end();
    send(path.endsWith(".css") ? "text/css" : "font/woff2", body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

function count(elements) {
  const sum = (amount) => elements.reduce((total, element) => total + amount(element), 0);
  return {
    elements: elements.length,
    labels: sum((e) => !!e.containerId),
    arrowEnds: sum((e) => !!e.startBinding + !!e.endBinding),
    backReferences: sum((e) => e.boundElements?.length ?? 0),
  };
}

function arrowEnds(elements, box) {
  return elements.flatMap((arrow) =>
    [[arrow.startBinding, 0], [arrow.endBinding, -1]]
      .filter(([binding]) => binding?.elementId === box.id)
      .map(([, n]) => ({ x: arrow.x + arrow.points.at(n)[0], y: arrow.y + arrow.points.at(n)[1] })),
  );
}

async function check(page, file) {
  const text = await readFile(file, "utf8");
  const scene = () => page.evaluate(() => window.editor.getSceneElements());
  await page.waitForFunction(() => window.editor && !window.editor.getAppState().isLoading);
  await page.evaluate((text) => window.openScene(text), text);
  await page.waitForTimeout(500); // for fonts and the first paint
  const before = await scene();
  assert.deepEqual(count(before), count(JSON.parse(text).elements), "the editor dropped something");
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${basename(file)}.png`) });
  }

  const labelOf = (elements, box) => elements.find((e) => e.containerId === box.id);
  const [box] = before
    .filter((e) => e.type === "rectangle" && labelOf(before, e))
    .sort((a, b) => arrowEnds(before, b).length - arrowEnds(before, a).length);
  assert.ok(box, "there is no labelled box to drag");
  const view = await page.evaluate(() => {
    const { scrollX, scrollY, zoom } = window.editor.getAppState();
    return { scrollX, scrollY, zoom: zoom.value };
  });
  const x = (box.x + box.width / 2 + view.scrollX) * view.zoom;
  const y = (box.y + box.height / 2 + view.scrollY) * view.zoom;
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + DRAG_PX.x * view.zoom, y + DRAG_PX.y * view.zoom, { steps: 8 });
  await page.mouse.up();

  const after = await scene();
  const moved = after.find((e) => e.id === box.id);
  const followed = (from, to) => Math.hypot(to.x - from.x - DRAG_PX.x, to.y - from.y - DRAG_PX.y) < 4;
  assert.ok(followed(box, moved), "the box did not move");
  assert.ok(followed(labelOf(before, box), labelOf(after, box)), "the label stayed behind");
  const [was, now] = [arrowEnds(before, box), arrowEnds(after, box)];
  now.forEach((end, n) => {
    const gap = Math.max(
      moved.x - end.x, end.x - moved.x - moved.width,
      moved.y - end.y, end.y - moved.y - moved.height,
    );
    const shift = Math.hypot(end.x - was[n].x, end.y - was[n].y);
    // The gap is negative where the box now covers a bend: the editor then aims at its centre.
    assert.ok(
      shift > 1 && gap <= MAX_GAP_PX,
      `an arrow moved ${shift.toFixed(0)} px and ends ${gap.toFixed(0)} px from its box`,
    );
  });
  assert.deepEqual(count(after), count(before), "the drag broke a binding");
  return `${JSON.stringify(count(after))}; a label and ${now.length} arrows followed their box`;
}

const server = await serve();
const origin = `http://127.0.0.1:${server.address().port}`;
const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
  ],
});
for (const file of files) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 1100 } });
  // The editor names a public host as the fallback for its fonts.
  await page.route((url) => url.origin !== origin, (route) => route.abort());
  try {
    await page.goto(origin);
    console.log(`ok   ${file}: ${await check(page, file)}`);
  } catch (error) {
    console.error(`FAIL ${file}: ${error.message}`);
    process.exitCode = 1;
  }
  await page.close();
}
await browser.close();
server.close();
