// Packs the module into one file, with its wasm inside, and writes its types beside it.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { argv } from "node:process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import typescript from "typescript";

const [bindings, site] = argv.slice(2);
const source = "crates/esm/js/pghorizon.ts";
const packed = join(bindings, "wasm.gz");

await writeFile(packed, gzipSync(await readFile(join(bindings, "pghorizon_esm_bg.wasm")), { level: 9 }));
await build({
  entryPoints: [source],
  alias: { "pghorizon-esm/wasm": packed, "pghorizon-esm": join(bindings, "pghorizon_esm.js") },
  loader: { ".gz": "base64" },
  outfile: join(site, "pghorizon.mjs"),
  bundle: true,
  format: "esm",
  minify: true,
  banner: { js: "/*! pghorizon, MIT. */" },
});
const { outputText } = typescript.transpileDeclaration(await readFile(source, "utf8"), { fileName: source });
await writeFile(join(site, "pghorizon.d.mts"), outputText);
