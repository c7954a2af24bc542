/** What the timed statements of a posted script are called. */

const LONGEST_NAME = 32;
const COMMENT = /^\s*(?:--+(.*)|\/\*+(.*?)\*+\/\s*)$/;
/** A marker, a statement that was commented out, or the pasted output of the one before. */
const NO_TITLE = /^\s*[@\\]|;\s*$|\btime:|\d\s*ms\b|\(\d+ rows?\)|\(cost=|\|/i;
const NUMBERED = /^query_([1-9]\d*)$/;

/** Each by the comment just above its line, or else by its place. */
export function queryNames(text: string, lines: number[]): string[] {
  const all = text.split('\n');
  const titles = lines.map((line) => titleAbove(all, line));
  const names = titles.map((title, index) =>
    title && titles.indexOf(title) !== titles.lastIndexOf(title) ? `${title}_${index + 1}` : title,
  );
  return names.map((name, index) =>
    name && !NUMBERED.test(name) && names.indexOf(name) === index ? name : `query_${index + 1}`,
  );
}

/** Whatever its comment says, the second is also query_2. Stored runs and recipes may have it so. */
export function placeOfQuery(name: string): number {
  return Number(NUMBERED.exec(name)?.[1] ?? 0) - 1;
}

function titleAbove(lines: string[], line: number): string {
  let title = '';
  for (let at = line - 2; at >= 0; at--) {
    const comment = COMMENT.exec(lines[at] ?? '');
    const words = comment?.[1] ?? comment?.[2];
    if (words === undefined || NO_TITLE.test(words)) break;
    title = nameOf(words) || title;
  }
  return title;
}

function nameOf(comment: string): string {
  const name = (comment.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('_');
  return name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME + 1).replace(/_[^_]*$|.$/u, '') : name;
}
