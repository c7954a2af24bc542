/** Ways to write the [file, text, replacement] triples of `writePatch` with short anchors. */

const literal = (text) => text.replace(/[^\w\s]/g, '\\$&');

export const inFile = (file, text, replacement) => [`src/backend/${file}`, text, replacement];
export const inNode = (name, text, replacement) => [inFile(`executor/node${name}.c`, text, replacement)];
export const inType = (name, text, replacement) => [inFile(`utils/adt/${name}.c`, text, replacement)];

/** The first `text` in a function, with all that leads up to it as $1. */
export const within = (name, text) => new RegExp(`^(${name}\\([^]*?)${literal(text)}`, 'm');

/**
 * Replaces whole lines, from the first that has `first` to the next that has `last`, or else deletes them.
 * `place` is a file of the backend, and may end in `:function` to begin the search there. If `first` is in the
 * first line of a block comment's text, the comment's opening goes too. A `last` that ends in a newline takes
 * one more line.
 */
export function lines(place, first, last = '', replacement = '') {
  const [file, name] = place.split(':');
  const lead = name ? `^${name}\\([^]*?` : '';
  const span = `(?:^\\t*/\\*\\n)?^.*${literal(first)}[^]*?${literal(last)}.*\\n`;
  return inFile(file, new RegExp(`(${lead})${span}`, 'm'), `$1${replacement}`);
}

/** Deletes a static function of a file of the backend, with its prototype and the comment above it. */
export const withoutFunction = (file, name) => [
  inFile(file, new RegExp(`^static .*\\b${name}\\([^;]*;\\n`, 'm'), ''),
  inFile(file, new RegExp(`^/\\*.*\\n(?: \\*.*\\n)+static .*\\n${name}\\([^]*?\\n\\}\\n\\n?`, 'm'), ''),
];
