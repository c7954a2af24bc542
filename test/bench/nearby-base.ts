/** A clone of PostgreSQL that is two days further on. */
import { readFileSync } from 'node:fs';
import { range, sortBy } from 'es-toolkit';
import { hashOf } from '../../src/system/files';
import { commit, git } from '../support/git';
import { POSTGRES } from '../support/places';

const REGRESS = 'src/test/regress';
const NARROW_HEADERS = ['src/include/executor/nodeWindowAgg.h', 'contrib/hstore/hstore.h'];
export const SET_OP = 'src/backend/executor/nodeSetOp.c';
/** One of the functions that the commits add. ExecSetOp() calls it. */
export const NEW_FUNCTION = 'check_ExecSetOp';

const startOf = (name) => new RegExp(`^(?:static )?.*\\n${name}\\([^{;]*\\{`, 'm');

/**
 * Each commit changes functions in two or three files of the backend. Every second extends a test, and every third
 * the manual. Five add a function, two change a header, and one adds a test. The `salt` makes them new to all caches.
 */
export function cloneFurtherOn(folder, salt, commits = 50) {
  git(folder, 'clone', '--quiet', '--shared', POSTGRES, '.');
  const read = (file) => readFileSync(`${folder}/${file}`, 'utf8');
  const drawn = (pattern) => sortBy(git(folder, 'ls-files', pattern).split('\n'), [(file) => hashOf(file)]);
  const plainIn = (file) =>
    [...read(file).matchAll(/^[\w *]+\n(\w+)\([^{;#]*\)\n\{/gm)].map(([, name]) => name);
  const sources = drawn('src/backend/*.c').filter(
    (file) =>
      !/\/(jit|port|regex|snowball)\/|nodeSetOp|quote\.c|like_match|levenshtein/.test(file) &&
      plainIn(file).length > 3,
  );
  const [tests, pages] = [drawn(`${REGRESS}/sql/*.sql`), drawn('doc/*.sgml')];
  const check = `if (unlikely(PG_VERSION_NUM == ${salt} + *(volatile const char *) "")) elog(DEBUG5, "unexpected");`;
  const appended = (file, text) => ({ [file]: `${read(file)}\n${text}\n` });
  const checked = (file) => ({ [file]: read(file).replace(startOf(plainIn(file)[2]), `$&\n\t${check}`) });
  const extended = (file, name = plainIn(file)[3]) => ({
    [file]: read(file).replace(
      startOf(name),
      `static void\ncheck_${name}(void)\n{\n\t${check}\n}\n\n$&\n\tcheck_${name}();`,
    ),
  });
  for (const step of range(commits)) {
    const edits = [
      ...sources.splice(0, 2 + (step % 2)).map(checked),
      step % 2 === 0 && appended(tests.pop(), `SELECT count(*) FROM generate_series(1, ${step});`),
      step % 3 === 0 && appended(pages.pop(), `<!-- ${step} -->`),
      step % 10 === 0 && (step === 20 ? extended(SET_OP, 'ExecSetOp') : extended(sources.pop())),
      step % 25 === 7 && appended(NARROW_HEADERS[Math.floor(step / 25) % 2], `#define LIMIT_${step} ${salt}`),
      step === 20 && {
        [`${REGRESS}/sql/set_checks.sql`]: 'SELECT generate_series(1, 99) EXCEPT SELECT 3 ORDER BY 1;\n',
        ...appended(`${REGRESS}/parallel_schedule`, 'test: set_checks'),
      },
    ];
    commit(folder, `Step ${step + 1}`, Object.assign({}, ...edits));
  }
  return folder;
}
