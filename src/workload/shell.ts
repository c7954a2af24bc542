import type { Variables } from './statements';

/** What changes how the shell reads the text after it, or else a reference to a variable. */
const TOKEN =
  /(?<!:):(?<quote>['"]?)(?<name>\w+)\k<quote>|\\[^:]|(?<=^|\s)#.*|(?<!<)<<-?[ \t]*(?<mark>['"\\]?)(?<end>[A-Za-z_]\w*)['"]?|\$[(']|['"`()\n]/gm;
const CLOSERS: Record<string, string> = { "'": "'", "$'": "'", '"': '"', '`': '`', '(': ')', '$(': ')' };

/**
 * A script without the file's comments, and with its variables filled in. `:name` is pasted as it is, as in psql.
 * A quoted form is text wherever it stands: the script gets it from `values`, which go in its environment.
 */
export function shellWith(script: string, variables: Variables): { body: string; values: Variables } {
  const values: Variables = {};
  const source = script.replace(/^[ \t]*--([ \t@].*)?$/gm, '');
  const open: string[] = [];
  const documents: { end: string; isLiteral: boolean }[] = [];

  function fill(quote: string, name: string, within: string | undefined): string | undefined {
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (value === undefined || !quote) return value;
    values[`patchbench_${name}`] = value;
    const expansion = `\${patchbench_${name}}`;
    // Inside quotes it is nearly always part of some SQL, where it needs quotes of its own.
    const asSql = quote + value.replaceAll(quote, quote + quote) + quote;
    const inSql = `patchbench_${quote === '"' ? 'name' : 'text'}_${name}`;
    if (!within || !/['"<]/.test(within)) return `"${expansion}"`;
    if (within === "<<'") return asSql;
    values[inSql] = asSql;
    return within.endsWith("'") ? `'"\${${inSql}}"${within}` : `\${${inSql}}`;
  }
  /** From the line break before its first line to the end of its last. */
  function takeDocuments(from: number): [string, number] {
    let [text, at] = ['', from];
    for (const { end, isLiteral } of documents.splice(0)) {
      const length = new RegExp(`^[^]*?(\\n\\t*${end}(?=\\n|$)|$)`).exec(source.slice(at))?.[0].length ?? 0;
      text += source
        .slice(at, (at += length))
        .replace(
          /(?<!:):(['"]?)(\w+)\1/g,
          (all, quote: string, name: string) => fill(quote, name, isLiteral ? "<<'" : '<<') ?? all,
        );
    }
    return [text, at];
  }

  let [body, at] = ['', 0];
  for (let found; (TOKEN.lastIndex = at), (found = TOKEN.exec(source));) {
    const { quote = '', name, mark, end } = found.groups ?? {};
    const within = open.at(-1);
    const isQuoted = !!within && /['"]/.test(within);
    const filled = name === undefined ? undefined : fill(quote, name, within);
    // What only looks like a token here is taken one character at a time.
    const isPlain =
      (name !== undefined && filled === undefined) ||
      (isQuoted && /^[#<]/.test(found[0])) ||
      (isQuoted && found[0] === "$'") ||
      (within === "'" && found[0].startsWith('\\'));
    const token = isPlain ? found[0].slice(0, 1) : found[0];
    body += source.slice(at, found.index);
    if (token === '\n' && !isQuoted && documents.length > 0) {
      const [text, next] = takeDocuments(found.index);
      [body, at] = [body + text, next];
      continue;
    }
    [body, at] = [body + (filled ?? token), found.index + token.length];
    if (end && !isPlain) documents.push({ end, isLiteral: !!mark });
    else if (within && token === CLOSERS[within]) open.pop();
    else if (token in CLOSERS && (!isQuoted || (within === '"' && /^(`|\$\()/.test(token)))) open.push(token);
  }
  return { body: body + source.slice(at), values };
}
