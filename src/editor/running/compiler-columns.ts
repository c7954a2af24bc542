/** gcc counts columns as a terminal shows them, with a tab stop at every eighth. clang counts characters, as VS Code does. */

const TAB_WIDTH = 8;
const CLANG = /^\d+ (errors?|warnings?)\b.* generated\.$/m;

/** From 1, as `column` is. `output` is all that the compiler said. */
export function characterAt(line: string, column: number, output: string): number {
  if (CLANG.test(output)) return column;
  let shown = 1;
  for (let index = 0; index < line.length; index++) {
    if (shown >= column) return index + 1;
    shown += line[index] === '\t' ? TAB_WIDTH - ((shown - 1) % TAB_WIDTH) : 1;
  }
  return line ? line.length + 1 : column;
}
