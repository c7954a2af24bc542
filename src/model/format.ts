/** Numbers and lists as people read them. */

export function formatMs(ms: number): string {
  if (ms >= 100_000) return `${(ms / 1000).toFixed(0)} s`;
  return `${formatNumber(ms)} ms`;
}

/** Three significant digits, but never fewer than the whole number has. */
export function formatNumber(value: number): string {
  return Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

export function formatRatio(ratio: number): string {
  if (ratio >= 10_000) return `${ratio.toPrecision(2)}x`;
  if (ratio < 0.1) return `${ratio.toPrecision(2)}x`;
  return `${ratio.toFixed(ratio >= 100 ? 0 : ratio >= 5 ? 1 : Math.abs(ratio - 1) < 0.05 ? 3 : 2)}x`;
}

/** With more digits where the usual ones would make the two alike, or hide on which side of 1 a bound lies. */
export function formatBounds(low: number, high: number): [string, string] {
  let texts: [string, string] = [formatRatio(low), formatRatio(high)];
  const misleads = (): boolean =>
    (texts[0] === texts[1] && high - low > low * 1e-6) ||
    [low, high].some((bound, index) => bound !== 1 && parseFloat(texts[index] ?? '') === 1);
  for (let digits = 4; digits <= 7 && misleads(); digits++) {
    texts = [`${low.toPrecision(digits)}x`, `${high.toPrecision(digits)}x`];
  }
  return texts;
}

/** A ratio as a rise or fall: "+11%", or from twofold on "2.42x more" and "31.3x less". */
export function formatChange(ratio: number): string {
  return isTwofold(ratio) ? formatTimes(ratio, 'more', 'less') : formatRise(ratio);
}

export function isTwofold(ratio: number): boolean {
  return ratio >= 2 || (ratio > 0 && ratio <= 0.5);
}

/** Never below 1, so that the word alone gives the direction. */
export function formatTimes(ratio: number, above = '', below = ''): string {
  return `${formatRatio(Math.max(ratio, 1 / ratio))} ${ratio < 1 ? below : above}`.trimEnd();
}

/** In percent, with as many digits as it takes to see on which side of nothing it lies. */
export function formatRise(ratio: number): string {
  const percent = (ratio - 1) * 100;
  const size = Math.abs(percent);
  const isNearlyAll = ratio > 0 && ratio < 0.01;
  return `${percent < 0 ? '-' : '+'}${size.toFixed(size < 1 || isNearlyAll ? 2 : size < 9.95 ? 1 : 0)}%`;
}

export function formatPercent(share: number): string {
  const percent = share * 100;
  return `${percent.toFixed(Math.abs(percent) < 10 ? 1 : 0)}%`;
}

export function formatBytes(bytes: number): string {
  const units = ['bytes', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${formatNumber(bytes / 1024 ** power)} ${units[power]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function queriesText(count: number): string {
  return `${count} ${count === 1 ? 'query' : 'queries'}`;
}

export function formatList(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

export function formatSettings(settings: Record<string, string>): string[] {
  return Object.entries(settings).map(([name, value]) => `${name}=${value}`);
}

/** A command as it would be typed in a POSIX shell. */
export function formatCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}

const ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', "'": "\\'", '\\': '\\\\' };

/** For a person to paste into bash or zsh: on one line, with no control character in it. */
export function formatTypedCommand(words: readonly string[]): string {
  const escape = (letter: string): string =>
    ESCAPES[letter] ?? `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return words
    .map((word) =>
      /\p{Cc}/u.test(word) ? `$'${word.replace(/[\p{Cc}'\\]/gu, escape)}'` : formatCommand([word]),
    )
    .join(' ');
}

export function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

export function abridge(names: readonly string[], most = 20): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}
