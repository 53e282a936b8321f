// After a trap no Rust can be trusted to run, so the scenario is kept out here and offered back from here.

import { saveText } from "./files";

let scenario = "";

export function keepForTrap(text: string): void {
  scenario = text;
}

export function watchForTraps(): void {
  addEventListener("error", (event) => offerBack(event.error));
  addEventListener("unhandledrejection", (event) => offerBack(event.reason));
  document.getElementById("trap-save")?.addEventListener("click", () => saveText("scenario.toml", scenario));
  document.getElementById("trap-restart")?.addEventListener("click", () => {
    // Not the kept scenario, which might trap again. Setting the hash would let the old wasm save over the work.
    history.replaceState(null, "", "#playground?preset=collapse");
    location.reload();
  });
}

function offerBack(error: unknown): void {
  // A RangeError is how a browser reports that wasm ran out of stack.
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) return;
  const dialog = document.querySelector<HTMLDialogElement>("#trap");
  const text = dialog?.querySelector("textarea");
  if (!dialog || !text || dialog.open) return;
  text.value = scenario;
  dialog.showModal();
}
