/** The bindings that wasm-bindgen writes for this crate. */
declare module "pghorizon-esm" {
  export default function start(options: { module_or_path: ArrayBuffer }): Promise<unknown>;
  export function preset_names(): string[];
  export function preset_text(name: string): string | undefined;
  export function run_json(text: string, paths: string[], values: string[], interval_s?: number): string;
}

/** The wasm, gzipped and in base64. */
declare module "pghorizon-esm/wasm" {
  const packed: string;
  export default packed;
}
