/** A workload as candidates: one for each statement that it times or checks, on little data. */
import { mapValues } from 'es-toolkit';
import { lex, type Statement } from '../../workload/lexer';
import type { Workload } from '../../workload/parse';
import type { Query } from '../../workload/queries';
import { isDisplayOnly, type Variables } from '../../workload/statements';
import {
  appending,
  isOfSession,
  meaningOfStep,
  onlyReads,
  repeated,
  steps,
  tidied,
  unitsOf,
  withNewSize,
  type Script,
  type Step,
} from '../script';
import type { Setting } from '../priors';
import { settingStep } from '../vary/settings';

const ROWS = '10000';
const MOST_REPEATS = 20;

/** None for one that needs more of psql than variables and \gexec. `settings` are those that a session may change. */
export function seedsOf(workload: Workload, settings: Setting[], given: Variables = {}): Script[] {
  const sets = Object.entries(workload.settings).filter(([name]) =>
    settings.some((each) => each.name === name),
  );
  return workload.queries.flatMap((query) => {
    const read = readSetup(query);
    const others = [query.before, query.measure, workload.check].map(stepsIn);
    const [before, measure, check = []] = others;
    if (!read || !before || !measure || (workload.path && (query.setup.usesOutside || query.sharesOutside))) {
      return [];
    }
    const loaded: Script = {
      origin: workload.name,
      variables: {
        rows: ROWS,
        ...read.variables,
        ...mapValues(workload.variables, ([first = '']) => first),
        ...given,
      },
      shapes: { ...workload.variables, ...workload.shapes },
      setup: read.setup,
      before: [
        ...steps(...sets.map((pair) => settingStep(...pair))),
        ...read.setup.filter(isOfSession).map((step) => ({ ...step })),
        ...before,
      ],
      timed: [],
    };
    const whole = { ...loaded, timed: measure };
    const [sized, times] = withNewSize(whole, 'times', Math.min(query.repeat ?? 1, MOST_REPEATS));
    const asItIs =
      query.repeat && !onlyReads(whole) && unitsOf(measure).length === 1 && measure.length === 1
        ? { ...sized, timed: repeated(times, measure) }
        : whole;
    return [...(onlyReads(whole) ? [] : [asItIs]), ...oneByOne(loaded, [...measure, ...check])].map(tidied);
  });
}

/** Each after the writes and settings that come before it. */
function oneByOne(loaded: Script, all: Step[]): Script[] {
  let script = loaded;
  let isInSession = loaded.before.some((step) => meaningOfStep(step).isTemporary);
  return unitsOf(all).flatMap((unit) => {
    const own = { ...script, timed: unit };
    const isSetting = unit.every(isOfSession);
    if (isSetting || !onlyReads(own)) {
      isInSession ||= unit.some((step) => meaningOfStep(step).isTemporary);
      script = appending(script, isSetting || isInSession ? 'before' : 'setup', ...unit);
    }
    return isSetting ? [] : own;
  });
}

function stepsIn(statements: Statement[]): Step[] | undefined {
  if (statements.some(({ shell, copyFile }) => shell ?? copyFile)) return undefined;
  return statements.map(({ parts, isGenerator, copyData }) => ({
    sql: parts.join('').trim(),
    ending: isGenerator ? 'gexec' : undefined,
    copyData,
  }));
}

function readSetup({ setup: { script } }: Query): Pick<Script, 'setup' | 'variables'> | undefined {
  const [setup, variables]: [Step[], Variables] = [[], {}];
  for (const piece of lex(script, 'setup')) {
    if (piece.kind === 'statement') {
      setup.push({ sql: piece.parts.join('').trim(), copyData: piece.copyData });
    }
    if (piece.kind !== 'meta' || isDisplayOnly(piece)) continue;
    const [, ending] = /^\\(gexec|gset)\s*$/.exec(piece.text) ?? [];
    const [, name, bare, inQuotes] =
      /^\\set\s+(\w+)\s+(?:([^\s':`]+)|'([^'\\]*)')\s*$/.exec(piece.text) ?? [];
    const last = setup.at(-1);
    if (name) variables[name] = bare ?? inQuotes ?? '';
    else if (ending && last && piece.endsStatement) last.ending = ending as Step['ending'];
    else return undefined;
  }
  return { setup, variables };
}
