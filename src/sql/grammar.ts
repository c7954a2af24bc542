/** PostgreSQL's own parser and scanner, loaded at their first use. */
import { readFileSync } from 'node:fs';
import type { Node, ParseResult, ScanResult, ScanToken } from 'libpg-query';
// The package's main module starts loading when it is imported, and can only be awaited.
import instantiate from 'libpg-query/wasm/libpg-query.js';
import { packageFile } from '../system/paths';
import { compilingOnce } from '../system/wasm';

type Entry = '_wasm_parse_query_detailed' | '_wasm_scan';
type Memory = '_malloc' | '_free' | '_wasm_free_detailed_result';

interface Library extends Record<Entry | Memory, (at: number) => number> {
  stringToUTF8(text: string, at: number, size: number): void;
  UTF8ToString(at: number): string;
  getValue(at: number, type: 'i32'): number;
}

/** The fields of the C struct that an entry returns. */
const OFFSETS = { hasFailed: 0, message: 4, json: 28 };
/** A tree takes some hundred times the memory of its text. */
const LONGEST_SQL = 2 ** 20;

let library: Library | undefined;

/** Nothing, unless the grammar knows it as one statement. */
export function parse(sql: string): Node | undefined {
  const { stmts = [] } = resultOf<ParseResult>('_wasm_parse_query_detailed', sql) ?? {};
  return stmts.length === 1 ? stmts[0]?.stmt : undefined;
}

/** Without comments. Their offsets are in bytes. */
export function tokensOf(sql: string): ScanToken[] {
  const { tokens = [] } = resultOf<ScanResult>('_wasm_scan', sql) ?? {};
  return tokens.filter(({ tokenName }) => !tokenName.endsWith('_COMMENT'));
}

/** Whether some statement begins with the first word of this text. */
export function beginsStatement(text: string): boolean {
  const [word] = /^\s*[a-z]+\b/i.exec(text) ?? [];
  const { json, message } = word ? call('_wasm_parse_query_detailed', word) : {};
  return !!json || !!message?.includes('at end of input');
}

function resultOf<T>(entry: Entry, sql: string): T | undefined {
  const { json } = sql.length > LONGEST_SQL ? {} : call(entry, sql);
  return json ? (JSON.parse(json) as T) : undefined;
}

function call(entry: Entry, sql: string): { json?: string; message?: string } {
  const wasm = (library ??= load());
  const size = Buffer.byteLength(sql) + 1;
  const input = wasm._malloc(size);
  wasm.stringToUTF8(sql, input, size);
  try {
    const output = wasm[entry](input);
    const read = (field: keyof typeof OFFSETS): number => wasm.getValue(output + OFFSETS[field], 'i32');
    const field = read('hasFailed') ? 'message' : 'json';
    const answer = { [field]: wasm.UTF8ToString(read(field)) };
    wasm._wasm_free_detailed_result(output);
    wasm._free(input);
    return answer;
  } catch {
    // Deep nesting overflows our stack, which leaves the instance corrupt.
    library = undefined;
    return {};
  }
}

function load(): Library {
  const bytes = readFileSync(packageFile('dist', 'libpg-query.wasm'));
  using _once = compilingOnce();
  const options = { compiledWasm: new WebAssembly.Module(bytes) };
  void instantiate(options);
  return options as unknown as Library;
}
