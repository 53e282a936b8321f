/** The bindings that wasm-bindgen writes for the page's crate. */
declare module "pghorizon-web" {
  export default function start(options: { module_or_path: string }): Promise<unknown>;
  export function work(task: string, done: (answer?: string) => void): void;
}
