// Starts the page, and lends the wasm what is simpler to write here. web/src/browser/host.rs is the other side.

import start from "pghorizon-web";
import { Chart } from "./chart";
import { copyText, readBytes, saveText } from "./files";
import { keepForTrap, watchForTraps } from "./trap";

Object.assign(globalThis, { pghorizonHost: { Chart, copyText, readBytes, saveText, keepForTrap } });
watchForTraps();

try {
  await start({ module_or_path: await wasm() });
} catch (error) {
  const status = document.querySelector(".loading");
  if (status) status.textContent = `pghorizon could not start: ${String(error)}`;
  throw error;
}

/** The single file carries the wasm inside; the site has it alongside. */
async function wasm(): Promise<string | ArrayBuffer> {
  const packed = document.getElementById("wasm")?.textContent;
  if (!packed) return "pghorizon-web_bg.wasm";
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
