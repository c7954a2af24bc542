/**
 * Which functions each built-in workload and each of the tree's tests calls. That only makes shortlists, so a base
 * borrows it from a neighbour if it has one, and measures no more than what is in doubt for the patch at hand.
 */
import { omit } from 'es-toolkit';
import type { Change } from '../model/plan';
import type { BuiltSide } from '../prepare/builds';
import type { Workload } from '../workload/parse';
import { doubtedIn } from './doubts';
import { neighboursOf, outlineOf, rememberBase } from './neighbours';
import { surveyParts, type Means, type Part, type Surveyed } from './survey-parts';
import { borrow, shelfOf, type Loan } from './survey-shelf';
import { listSuites, type Suite } from './test-suites';

export type { Means };
export type Survey = Record<'workloads' | 'scripts', Surveyed[]>;

interface Wanted {
  workloads: Workload[];
  hasTests?: boolean;
  /** Those of the patch that it is wanted for. */
  changes?: Change[];
}

export async function ensureSurvey(
  means: Means,
  base: BuiltSide,
  { workloads, hasTests = true, changes = [] }: Wanted,
  measure = surveyParts,
): Promise<Survey> {
  const { repo, builder, emit } = means;
  const { home } = builder;
  const suites = hasTests ? await listSuites(repo, base.tree) : [];
  const parts: Part[] = [
    ...suites.sort((a, b) => b.scripts.length - a.scripts.length).map((suite) => ({ suite })),
    ...workloads.map((workload) => ({ workload })),
  ];
  const [shelf, outline] = [shelfOf(home, base), await outlineOf(repo, base)];
  const own = await shelf.find(parts);
  const missing = parts.filter((part) => !own.has(part));
  // The doubts go by all that is lent, so that asking again for the same patch measures nothing more.
  const { lent, loans } = await borrow(
    shelf,
    missing.length > 0 ? await neighboursOf(home, outline) : [],
    parts,
  );
  const doubted = new Set<string>();
  for (const loan of loans) {
    await rememberBase(home, omit(loan.neighbour, ['differing']));
    for (const name of await doubtedIn(repo, outline, loan, changes)) doubted.add(name);
  }
  const due = missing.filter(
    (part) => !lent.has(part) || ('workload' in part && doubted.has(part.workload.name)),
  );
  const lentSuites = missing.flatMap((part) => ('suite' in part && lent.has(part) ? part.suite : []));
  const files = lentSuites.flatMap(({ scripts }) => scripts.map(({ file }) => file));
  const ownScripts = await shelf.find(files.filter((file) => doubted.has(file)));
  const excerpts = lentSuites.flatMap((suite) =>
    excerptOf(suite, (file) => doubted.has(file) && !ownScripts.has(file)),
  );

  if (own.size + due.length > 0) await rememberBase(home, outline);
  if (due.length + excerpts.length > 0) {
    emit({ type: 'progress', activity: 'search', message: announcement(loans, hasTests) });
    await measure(means, base, [...due, ...excerpts], async (part, surveyed) => {
      // What failed is tried again by the next search, since a full disk may have been the cause.
      const isWhole = !surveyed.some(({ failure }) => failure);
      if (due.includes(part)) {
        own.set(part, surveyed);
        if (isWhole) await shelf.keep(part, surveyed);
        return;
      }
      for (const each of surveyed.filter(({ name, failure }) => failure ?? doubted.has(name))) {
        ownScripts.set(each.name, [each]);
        if (isWhole) await shelf.keep(each.name, [each]);
      }
    });
  }
  const all = (kind: 'workload' | 'suite'): Surveyed[] =>
    parts.filter((part) => kind in part).flatMap((part) => own.get(part) ?? lent.get(part) ?? []);
  const fresh = [...ownScripts.keys()].sort().flatMap((file) => ownScripts.get(file) ?? []);
  return {
    workloads: all('workload'),
    scripts: [...all('suite').filter(({ name }) => !ownScripts.has(name)), ...fresh],
  };
}

/** The scripts that are wanted, after those that they need. Nothing if there are none. */
function excerptOf(suite: Suite, isWanted: (file: string) => boolean): Part[] {
  const needed = suite.scripts.flatMap(({ file, needs }) => (isWanted(file) ? [file, ...needs] : []));
  const scripts = suite.scripts.filter(({ file }) => needed.includes(file));
  return scripts.length > 0 ? [{ suite: { ...suite, scripts } }] : [];
}

function announcement([loan]: Loan[], hasTests: boolean): string {
  if (loan) {
    const { length } = loan.neighbour.differing;
    return `Using the survey of a base that differs in ${length} of its source files, and running what that cannot tell`;
  }
  const what = hasTests ? 'workload and test runs. This takes some minutes,' : 'sustained load runs,';
  return `Finding out what each ${what} once for this base and those near it`;
}
