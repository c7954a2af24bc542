import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { openRepository } from '../../src/git/repository';
import { InputError } from '../../src/model/errors';
import { readPatch } from '../../src/patches/patch-text';
import { unpack } from '../../src/patches/unpack';
import { resolveSides } from '../../src/plan/sides';
import { temporaryFolders } from '../support/folders';
import { commit, fingerprint, git, initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const lines = (name, count = 30) =>
  Array.from({ length: count }, (_, index) => (index % 7 === 3 ? '\n' : `${name} ${index}\n`)).join('');
const sh = (script, cwd, input) => execFileSync('sh', ['-c', script], { cwd, input });

const repo = initRepository(makeFolder(), {
  'src/a.txt': lines('a'),
  'src/b.txt': lines('b'),
  'src/gone.txt': 'gone\n',
  'top.txt': lines('top'),
});
git(repo, 'switch', '--quiet', '--create', 'series');
commit(repo, 'Premier: é', {
  'src/a.txt': lines('a').replace('a 2\n', 'a two é\n').replace('a 25\n', ''),
  'src/new.txt': 'no newline',
});
const TREE = commit(repo, 'Second', {
  'src/a.txt': `${lines('a').replace('a 2\n', 'a 2 again\n').replace('a 25\n', '')}end\n`,
  'src/gone.txt': null,
  'top.txt': `first\n${lines('top')}`,
});
git(repo, 'switch', '--quiet', 'master');

const [ONE, TWO] = ['series~', 'series'].map(
  (rev) => `${git(repo, 'format-patch', '-1', '--stdout', rev)}\n`,
);
const SERIES = { 'v2-0001-one.patch': ONE, 'v2-0002-two.patch': TWO };
const WHOLE = `${git(repo, 'diff', '--no-renames', 'master', 'series')}\n`;
const NO_CONTEXT = `${git(repo, 'diff', '-U0', 'master', 'series')}\n`;
const WITH_EMPTY = {
  '0001-one.patch': ONE,
  '0002-nothing.patch': `From ${'1'.repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: [PATCH 2/3] Nothing\n\n-- \n2.39.5\n\n`,
  '0003-two.patch': TWO,
};
const trees = makeFolder();
sh(
  `mkdir old new; git -C '${repo}' archive master | tar x -C old; git -C '${repo}' archive series | tar x -C new`,
  trees,
);
const plainDiff = (options) => sh(`diff -rN ${options} old new; true`, trees).toString();
const tar = (flag, files = SERIES) => sh(`tar c${flag} .`, makeFolder(files));

function mail(attachments, encoding = 'base64') {
  const encode = (text) =>
    encoding === 'base64'
      ? Buffer.from(text).toString('base64').replace(/.{76}/g, '$&\n')
      : Buffer.from(text)
          .toString('latin1')
          .replace(/[=\x80-\xff]| $/gm, (byte) => `=${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const parts = Object.entries(attachments).map(
    ([name, text]) =>
      `--x\nContent-Type: text/x-patch\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: ${encoding}\n\n${encode(text)}\n`,
  );
  return `From: test@example.invalid\nSubject: Re: a thread\nContent-Type: multipart/mixed; boundary="x"\n\n--x\nContent-Type: text/plain\n\n> diff --git a/x b/x\nSee attached.\n${parts.join('')}--x--\n`;
}
const inMbox = (message) => `From test@example.invalid Mon Mar  2 10:00:00 2026\n${message}\n`;

/** `named` are the arguments, within a folder of `files`; by default each file. */
async function resolve(files, named = Object.keys(files), request = {}, folder = repo) {
  const place = makeFolder(files);
  await using repository = await openRepository(folder);
  return await resolveSides(repository, {
    repo: folder,
    conditions: {},
    patches: named.map((name) => path.join(place, name)),
    ...request,
  });
}

const tagged = (tag, patch) => patch.replace('[PATCH]', tag);

describe('every form gives the same tree', () => {
  const before = fingerprint(repo);
  test.concurrent.each([
    ['a series, named in order', SERIES],
    ['a folder', SERIES, ['.']],
    ['a folder without versions', { '0001-one.patch': ONE, '0002-two.patch': TWO }, ['.']],
    [
      'a folder with dated versions',
      { 'v20231124-0001-one.patch': ONE, 'v20231124-0002-two.patch': TWO, 'v20230101-0001-old.patch': ONE },
      ['.'],
    ],
    ['files named one by one, whatever their numbers', { '0007-one.txt': ONE, '0007-two': TWO }],
    ['a glob with a cover letter', { '0000-cover.patch': 'Subject: [PATCH 0/2] Cover\n\nText\n', ...SERIES }],
    ['a version in a subject', { '0001-Use-UUID-v7-keys.patch': ONE, '0002-two.patch': TWO }, ['.']],
    [
      'a subject that ends in one',
      { '0001-Use-v7.patch': ONE.replace(/^Subject: .*/m, 'Subject: [PATCH] Use v7'), '0002-two.patch': TWO },
      ['.'],
    ],
    [
      'versions added by hand',
      { '0001-one-v1.patch': TWO, '0001-one-v2.patch': ONE, '0002-two-v2.patch': TWO },
      ['.'],
    ],
    ['files with versions of their own', { '1-one-v4.patch': ONE, '2-two-v1.patch': TWO }, ['.']],
    [
      'a file with a version, and one without',
      { '1-one.patch': ONE, '2-two-v2.patch': TWO, '2-two.patch': ONE },
      ['.'],
    ],
    [
      'a series that has become shorter',
      { ...SERIES, 'v1-0001-one.patch': ONE, 'v1-0003-gone.patch': ONE },
      ['.'],
    ],
    ['versions of one unnumbered file', { 'fix.patch': TWO, 'fix-v2.diff': WHOLE }, ['.']],
    ...[
      '[PATCHv3 #/2]',
      '[PATCH,V3,#/2]',
      '[RFC PATCH v3 #/2]',
      '[HACKERS] [PATCH v3 #/2]',
      '[PATCH][v3][#/2]',
    ].map((tag) => [
      `an mbox with the tag ${tag}`,
      {
        m:
          tagged('[PATCH v2 1/1]', TWO) +
          tagged(tag.replace('#', '2'), TWO) +
          tagged(tag.replace('#', '1'), ONE),
      },
    ]),
    [
      'an mbox in which one patch has become two',
      { m: TWO + tagged('[PATCH v2 1/2]', ONE) + tagged('[PATCH v2 2/2]', TWO) },
    ],
    ['short numbers', { '1_one.patch': ONE, '02-two.patch': TWO }, ['.']],
    ['a folder with an empty commit', WITH_EMPTY, ['.']],
    ['a glob with an empty commit', WITH_EMPTY],
    [
      'a cover letter with an interdiff',
      {
        m: `${git(repo, 'format-patch', '--stdout', '--cover-letter', '--interdiff=series~', 'master..series')}\n`,
      },
    ],
    ['git diff without context', { p: NO_CONTEXT }],
    ['git diff', { p: WHOLE }],
    ['git diff without prefixes', { p: `${git(repo, 'diff', '--no-prefix', 'master', 'series')}\n` }],
    [
      'git diff with other prefixes',
      { p: `${git(repo, 'diff', '--src-prefix=i/', '--dst-prefix=w/', 'master', 'series')}\n` },
    ],
    ['diff -u', { p: plainDiff('-u') }],
    ['diff -u without prefixes', { p: plainDiff('-u').replace(/^(---|\+\+\+) (old|new)\//gm, '$1 ') }],
    ['a context diff', { p: plainDiff('-c') }],
    ['a context diff with trailing spaces stripped', { p: plainDiff('-c').replace(/ +$/gm, '') }],
    ['CRLF', { one: ONE.replaceAll('\n', '\r\n'), two: TWO.replaceAll('\n', '\r\n') }],
    ['a BOM and no last newline', { p: `\uFEFF${WHOLE.trimEnd()}` }],
    ['UTF-16 with CRLF', { p: Buffer.from(`\uFEFF${WHOLE.replaceAll('\n', '\r\n')}`, 'utf16le') }],
    ['gzip, under any name', { 'p.patch': gzipSync(WHOLE) }],
    ['bzip2', { 'p.bz2': sh('bzip2', trees, WHOLE) }],
    [
      'a folder of gzipped patches',
      { 'v2-0001-one.patch.gz': gzipSync(ONE), 'v2-0002-two.patch.gz': gzipSync(TWO) },
      ['.'],
    ],
    ['tar.gz', { archive: tar('z') }],
    ['tar.bz2', { archive: tar('j') }],
    [
      'zip',
      {
        archive: zipSync({
          'd/v2-0002-two.patch': Buffer.from(TWO),
          'd/v2-0001-one.patch': Buffer.from(ONE),
          '__MACOSX/d/._v2-0001-one.patch': Buffer.from('x'),
        }),
      },
    ],
    [
      'a mail with attachments out of order',
      {
        m: mail({
          'v2-0002-two.patch': TWO,
          'nocfbot-0003-x.patch': ONE,
          'notes.txt': ONE,
          'v2-0001-one.patch': ONE,
        }),
      },
    ],
    ['a quoted-printable mail with CRLF', { m: mail(SERIES, 'quoted-printable').replaceAll('\n', '\r\n') }],
    [
      'a mail with the diff in its body',
      { m: `From: test@example.invalid\nSubject: A patch\n\nHere:\n\n${WHOLE}\n-- \nBye\n` },
    ],
    [
      'an mbox from format-patch',
      { m: `${git(repo, 'format-patch', '--stdout', '--cover-letter', 'master..series')}\n` },
    ],
    [
      'an mbox of a thread with two versions',
      { m: inMbox(mail({ 'v1-0001-old.patch': TWO })) + inMbox(mail(SERIES, 'quoted-printable')) },
    ],
  ])('%s', async (_, files, named) => {
    expect((await resolve(files, named)).sides[1].tree).toBe(TREE);
  });

  test('and the checkout is as it was', () => expect(fingerprint(repo)).toBe(before));
});

test('a folder gives its newest version by number, and says what it left out', async () => {
  const files = {
    'v9-0001-old.patch': ONE,
    'v10-0001-one.patch': ONE,
    'v10-0002-two.patch': TWO,
    'nocfbot.v10-0003.patch': ONE,
    'v10-0004-x.txt': ONE,
    'photo.png': 'x',
  };
  const { sides, notes } = await resolve(files, ['.'], { eachCommit: true });
  expect(sides.map(({ name, subject }) => [name, subject])).toEqual([
    ['base', 'Base'],
    ['0001', 'Premier: é'],
    ['0002', 'Second'],
  ]);
  expect(notes[0]).toMatch(/: v10-0001-one.patch, v10-0002-two.patch.$/);
  for (const part of [
    '(older version): v9-0001',
    'nocfbot): nocfbot.v10',
    '.txt file): v10-0004',
    '(no diff): photo.png',
  ]) {
    expect(notes.join()).toContain(part);
  }
});

test.concurrent.each([
  [
    'two files with one number',
    { ...SERIES, 'v2-0002-other.patch': TWO },
    ['.'],
    /v2-0002-other.patch and v2-0002-two.patch share the number 0002/,
  ],
  [
    'a gap',
    { 'v2-0001-one.patch': ONE, 'v2-0003-two.patch': TWO },
    ['.'],
    /0002 is missing between v2-0001-one.patch and v2-0003-two.patch/,
  ],
  [
    'a patch that lost its diff',
    { ...WITH_EMPTY, '0002-nothing.patch': ONE.slice(0, 150) },
    ['.'],
    /0002 is missing/,
  ],
  [
    'no context, against another file',
    { p: NO_CONTEXT.replace(/^index [0-9a-f]{3}/m, 'index fff') },
    undefined,
    /no context lines.*src\/a.txt/,
  ],
  [
    'a file that was either dropped or left as it was',
    { '1-one-v1.patch': ONE, '1-one-v2.patch': ONE, '2-two-v1.patch': TWO },
    ['.'],
    /2-two-v1.patch has a lower version than 1-one-v2.patch, but no newer file has its number or name/,
  ],
  [
    'a series of which only a part was sent again',
    { m: tagged('[PATCH 1/2]', ONE) + tagged('[PATCH 2/2]', TWO) + tagged('[PATCH v2 1/2]', ONE) },
    undefined,
    /message 2 has a lower version/,
  ],
  [
    'unnumbered files with their own versions',
    { 'one-v4.patch': ONE, 'two-v1.patch': TWO },
    ['.'],
    /two-v1.patch has a lower version/,
  ],
  ['no first patch', { '0002-two.patch': TWO }, ['.'], /0001 is missing before 0002-two.patch/],
  [
    'a damaged part of the newest version',
    { ...SERIES, 'v3-0001-x.patch.gz': gzipSync(ONE).subarray(0, 40) },
    ['.'],
    /v3-0001-x.patch.gz is damaged/,
  ],
  [
    'a hunk that does not fit',
    { p: WHOLE.replace(' a 23\n', ' a 42\n') },
    undefined,
    /^p does not apply.*hunk 2 of src\/a.txt \(@@ -23/,
  ],
  ['a patch that is already applied', { one: ONE, again: ONE }, undefined, /^again is already applied/],
  ['an empty file', { p: '' }, undefined, /^p is empty/],
  [
    'a patch that was cut short',
    { p: WHOLE.slice(0, WHOLE.indexOf('+a 2 again')) },
    undefined,
    /^p is damaged/,
  ],
  [
    'a path outside the tree',
    { p: '--- /dev/null\n+++ b/../escape\n@@ -0,0 +1 @@\n+x\n' },
    undefined,
    /invalid path/,
  ],
  ['a missing file', {}, ['absent.patch'], /no such file/],
  [
    'an unknown base-commit',
    { p: `${WHOLE}\nbase-commit: ${'1'.repeat(40)}\n` },
    undefined,
    /base-commit 1+, which this repository lacks/,
  ],
  [
    'a gzip bomb',
    { p: Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(2 ** 20)))) },
    undefined,
    /more than 64 MB/,
  ],
  [
    'an xz bomb',
    { p: Buffer.concat(Array(100).fill(execFileSync('xz', { input: Buffer.alloc(2 ** 20) }))) },
    undefined,
    /more than 64 MB/,
  ],
])('refuses %s', async (_, files, named, message) => {
  const error = await resolve(files, named).catch((caught) => caught);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('an archive writes nothing, wherever its paths point', async () => {
  const target = makeFolder();
  const archive = zipSync({
    [`../../../../../..${target}/0001-a.patch`]: Buffer.from(ONE),
    [`${target}/0002-b.patch`]: Buffer.from(TWO),
  });
  expect((await resolve({ archive })).sides[1].tree).toBe(TREE);
  expect(readdirSync(target)).toEqual([]);
});

test('a base-commit line chooses the base, unless --base does', async () => {
  const files = { p: `${git(repo, 'format-patch', '-1', '--stdout', '--base=series~', 'series')}\n` };
  expect((await resolve(files)).sides).toMatchObject([{ subject: 'Premier: é' }, { tree: TREE }]);
  await expect(resolve(files, undefined, { base: 'master' })).rejects.toThrow(/does not apply/);
});

test('new, deleted, renamed, binary, CRLF and Latin-1 files come through, and through a recipe again', async () => {
  const folder = initRepository(makeFolder(), {
    'old name.txt': lines('r'),
    'dos.txt': 'a\r\nb\r\n',
    'latin.txt': Buffer.from('é\n', 'latin1'),
    'gone.txt': 'x\n',
  });
  const tree = commit(folder, 'All', {
    'old name.txt': null,
    'née.txt': lines('r'),
    'dos.txt': 'a\r\nc\r\n',
    'latin.txt': Buffer.from('è\n', 'latin1'),
    'gone.txt': null,
    'blob.bin': Buffer.from([0, 1, 255]),
  });
  const { sides } = await resolve(
    { p: sh('git format-patch -1 --stdout', folder) },
    undefined,
    { base: 'HEAD~' },
    folder,
  );
  expect(sides[1].tree).toBe(tree);
  expect(sides[1].changes.map((change) => change.path)).toEqual([
    'blob.bin',
    'dos.txt',
    'gone.txt',
    'latin.txt',
    'née.txt',
  ]);

  const recipe = JSON.parse(JSON.stringify({ base: sides[0], sides: [sides[1]] }));
  expect((await resolve({}, [], { recipe }, folder)).sides[1].tree).toBe(tree);
});

test('any context diff converts to one that gives the same file', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', '', '--- 1 ----', '! c', '***************', ' '), { maxLength: 14 })
    .chain((list) => fc.constantFrom(list.join('\n'), `${list.join('\n')}\n`));
  const property = fc.property(text, text, (before, after) => {
    fc.pre(before !== after && after !== '' && before !== '');
    const folder = makeFolder({ 'a/f': before, 'b/f': after });
    const { diff } = readPatch({ name: 'p', bytes: sh('diff -c a/f b/f; true', folder) });
    sh('git apply --whitespace=nowarn', `${folder}/a`, diff);
    expect(existsSync(`${folder}/a/f`) && readFileSync(`${folder}/a/f`, 'utf8')).toBe(after);
  });
  fc.assert(property, { seed: 3, numRuns: 50 });
});

test('damaged input of any form is read or refused, and never crashes the reader', async () => {
  const forms = [tar(''), gzipSync(ONE), zipSync({ p: Buffer.from(ONE) }), mail(SERIES), plainDiff('-c')].map(
    (form) => Buffer.from(form),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...forms),
    fc.nat(),
    fc.nat(255),
    fc.boolean(),
    async (form, at, byte, cut) => {
      const bytes = Buffer.from(cut ? form.subarray(0, at % form.length) : form);
      if (!cut) bytes[at % bytes.length] = byte;
      const outcome = await unpack({ name: 'p', bytes })
        .then((documents) => documents.map(readPatch))
        .catch((error) => error);
      return Array.isArray(outcome) || outcome instanceof InputError;
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
