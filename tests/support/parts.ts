// Reads a scenario's text part by part, apart from the code under test. It takes files with one table for each part.

/** The text of each part by its path, such as `node.sub`. What comes before the first is under "". */
export type Parts = Map<string, string>;

export function partsOf(text: string): Parts {
  const parts: Parts = new Map();
  // A table starts at the comments above it.
  for (const table of text.split(/^(?<!^#.*\n)(?=(?:#.*\n)*\[)/m)) {
    const path = /^\[(\w+\.\w+)/m.exec(table)?.[1] ?? "";
    parts.set(path, `${parts.get(path) ?? ""}${table.trim()}\n`);
  }
  return parts;
}

export const nameOf = (path: string): string => path.split(".")[1];

/** As the page names a part: `server sub` for `node.sub`. */
export const labelOf = (path: string): string => path.replace(/^node\./, "server.").replace(".", " ");

export function valueIn(parts: Parts, path: string, key: string): string {
  return new RegExp(`^${key} = "?([^"\\n]*)`, "m").exec(parts.get(path) ?? "")?.[1] ?? "";
}

export function ofSection(parts: Parts, section: string): string[] {
  return [...parts.keys()].filter((path) => path.startsWith(`${section}.`));
}

/** The paths of the parts that came, went or changed. */
export function differing(before: Parts, after: Parts): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

/** The name of the server that a part is or works on. */
export function serverOf(parts: Parts, path: string): string {
  return valueIn(parts, path, "node") || valueIn(parts, path, "to") || nameOf(path);
}

export function workloadsOn(parts: Parts, server: string): string[] {
  return ofSection(parts, "workload").filter((path) => valueIn(parts, path, "node") === server);
}

/** A part, those that name it, and so on. */
export function withDependents(parts: Parts, path: string): string[] {
  const found = new Set([path]);
  for (const known of found) {
    for (const [other, text] of parts) if (text.includes(`"${nameOf(known)}"`)) found.add(other);
  }
  return [...found];
}
