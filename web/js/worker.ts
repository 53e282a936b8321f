// The page's own wasm, in a worker. ask.ts is the other side.

import start, { work } from "pghorizon-web";
import { receive } from "./worker-fetch";

export type ToWorker = { task: string } | { name: string; bytes: ArrayBuffer };
export type FromWorker = { wanted: string } | { answer?: string };

const tell = (message: FromWorker): void => postMessage(message);
const started = start({ module_or_path: "pghorizon-web_bg.wasm" });

addEventListener("unhandledrejection", () => tell({}));
addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if ("task" in data) void started.then(() => work(data.task, (answer) => tell({ answer })));
  else receive(data.name, data.bytes);
});
