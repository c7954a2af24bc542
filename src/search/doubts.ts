/** What a neighbour's survey may have wrong about one patch's functions, and the few runs that would put it right. */
import { blankComments } from '../c-source/outline';
import { readObjects, type Repository } from '../git/repository';
import { filesToCount } from '../measure/changed-lines';
import { unique } from '../model/collections';
import { RunError } from '../model/errors';
import type { Change } from '../model/plan';
import type { BaseOutline } from './neighbours';
import { byCalls, functionsOfHunks } from './shortlist';
import type { Loan } from './survey-shelf';

/** As many as a search is sure to try, or may. */
const [MOST_WORKLOADS, MOST_SCRIPTS, MOST_CHANGED_SCRIPTS] = [6, 3, 8];

/** The text of each function, by its name. */
type Bodies = Map<string, string>;

/**
 * The names of the workloads and scripts to run again. A function's counts are in doubt if it is new, if it or
 * a caller has changed, or if a test may have begun to call it. For any other patch, there are none.
 */
export async function doubtedIn(
  repo: Repository,
  own: BaseOutline,
  { neighbour, workloads, scripts, newScripts }: Loan,
  changes: Change[],
): Promise<string[]> {
  const bodiesIn = async ({ files }: BaseOutline, paths: string[]): Promise<Bodies[]> =>
    (
      await readBlobs(
        repo,
        paths.map((file) => files[file]),
      )
    ).map(bodiesOf);
  const patched = await bodiesIn(own, filesToCount(changes.map((each) => ({ ...each, path: each.oldPath }))));
  // The patch's own new functions are in no base's survey.
  const functions = unique(functionsOfHunks(changes).flat()).filter((name) =>
    patched.some((file) => file.has(name)),
  );
  if (functions.length === 0) return [];
  const edits = editsBetween(
    await bodiesIn(neighbour, neighbour.differing),
    await bodiesIn(own, neighbour.differing),
  );

  const moved = functions.filter((name) => mentioning(edits, name).length > 0);
  const uncalled = functions.filter((name) => byCalls([...workloads, ...scripts], [[name]]).length === 0);
  const beside = (name: string): string[] =>
    patched.flatMap((file) => (file.has(name) ? [...file.keys()] : []));
  // A caller may be new as well, and then the rest of the file has to stand in for it.
  const leads = moved.flatMap((name) => [mentioning(edits, name), beside(name)]);
  const edited = scripts.filter(({ name }) => own.files[name] !== neighbour.files[name]);
  const forTests = [...leads, ...uncalled.map(beside)];
  const changedScripts = forTests.length > 0 ? [...newScripts, ...byCalls(edited, forTests)] : [];
  return unique([
    ...byCalls(workloads, leads).slice(0, MOST_WORKLOADS),
    ...byCalls(scripts, leads).slice(0, MOST_SCRIPTS),
    ...changedScripts.slice(0, MOST_CHANGED_SCRIPTS),
  ]);
}

/** A file that this repository lacks is taken as empty, which makes all of its counterpart new. */
async function readBlobs(repo: Repository, blobs: (string | undefined)[]): Promise<string[]> {
  const known = blobs.filter((blob) => blob !== undefined);
  const contents = await readObjects(repo, known).catch((error: unknown) => {
    // A partial clone has tried to fetch it.
    if (error instanceof RunError) return [];
    throw error;
  });
  const byBlob = new Map(known.map((blob, index) => [blob, contents[index]]));
  return blobs.map((blob) => byBlob.get(blob ?? '')?.toString() ?? '');
}

/** In PostgreSQL's style, a definition's name begins a line, and so does its last brace. */
function bodiesOf(text: string): Bodies {
  const bodies: Bodies = new Map();
  for (const [body, name = ''] of blankComments(text).matchAll(/^(\w+)\([^;{]*\n\{[^]*?^\}/gm)) {
    bodies.set(name, (bodies.get(name) ?? '') + body.replace(/\s+/g, ' '));
  }
  return bodies;
}

/** Each function that differs, with its text in both. */
function editsBetween(before: Bodies[], after: Bodies[]): [name: string, texts: string][] {
  return after.flatMap((now, index) =>
    unique([...now.keys(), ...(before[index]?.keys() ?? [])]).flatMap((name): [string, string][] => {
      const [was = '', is = ''] = [before[index]?.get(name), now.get(name)];
      return was === is ? [] : [[name, `${was} ${is}`]];
    }),
  );
}

function mentioning(edits: [string, string][], name: string): string[] {
  const mention = new RegExp(`\\b${name}\\b`);
  return edits.filter(([, texts]) => mention.test(texts)).map(([each]) => each);
}
