// The page's side of the worker, which reads pastes and fits profiles. worker.ts is the other.

import type { FromWorker, ToWorker } from "./worker";

/** What `web/bundle.js` added to the name of the worker's script. */
declare const BUILD_STAMP: string;

type Done = (answer?: string) => void;

let worker: Promise<Worker> | undefined;
let waiting: Done | undefined;

/** Gives the worker a task in place of any earlier one, whose `done` is never called. */
export function askWorker(task: string, done: Done): void {
  // Nothing else can interrupt a fit.
  if (waiting) stop();
  waiting = done;
  const own = (worker ??= start());
  own.then(
    (started) => worker === own && started.postMessage({ task } satisfies ToWorker),
    () => worker === own && fail(),
  );
}

function answer(text?: string): void {
  const done = waiting;
  waiting = undefined;
  done?.(text);
}

function stop(): void {
  worker?.then((started) => started.terminate(), () => undefined);
  worker = undefined;
}

function fail(): void {
  stop();
  answer();
}

async function bytesOf(name: string): Promise<ArrayBuffer> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} could not be fetched`);
  return response.arrayBuffer();
}

/** It starts from a blob and gets its wasm from here, since a page that was opened from a file has no other files. */
async function start(): Promise<Worker> {
  const address = URL.createObjectURL(new Blob([await bytesOf(`worker${BUILD_STAMP}.js`)], { type: "text/javascript" }));
  const started = new Worker(address);
  const isCurrent = async (): Promise<boolean> => (await worker?.catch(() => undefined)) === started;
  const receive = async (message: FromWorker): Promise<void> => {
    URL.revokeObjectURL(address);
    if ("wanted" in message) {
      const bytes = await bytesOf(message.wanted);
      started.postMessage({ name: message.wanted, bytes } satisfies ToWorker, [bytes]);
    } else if (message.answer === undefined) throw new Error("the worker has no answer");
    else if (await isCurrent()) answer(message.answer);
  };
  const giveUp = async (): Promise<void> => void ((await isCurrent()) && fail());
  started.onmessage = ({ data }: MessageEvent<FromWorker>) => void receive(data).catch(giveUp);
  started.onerror = (event) => {
    event.preventDefault();
    void giveUp();
  };
  return started;
}
