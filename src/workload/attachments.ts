/** The files that a workload names, which are stored with it so that a resume and a recipe have them. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { readUserText } from '../system/files';
import { mayBeReadBy } from '../system/readable-files';
import { lex } from './lexer';
import { withoutPrompts } from './pasted';
import { includedBy } from './steps';

const MOST_BYTES = 2 ** 20;
const MOST_FILES = 100;

/** An included file that is larger, or that the script has yet to write, is left to psql. */
export async function readAttachments(
  file: string,
  text: string,
): Promise<Record<string, string> | undefined> {
  const files = new Map<string, string>();
  const mayRead = mayBeReadBy({ path: file, text });
  async function follow(source: string, fileName: string): Promise<void> {
    const written = [...source.matchAll(/\\(?:o|out|g|w)\s+'?([^\s']+)/g)].map(([, name]) => name);
    for (const piece of lex(withoutPrompts(source.replace(/\r\n?/g, '\n')), fileName)) {
      const name = piece.kind === 'marker' && piece.name === 'module' ? piece.argument : includedBy(piece);
      if (!name || files.has(name) || written.includes(name) || files.size >= MOST_FILES) continue;
      const target = path.resolve(path.dirname(file), name);
      const status = await stat(target).catch(() => undefined);
      if (!status?.isFile() || status.size > MOST_BYTES) continue;
      // We read it with the user's rights, and a stranger's script could name any file.
      if (!mayRead(target) && !(piece.kind === 'marker' && target.endsWith('.c'))) continue;
      const content = await readUserText(target);
      files.set(name, content);
      if (piece.kind === 'meta') await follow(content, target);
    }
  }
  if (/@module|\\i/i.test(text)) await follow(text, file);
  return files.size > 0 ? Object.fromEntries(files) : undefined;
}
