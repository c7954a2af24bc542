import path from 'node:path';
import { InputError } from '../model/errors';
import { formatList } from '../model/format';
import type { GitOptions, Repository } from './git';

const APPLY = ['apply', '--cached', '--whitespace=nowarn'];

/** The tree that a diff makes of `tree`. Hunks may have moved, but are never applied with fuzz. */
export async function applyDiff(repo: Repository, tree: string, name: string, diff: Buffer): Promise<string> {
  const options = { env: { GIT_INDEX_FILE: path.join(repo.storeFolder, 'patch-index') }, input: diff };
  await repo.store.text(['read-tree', tree], { env: options.env });
  const strip = `-p${await prefixDepth(repo, options)}`;

  const applied = await repo.store.attempt([...APPLY, strip], options);
  if (!applied.ok) {
    if ((await repo.store.attempt([...APPLY, strip, '--reverse', '--check'], options)).ok) {
      throw new InputError(
        `${name} is already applied to the base. Name a commit from before it with --base.`,
      );
    }
    throw new InputError(explainRejection(name, diff.toString(), applied.stderr));
  }
  const result = await repo.store.text(['write-tree'], { env: options.env });
  if (result === tree) throw new InputError(`${name} is empty: it changes nothing.`);
  return result;
}

/** How many leading folders to strip: the count under which the diff's paths best fit the tree. */
async function prefixDepth(repo: Repository, options: GitOptions & { input: Buffer }): Promise<number> {
  if (/^diff --git "?a\/.* "?b\//m.test(options.input.toString('latin1'))) return 1;
  const files = new Set((await repo.store.text(['ls-files', '-z'], { env: options.env })).split('\0'));
  const topFolders = new Set(
    [...files].filter((file) => file.includes('/')).map((file) => file.split('/')[0]),
  );
  const fit = (file: string): number => (files.has(file) ? 2 : Number(topFolders.has(file.split('/')[0])));

  let best = { depth: /^\+\+\+ "?b\//m.test(options.input.toString('latin1')) ? 1 : 0, score: 0 };
  for (let depth = 0; depth <= 8; depth++) {
    const listing = await repo.store.attempt(['apply', '--numstat', '-z', `-p${depth}`], options);
    const paths = listing.stdout.split('\0').map((entry) => entry.replace(/^\S+\t\S+\t/, ''));
    const score = listing.ok ? paths.filter(Boolean).reduce((total, file) => total + fit(file), 0) : 0;
    if (score > best.score) best = { depth, score };
  }
  return best.depth;
}

function explainRejection(name: string, diff: string, stderr: string): string {
  const hunks = [...stderr.matchAll(/^error: patch failed: (.*):(\d+)$/gm)].map(([, file = '', line]) => {
    const section = diff.split(/^(?=\+\+\+ )/m).find((part) => /^\+\+\+ .*/.exec(part)?.[0].includes(file));
    const headers = section?.match(/^@@ -.*? @@/gm) ?? [];
    const index = headers.findIndex((header) => new RegExp(`^@@ -${line}\\b`).test(header));
    return index < 0
      ? `the hunk at line ${line} of ${file}`
      : `hunk ${index + 1} of ${file} (${headers[index]})`;
  });
  const cause =
    hunks.length > 0
      ? `${formatList(hunks)} ${hunks.length > 1 ? 'do' : 'does'} not match`
      : stderr
          .trim()
          .replace(/^error: /gm, '')
          .replaceAll('\n', '; ');
  if (/corrupt|without header|unrecognized|No valid patches|garbage/.test(stderr)) {
    return `${name} is damaged: ${cause}. Save it again, as an attachment rather than pasted text.`;
  }
  return `${name} does not apply to the base: ${cause}. Name the commit it was written against with --base, or rebase it.`;
}
