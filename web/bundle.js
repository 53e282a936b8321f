// The last step of any build: bundles the scripts and styles beside the wasm, and packs a release into one file as well.
// Trunk runs it as a hook, and `cargo xtask site` with the folder as its argument.

import { createHash } from "node:crypto";
import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { argv, env } from "node:process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const site = argv[2] ?? env.TRUNK_STAGING_DIR;
const release = env.TRUNK_PROFILE !== "debug";
const html = (await readFile("index.html", "utf8")).replace(/ *<link data-trunk.*\n/, "");
const filesEnding = async (/** @type {string} */ ending) => (await readdir(site)).filter((name) => name.endsWith(ending));
const glue = await filesEnding(".js");
const stamp = release ? await stampWasm() : "";

/** @type {import("esbuild").BuildOptions} */
const common = {
  alias: { "pghorizon-web": join(site, "pghorizon-web.js") },
  outdir: site,
  bundle: true,
  minify: release,
  // wasm-bindgen lists the splitter's module once for each thing that it imports.
  logOverride: { "duplicate-object-key": "silent" },
};
await build({
  ...common,
  entryPoints: ["web/js/boot.ts", "web/styles/index.css"].map((file) => ({ in: file, out: "page" })),
  inject: ["web/js/fetch.ts"],
  define: { BUILD_STAMP: JSON.stringify(stamp) },
  format: "esm",
  banner: { js: "/*! pghorizon, MIT. Includes uPlot, MIT, copyright Leon Sorokin. */" },
});
// A classic script, since a page that was opened from a file cannot start a module as a worker.
await build({
  ...common,
  entryPoints: [{ in: "web/js/worker.ts", out: `worker${stamp}` }],
  inject: ["web/js/worker-fetch.ts"],
  define: { "import.meta.url": '"file:///"' },
  format: "iife",
});
await Promise.all(glue.map((name) => rm(join(site, name))));
await writeFile(join(site, "index.html"), html);
if (release) await writeFile(join(site, "pghorizon.html"), await singleFile());

/** Names the wasm files for their build, so that a tab from an earlier one can never link a piece of this. */
async function stampWasm() {
  const [names, hash] = [await filesEnding(".wasm"), createHash("sha256")];
  for (const name of names.sort()) hash.update(await readFile(join(site, name)));
  const stamp = `-${hash.digest("hex").slice(0, 8)}`;
  for (const name of names) await rename(join(site, name), join(site, name.replace(".wasm", `${stamp}.wasm`)));
  return stamp;
}

/** The page with its script, styles and wasm inside, under a policy that allows just those. */
async function singleFile() {
  const text = (/** @type {string} */ name) => readFile(join(site, name), "utf8");
  const hash = (/** @type {string} */ source) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const [script, styles] = await Promise.all([text("page.js"), text("page.css")]);
  const wasm = await Promise.all([...(await filesEnding(".wasm")), `worker${stamp}.js`].map(carried));
  return [
    ["script-src 'self'", `script-src ${hash(script)}`],
    ["style-src 'self'; connect-src 'self'", `style-src ${hash(styles)}`],
    ["</body>", `${wasm.join("\n")}</body>`],
    ['<link rel="stylesheet" href="page.css">', `<style>${styles}</style>`],
    ['<script type="module" src="page.js"></script>', `<script type="module">${script}</script>`],
  ].reduce((page, [from, to]) => {
    if (!page.includes(from)) throw new Error(`index.html no longer has ${from}`);
    return page.replace(from, () => to);
  }, html);
}

/** @param {string} name */
async function carried(name) {
  const packed = gzipSync(await readFile(join(site, name)), { level: 9 }).toString("base64");
  return `<script type="application/gzip" data-file="${name}">${packed}</script>`;
}
