// Starts the page, and gives the wasm the functions that are simpler to write here. web/src/browser/host.rs is the other side.

import start from "pghorizon-web";
import { askWorker } from "./ask";
import { Chart } from "./chart";
import { copyText, readBytes, saveText } from "./files";
import { keepForTrap, watchForTraps } from "./trap";

Object.assign(globalThis, { pghorizonHost: { askWorker, Chart, copyText, readBytes, saveText, keepForTrap } });
watchForTraps();

try {
  await start({ module_or_path: "pghorizon-web_bg.wasm" });
} catch (error) {
  const status = document.querySelector(".loading");
  if (status) status.textContent = `pghorizon could not start. Try reloading the page. (${String(error)})`;
  throw error;
}
