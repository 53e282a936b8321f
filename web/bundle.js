// Trunk's last step: bundles the scripts and styles beside the wasm, and packs a release into one file as well.

import { createHash } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const site = env.TRUNK_STAGING_DIR ?? "";
const release = env.TRUNK_PROFILE === "release";
const bindings = join(site, "pghorizon-web.js");

await build({
  entryPoints: ["web/js/boot.ts", "web/styles/index.css"].map((file) => ({ in: file, out: "page" })),
  alias: { "pghorizon-web": bindings },
  outdir: site,
  bundle: true,
  format: "esm",
  minify: release,
  banner: { js: "/*! pghorizon, MIT. Includes uPlot, MIT, copyright Leon Sorokin. */" },
});
await rm(bindings);
if (release) await writeFile(join(site, "pghorizon.html"), await singleFile());

/** The page with its script, styles and wasm inside, under a policy that allows just those. */
async function singleFile() {
  const text = (/** @type {string} */ name) => readFile(join(site, name), "utf8");
  const hash = (/** @type {string} */ source) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const [html, script, styles] = await Promise.all([text("index.html"), text("page.js"), text("page.css")]);
  const wasm = gzipSync(await readFile(join(site, "pghorizon-web_bg.wasm")), { level: 9 }).toString("base64");
  return [
    ["script-src 'self'", `script-src ${hash(script)}`],
    ["style-src 'self'; connect-src 'self'", `style-src ${hash(styles)}`],
    ["</body>", `<script type="application/gzip" id="wasm">${wasm}</script></body>`],
    ['<link rel="stylesheet" href="page.css">', `<style>${styles}</style>`],
    ['<script type="module" src="page.js"></script>', `<script type="module">${script}</script>`],
  ].reduce((page, [from, to]) => {
    if (!page.includes(from)) throw new Error(`index.html no longer has ${from}`);
    return page.replace(from, () => to);
  }, html);
}
