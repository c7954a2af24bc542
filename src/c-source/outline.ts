import { sortedLastIndexBy } from 'es-toolkit/compat';
import { Language, Parser, type Node } from 'web-tree-sitter';
import { packageFile } from '../system/paths';
import { compilingOnce } from '../system/wasm';

/** Lines count from 1. */
export interface CFunction {
  name: string;
  firstLine: number;
  lastLine: number;
}

export interface CallSite {
  line: number;
  function: string;
}

export interface Outline {
  functions: CFunction[];
  /** Calls that begin a read stream. */
  streamCalls: CallSite[];
  /** Calls of ReadBufferExtended in a loop, which might become a stream. */
  readLoops: CallSite[];
}

const STREAM_BEGIN = /^read_stream_begin_(smgr_)?relation$/;
const READ_CALLS = /\b(read_stream_begin_(smgr_)?relation|ReadBufferExtended)\b/g;
const LOOPS = new Set(['for_statement', 'while_statement', 'do_statement']);

let parser: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  using _once = compilingOnce();
  await Parser.init({ locateFile: () => packageFile('dist', 'web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(packageFile('dist', 'tree-sitter-c.wasm')));
}

/** PostgreSQL's macros leave errors in most syntax trees, which are used all the same. */
export async function outlineC(text: string): Promise<Outline> {
  const tree = (await (parser ??= loadParser())).parse(text);
  const outline: Outline = { functions: [], streamCalls: [], readLoops: [] };
  if (!tree) return outline;
  try {
    outline.functions = findFunctions(tree.rootNode);
    for (const match of text.matchAll(READ_CALLS)) {
      const node = tree.rootNode.descendantForIndex(match.index, match.index + match[0].length);
      if (node?.type !== 'identifier' || node.parent?.type !== 'call_expression') continue;
      const line = node.startPosition.row + 1;
      const caller = functionAt(outline.functions, line);
      if (!caller || STREAM_BEGIN.test(caller.name)) continue;
      const site = { line, function: caller.name };
      if (STREAM_BEGIN.test(match[0])) outline.streamCalls.push(site);
      else if (isInLoop(node)) outline.readLoops.push(site);
    }
    return outline;
  } finally {
    tree.delete();
  }
}

/** By halving, since `functions` are in the file's order. */
export function functionAt(functions: readonly CFunction[], line: number): CFunction | undefined {
  const after = sortedLastIndexBy(functions, { firstLine: line } as CFunction, ({ firstLine }) => firstLine);
  const found = functions[after - 1];
  return found && line <= found.lastLine ? found : undefined;
}

/** The same call sites as `outlineC`, found quickly by parsing only the functions that may have one. */
export async function findReadSites(text: string): Promise<Omit<Outline, 'functions'>> {
  const code = blankComments(text);
  let at = 0;
  const kept = code.split(/(?<=^\}[ \t]*\r?\n)/m).map((piece) => {
    const original = text.slice(at, (at += piece.length));
    return piece.search(READ_CALLS) >= 0 ? original : original.replace(/.+/g, '');
  });
  return outlineC(kept.join(''));
}

export const LITERAL_OR_COMMENT = /"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|\/\*[^]*?\*\/|\/\/.*/g;

/** Every other character stays where it was. */
export function blankComments(text: string): string {
  return text.replace(LITERAL_OR_COMMENT, (token) =>
    token.startsWith('/') ? token.replace(/.+/g, (line) => ' '.repeat(line.length)) : token,
  );
}

function findFunctions(root: Node): CFunction[] {
  const functions: CFunction[] = [];
  for (const node of root.descendantsOfType('function_definition')) {
    // An indented one is a loop macro such as foreach(), misread.
    if (node.startPosition.column > 0 && node.startPosition.row < (functions.at(-1)?.lastLine ?? 0)) continue;
    const declarator = node.childForFieldName('declarator')?.descendantsOfType('function_declarator')[0];
    const name = declarator?.childForFieldName('declarator')?.text;
    if (name) {
      functions.push({ name, firstLine: node.startPosition.row + 1, lastLine: node.endPosition.row + 1 });
    }
  }
  return functions;
}

function isInLoop(node: Node): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) if (LOOPS.has(outer.type)) return true;
  return false;
}
