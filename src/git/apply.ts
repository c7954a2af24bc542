import path from 'node:path';
import { InputError } from '../model/errors';
import { formatList } from '../model/format';
import type { GitOptions, Repository } from './repository';

const APPLY = ['apply', '--cached', '--whitespace=nowarn'];

/** The tree that a diff makes of `tree`. Hunks may have moved, but are never applied with fuzz. */
export async function applyDiff(repo: Repository, tree: string, name: string, diff: Buffer): Promise<string> {
  const options = { env: { GIT_INDEX_FILE: path.join(repo.storeFolder, 'patch-index') }, input: diff };
  await repo.store.text(['read-tree', tree], { env: options.env });
  const apply = [...APPLY, `-p${await prefixDepth(repo, options)}`];
  if (lacksContext(diff.toString('latin1'))) {
    await requireSameFiles(repo, tree, name, diff.toString('latin1'));
    apply.push('--unidiff-zero');
  }

  const applied = await repo.store.attempt(apply, options);
  if (!applied.ok) {
    if ((await repo.store.attempt([...apply, '--reverse', '--check'], options)).ok) {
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

/** As `diff -U0` makes it. Git takes a hunk with no lines around it to be at the end of its file. */
function lacksContext(diff: string): boolean {
  return (
    /^@@ -[1-9]\d*,0 |^@@ -\S+ \+[1-9]\d*,0 /m.test(diff) ||
    (/^@@ -(?!0,0 |1[, ])/m.test(diff) && !/^@@ .*\n([-+\\].*\n)*( |\r?\n[ +@-])/m.test(diff))
  );
}

/** Nothing shows where the hunks belong but their numbers, which hold only for the very file that was compared. */
async function requireSameFiles(repo: Repository, tree: string, name: string, diff: string): Promise<void> {
  const blobs = await repo.store.text(['ls-tree', '-r', tree]);
  for (const section of diff.split(/^(?=diff )/m).filter((each) => /^@@ -[1-9]/m.test(each))) {
    const blob = /^index ([0-9a-f]{7,})\.\./m.exec(section)?.[1];
    if (blob && blobs.includes(` blob ${blob}`)) continue;
    const file = /^\+\+\+ (\S+)/m.exec(section)?.[1]?.replace(/^b\//, '');
    throw new InputError(
      `${name} has no context lines, and does not show that it was made from the base's ${file}, so its lines could land anywhere. Make it again without -U0, or name its base with --base.`,
    );
  }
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
