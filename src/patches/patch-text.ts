import { decodeWords } from 'postal-mime';
import { withoutByteOrderMark } from '../system/files';
import { contextToUnified } from './context-diff';

export interface Document {
  name: string;
  bytes: Buffer;
}

export interface Patch {
  name: string;
  /** One character a byte, so that files in any encoding come through unchanged. Absent if it has no diff. */
  diff?: string;
  subject?: string;
  /** What stands in the subject's brackets, such as "PATCH v2 1/3", with what a list put before them. */
  tag?: string;
  baseCommit?: string;
  isEmptyCommit?: boolean;
}

const DIFF_START = /^(diff --git .*|--- .*\r?\n\+\+\+ .*\r?\n@@ .*|\*\*\* .*\r?\n--- .*\r?\n\*{15}.*)$/m;

export function isCoverLetter({ tag = '' }: Pick<Patch, 'tag'>): boolean {
  return /\b0+\/\d+/.test(tag);
}

/** What `git format-patch` makes of a commit that changes nothing: unlike a file cut short, it has its signature. */
const EMPTY_COMMIT = /^From [0-9a-f]{40,64} [^]*\n-- \n\d.*\s*$/;

export function hasDiff(text: string): boolean {
  return DIFF_START.test(text);
}

export function readPatch({ name, bytes }: Document): Patch {
  let text = withoutByteOrderMark(name, bytes).toString('latin1');
  const start = DIFF_START.exec(text);
  // A carriage return on the diff's own header was added in transit. One only on content belongs there.
  if (!start || text[start.index + start[0].length] === '\r') text = text.replaceAll('\r\n', '\n');

  const preamble = text.slice(0, DIFF_START.exec(text)?.index);
  const folded = /^Subject: *(.*(?:\n[ \t].*)*)/m.exec(preamble)?.[1];
  const subject =
    folded &&
    decodeWords(
      Buffer.from(folded, 'latin1')
        .toString()
        .replace(/\n[ \t]+/g, ' '),
    );
  const diff = text.slice(preamble.length).replace(/\n?$/, '\n');
  const [brackets = ''] = /^(\[[^\]]*\]\s*)+/.exec(subject ?? '') ?? [];
  const tag = brackets.replace(/[[\]\s]+/g, ' ').trim() || undefined;
  // The diff in a cover letter is against the series' last version.
  const isInterdiff = isCoverLetter({ tag }) && /^Interdiff\b.*:$/m.test(preamble);
  return {
    name,
    diff: start && !isInterdiff ? contextToUnified(diff, name) : undefined,
    subject: subject?.slice(brackets.length),
    tag,
    isEmptyCommit: !start && !isCoverLetter({ tag }) && EMPTY_COMMIT.test(text),
    baseCommit: /^base-commit: *([0-9a-f]{7,64})\s*$/m.exec(text)?.[1],
  };
}
