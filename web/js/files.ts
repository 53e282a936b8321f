// Files and the clipboard.

export function saveBlob(name: string, blob: Blob): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  // Safari reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function saveText(name: string, text: string): void {
  saveBlob(name, new Blob([text], { type: "application/octet-stream" }));
}

/** Tells `done` whether the browser allowed it. */
export function copyText(text: string, done: (copied: boolean) => void): void {
  // There is no clipboard on a page that came over plain HTTP.
  const written = navigator.clipboard?.writeText(text) ?? Promise.reject(new Error("no clipboard"));
  written.then(() => done(true), () => done(false));
}

export function readBytes(file: Blob, done: (bytes?: Uint8Array) => void): void {
  file.arrayBuffer().then((buffer) => done(new Uint8Array(buffer)), () => done());
}
