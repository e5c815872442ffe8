// The page: the editor, and a way for check.mjs to open a file in it.
import { Excalidraw, loadFromBlob } from "@excalidraw/excalidraw";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

window.openScene = async (text) => {
  const { elements } = await loadFromBlob(new Blob([text], { type: "application/json" }), null, null);
  window.editor.updateScene({ elements });
  window.editor.scrollToContent(elements, { fitToViewport: true, viewportZoomFactor: 0.7 });
};
createRoot(document.getElementById("root")).render(
  createElement(Excalidraw, { excalidrawAPI: (api) => (window.editor = api), zenModeEnabled: true }),
);
