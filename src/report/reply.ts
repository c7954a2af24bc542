/** The text for mail: the outcome, one table, the script and the conditions. All else is in the details. */
import { maxBy } from 'es-toolkit';
import { findFor } from '../analysis/explored';
import { unique } from '../model/collections';
import { cut, plural } from '../model/format';
import type { WorkloadFile } from '../model/plan';
import type { Comparison, Result } from '../model/result';
import { bisectionReport } from './bisection';
import { inPlannedOrder, labelOf } from './cases';
import { exploredLines, lossScripts } from './explored';
import { fitted, optional, type Forms } from './fitting';
import { outcomeLines } from './outcome';
import { joinBlocks, labelled, resultLines, verbatim, WIDTH, wrap } from './plain-text';
import { groupLines, planCountsText, plansLines, worstPlanLines } from './query-plans';
import { BY_RECIPE, repeatLinesOf, sqlBlocks } from './repeating';
import { caveatForms, differenceForms } from './reply-caveats';
import { conditionLines } from './reply-conditions';
import { costLines, movedForms } from './reply-metrics';
import { stepSentence } from './reply-steps';
import { crossingLines, tableForms } from './reply-table';
import { sustainedLines } from './sustained';
import { failureMessages } from './wording';

/** Without the scripts. */
const [LINES_FOR_ONE, LINES_FOR_TEN] = [25, 45];
const FEW = 3;

export function replyReport(result: Result): string {
  if (result.kind === 'bisection') return bisectionReport(result);
  const [found] = lossScripts(result);
  const { printed, named } = scriptsOf(result, !!found);
  const [worst] = result.comparisons;
  const plans = (most: number): string[] => worstPlanLines(result, most);
  const command = repeatLinesOf(result, named, printed);
  const repeat = [command, BY_RECIPE].filter((lines) => lines.every(({ length }) => length <= WIDTH));
  // In the order of their claims to the room. A short command's comes before that of the table's last rows.
  const parts = {
    ...(command.length <= 1 + FEW && { repeat }),
    steps: optional(wrap(stepSentence(result), '', '').filter(Boolean)),
    table: tableForms(result),
    repeat,
    failures: failureForms(result),
    outcome: [12, 6, 2].map((most) => outcomeLines(result, most)),
    conditions: [3, 2, 1].map((most) => conditionLines(result, most)),
    differences: differenceForms(result),
    caveats: caveatForms(result),
    moved: movedForms(result),
    searched: [
      labelled([...plansLines(result), ...exploredLines(result)]),
      labelled(plansLines(result)),
      result.plans ? wrap(`Plans: ${planCountsText(result.plans)}`) : [],
    ],
    sustained: optional(...[Infinity, 4, 2, 1].map((most) => (worst ? sustainedLines(worst, most) : []))),
    plans: optional(...[12, 6, 1, 0].map(plans)),
    groups: optional(...[5, 2].map((most) => groupLines(result, most))),
    costs: optional(costLines(result)),
    crossings: optional(crossingLines(result)),
    io: ioForms(result),
    sides: optional(sideLines(result)),
  };
  const layOut = (
    lines: Record<keyof typeof parts, string[]>,
    script: string[],
    sql: string[][],
  ): string[][] => [
    [...lines.outcome, ...lines.steps],
    found ? wrap(found.title, '', '') : [],
    script,
    lines.table,
    [...lines.io, ...lines.crossings, ...lines.moved, ...lines.costs],
    lines.sustained,
    [...lines.failures, ...lines.differences],
    lines.groups,
    lines.plans,
    [...lines.searched, ...lines.caveats],
    ...sql,
    lines.repeat,
    [...lines.sides, ...lines.conditions],
  ];
  const sql = sqlBlocks(printed);
  // A script's heading takes room, though its lines do not.
  const room = mostLines(result) - Number(!!found);
  const lines = fitted(
    parts,
    (each) =>
      layOut(
        each,
        [],
        sql.slice(0, 1).map((block) => block.slice(0, 1)),
      ),
    room,
  );
  return joinBlocks(layOut(lines, found?.lines ?? [], sql));
}

function mostLines({ plan: { cases, sides } }: Result): number {
  const [more, beyond] = [Math.min(Math.max(cases.length - 1, 0), 9), Math.max(cases.length - 10, 0)];
  return LINES_FOR_ONE + Math.floor((more * (LINES_FOR_TEN - LINES_FOR_ONE)) / 9) + beyond * sides.length;
}

/**
 * The user's own files are printed, and the worst case's. The command names a built-in workload without its text,
 * and leaves out what a search made, which it would make again.
 */
function scriptsOf(result: Result, hasFound: boolean): Record<'printed' | 'named', WorkloadFile[]> {
  const { plan, comparisons, failures } = result;
  const worst = hasFound ? undefined : (failures[0] ?? comparisons[0] ?? plan.cases[0])?.workload;
  // A variation of a workload stands in for it, and for its other variations.
  const tried = plan.hunt?.tried ?? [];
  const variations = tried.flatMap(({ confirmedAs, workload }) => [
    confirmedAs,
    confirmedAs === worst && workload,
  ]);
  const isMade = ({ name, origin, path }: WorkloadFile): boolean =>
    !!findFor(result, name) || variations.includes(name) || (!!origin && !path);
  const printed = plan.workloads.filter((each) => each.name === worst || (each.path && !isMade(each)));
  return { printed, named: plan.workloads.filter((each) => printed.includes(each) || !isMade(each)) };
}

/** A server's log is left to the details. */
function failureForms(result: Result): Forms {
  const messages = unique(failureMessages(result).map((message) => message.split('\n')[0] ?? ''));
  const linesOf = (count: number, longest: number): string[] => [
    ...messages.slice(0, count).flatMap((message) => wrap(cut(`FAILED: ${message}`, longest))),
    ...(messages.length > count ? [`FAILED: and ${plural(messages.length - count, 'other failure')}`] : []),
  ];
  return [linesOf(FEW, 4 * WIDTH), linesOf(1, 2 * WIDTH), linesOf(1, WIDTH - 2)];
}

/** The line that pgsql-hackers know, for a few cases or else for the one that moved most. */
function ioForms(result: Result): Forms {
  const io = inPlannedOrder(result).filter(({ cache, isInvalid }) => cache === 'cold' && !isInvalid);
  const largest = maxBy(io, ({ metrics }) => Math.abs(Math.log(metrics.elapsed.ratio.estimate ?? 1)));
  function linesOf(each: Comparison): string[] {
    const label = labelOf(result.plan, each);
    return [...(label === each.workload ? [] : wrap(`${label}:`)), ...resultLines(each)];
  }
  return optional(...(io.length <= FEW ? [io.flatMap(linesOf)] : []), largest ? linesOf(largest) : []);
}

/** One patch is known by its subject. Versions mostly share theirs, and are known by their files. */
function sideLines({ plan }: Result): string[] {
  const patched = plan.sides.filter(({ diff }) => diff);
  const lines =
    unique(patched.map(({ tree }) => tree)).length === 1
      ? patched.slice(0, 1).map(({ name, subject }) => `${patched.length > 1 ? 'patch' : name}: ${subject}`)
      : patched.map(({ name, subject, origin }) => `${name}: ${origin?.files.join(', ') || subject}`);
  return lines.map((line) => cut(verbatim(line), WIDTH));
}
