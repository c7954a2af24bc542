/** A statement on one line, without its comments. */
import { tokensOf } from './grammar';

const OF_A_BODY = /^(\$\w*\$)([^]*)\1$/;

/** A string keeps its lines, unless it is a body in a language to which they mean nothing. */
export function folded(sql: string): string {
  const [bytes, tokens] = [Buffer.from(sql), tokensOf(sql)];
  const texts = tokens.map(({ start, end }) => bytes.subarray(start, end).toString());
  const words = texts.map((text) => text.toLowerCase());
  const language = words.includes('language')
    ? words[words.lastIndexOf('language') + 1]
    : words[0] === 'do' && 'plpgsql';
  const parts = tokens.map(({ start }, index) => {
    const text = texts[index] ?? '';
    const [, quote, body = ''] = OF_A_BODY.exec(text) ?? [];
    const isBody =
      quote &&
      ['sql', 'plpgsql'].includes(language || '') &&
      (words[0] === 'do' || words[index - 1] === 'as');
    const gap = index > 0 && start > (tokens[index - 1]?.end ?? 0) ? ' ' : '';
    return gap + (isBody && body.includes('\n') ? `${quote} ${folded(body)} ${quote}` : text);
  });
  return parts.length > 0 ? parts.join('') : sql;
}
