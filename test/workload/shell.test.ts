import { readdirSync } from 'node:fs';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { shellWith } from '../../src/workload/shell';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const VALUE = `it's "$(touch a)" \`touch b\` *\n-- two\n\\`;
const LITERAL = `'${VALUE.replace("'", "''")}'`;

test.each([
  ['a word', `printf %s :'v' :"v"`, VALUE + VALUE],
  ['in double quotes', `printf %s "f(:'v')"`, `f(${LITERAL})`],
  ['a name in single quotes', `printf %s 'TABLE :"v"'`, `TABLE "${VALUE.replaceAll('"', '""')}"`],
  ['in a substitution in quotes', `printf %s "$(printf %s :'v')"`, VALUE],
  ['after a comment with a quote', `# it's\nprintf %s :'v' # "`, VALUE],
  ['after a quote that is escaped or quoted', `printf %s \\' "'" '"' '\\' :'v'`, `''"\\${VALUE}`],
  ['in a here-document', `cat <<END\nit's :'v'\nEND\nprintf %s :'v'`, `it's ${LITERAL}\n${VALUE}`],
  ['in a literal here-document', `cat <<'END'\n$x :'v'\nEND`, `$x ${LITERAL}`],
  ['among comments of the file', `--\nprintf %s :'v'\n-- printf more`, VALUE],
  ['beside what is no variable', `printf '%s ' :n host:port a::n ":'other'"`, `1 2 host:port a::n :'other' `],
])('a quoted variable stays text: %s', (_, script, printed) => {
  const cwd = makeFolder();
  const { body, values } = shellWith(script, { v: VALUE, n: '1 2' });
  expect(execaSync('bash', ['-euc', body], { cwd, env: values }).stdout).toBe(printed);
  expect(readdirSync(cwd)).toEqual([]);
});
