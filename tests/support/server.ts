// A static host that, like most real ones, has the site under a sub-path.

import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname, join, resolve } from "node:path";

export const SITE = resolve(process.env.PGHORIZON_SITE ?? "dist");

const SUB_PATH = "/some/where/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export async function serveSite(): Promise<{ server: Server; url: string }> {
  const server = createServer((request, response) => {
    const path = request.url?.split("?")[0] ?? "";
    const name = path === SUB_PATH ? "index.html" : basename(path);
    const file = path.startsWith(SUB_PATH) ? readFile(join(SITE, name)) : Promise.reject(new Error(path));
    file.then(
      (body) => response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}` };
}
