declare module 'libpg-query/wasm/libpg-query.js' {
  /** Given a compiled module, it has added its exports to `options` by the time that it returns. */
  export default function instantiate(options: { compiledWasm: WebAssembly.Module }): Promise<unknown>;
}
