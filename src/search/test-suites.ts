/** The regression tests of a tree: src/test/regress, PL/pgSQL's and contrib's. */
import path from 'node:path';
import { readObjects, type Repository } from '../git/repository';
import { groupBy, unique } from '../model/collections';
import { readTestScript, type TestStatement } from '../workload/test-script';
import { neededFor } from '../workload/test-history';

export interface Suite {
  folder: string;
  /** Its scripts and data. */
  files: string[];
  /** In the order in which they are run. Each comes with the earlier ones whose objects it may use. */
  scripts: { file: string; needs: string[] }[];
}

const CORE = 'src/test/regress';
const SUITE_FILE = /^(src\/test\/regress|src\/pl\/plpgsql\/src|contrib\/[^/]+)\/(sql\/[^/]+\.sql|data\/.+)$/;
// These connect to servers, or need the server or the machine set up for them.
const LEFT_OUT = /^contrib\/(basic_archive|dblink|postgres_fdw|sepgsql)$/;

export async function listSuites(repo: Repository, tree: string): Promise<Suite[]> {
  const all = (await repo.store.text(['ls-tree', '-rz', '--name-only', tree])).split('\0');
  const folders = [...groupBy(all, (file) => SUITE_FILE.exec(file)?.[1] ?? '')].filter(
    ([folder]) => folder && !LEFT_OUT.test(folder),
  );
  const lists = await readObjects(
    repo,
    folders.map(([folder]) => `${tree}:${folder}/${folder === CORE ? 'parallel_schedule' : 'meson.build'}`),
  );
  return folders.map(([folder, files], index) => {
    const list = lists[index]?.toString() ?? '';
    const filesOf = (names: string[]): string[] =>
      unique(names.map((name) => `${folder}/sql/${name}.sql`)).filter((file) => files.includes(file));
    const listed = filesOf(
      namesIn(folder === CORE ? (list.match(/^test:.*/gm) ?? []).join(' ') : testListOf(list)),
    );
    const scripts = listed.map((file, position) => {
      const name = path.basename(file, '.sql');
      const said = list.split('\n').find((line) => line.startsWith(`# ${name} depends on `)) ?? '';
      const needs =
        folder === CORE ? filesOf(['test_setup', 'create_index', ...namesIn(said)]) : listed.slice(0, 1);
      return { file, needs: listed.slice(0, position).filter((each) => needs.includes(each)) };
    });
    return { folder, files, scripts };
  });
}

function namesIn(text: string): string[] {
  return text.match(/[\w.-]+/g) ?? [];
}

/** The list after 'sql', or the whole file where that is a variable. */
function testListOf(mesonBuild: string): string {
  return /'sql':\s*\[([^\]]*)\]\s*,/.exec(mesonBuild)?.[1] ?? mesonBuild;
}

export async function readScript(
  repo: Repository,
  tree: string,
  { folder }: Suite,
  file: string,
): Promise<TestStatement[]> {
  const [text] = await readObjects(repo, [`${tree}:${file}`]);
  const statements = readTestScript(file, text?.toString() ?? '');
  const loads = statements.filter(({ dataFile }) => dataFile);
  const data = await readObjects(
    repo,
    loads.map(({ dataFile }) => `${tree}:${folder}/${dataFile}`),
  );
  for (const [index, load] of loads.entries()) load.copyData = data[index]?.toString() ?? '';
  return statements;
}

/** A script's statements, after those of other scripts that they need. */
export async function withNeeded(
  repo: Repository,
  tree: string,
  suite: Suite,
  file: string,
): Promise<TestStatement[]> {
  const statements = await readScript(repo, tree, suite, file);
  const earlier: TestStatement[] = [];
  for (const needed of suite.scripts.find((script) => script.file === file)?.needs ?? []) {
    const all = await readScript(repo, tree, suite, needed);
    // Of a test that is not there to set things up, only what it leaves behind.
    earlier.push(...all.filter(({ meaning }) => !['set', 'update', 'delete'].includes(meaning.verb)));
  }
  return [...neededFor(earlier, statements), ...statements];
}
