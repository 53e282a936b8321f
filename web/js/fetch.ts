// Stands in for `fetch` throughout the bundle. The site has its wasm files alongside; the single file carries them inside.

import { unpack } from "./unpack";

/** What `web/bundle.js` added to the name of each wasm file. */
declare const BUILD_STAMP: string;

export async function fetch(address: string | URL): Promise<Response> {
  const name = String(address).replace(/.*\//, "").replace(".wasm", `${BUILD_STAMP}.wasm`);
  const packed = document.querySelector(`script[data-file="${name}"]`)?.textContent;
  if (!packed) return globalThis.fetch(name);
  return new Response(await unpack(packed), { headers: { "content-type": "application/wasm" } });
}
