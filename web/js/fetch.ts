// Stands in for `fetch` throughout the bundle. The site has its wasm files alongside; the single file carries them inside.

import { unpack } from "./unpack";

export async function fetch(address: string | URL): Promise<Response> {
  const name = String(address).split("/").at(-1);
  const packed = document.querySelector(`script[data-file="${name}"]`)?.textContent;
  if (!packed) return globalThis.fetch(address);
  return new Response(await unpack(packed), { headers: { "content-type": "application/wasm" } });
}
