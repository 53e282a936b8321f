// Installs the npm packages, unless those of this lock file are there already. Trunk runs it as a hook.

import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const STAMP = "node_modules/.installed-lock";
const wanted = readFileSync("package-lock.json");

if (!existsSync(STAMP) || !wanted.equals(readFileSync(STAMP))) {
  execSync("npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error", { stdio: "inherit" });
  writeFileSync(STAMP, wanted);
}
