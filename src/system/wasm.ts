/** Our parsers have a few huge functions. V8 would spend a second optimising them on another thread, perhaps beside a sample. */
import { setFlagsFromString } from 'node:v8';

const LATER_COMPILATION = ['wasm-lazy-compilation', 'wasm-dynamic-tiering', 'wasm-tier-up'];

/** A module that is compiled before this is disposed of is compiled once, and quickly. */
export function compilingOnce(): Disposable {
  for (const flag of LATER_COMPILATION) setFlagsFromString(`--no-${flag}`);
  return { [Symbol.dispose]: () => LATER_COMPILATION.forEach((flag) => setFlagsFromString(`--${flag}`)) };
}
