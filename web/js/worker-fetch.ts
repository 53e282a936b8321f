// Stands in for `fetch` in the worker's bundle: the page fetches each file for it.

import type { FromWorker } from "./worker";

const awaited = new Map<string, (bytes: ArrayBuffer) => void>();

export async function fetch(address: string | URL): Promise<Response> {
  const wanted = String(address);
  const bytes = await new Promise<ArrayBuffer>((resolve) => {
    awaited.set(wanted, resolve);
    postMessage({ wanted } satisfies FromWorker);
  });
  return new Response(bytes, { headers: { "content-type": "application/wasm" } });
}

export function receive(name: string, bytes: ArrayBuffer): void {
  awaited.get(name)?.(bytes);
}
