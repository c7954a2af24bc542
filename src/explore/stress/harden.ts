/** Gives the tables of a test as many awkward rows as their constraints allow. */
import { attempt } from 'es-toolkit';
import { costOf } from '../compare';
import { steps, tidied, type Script, type Step } from '../script';
import { sit, type Sitting } from '../sitting';
import type { Column, Table } from '../tables';
import { valueLike } from '../typed-values';
import { regenerated, rowsOf } from '../vary/generators';
import { loading } from '../vary/variation';
import { awkwardValue } from './awkward-values';
import type { Stressing } from './stressing';

/** Many rows, or long values. */
const SIZES = [
  { rows: '60', width: '8' },
  { rows: '400', width: '8' },
  { rows: '400', width: '70' },
  { rows: '1500', width: '8' },
  { rows: '1500', width: '8' },
  { rows: '8000', width: '8' },
  { rows: '30000', width: '8' },
  { rows: '100', width: '1100' },
  { rows: '12', width: '9000' },
];
const MOST_COLUMNS = 8;
const SAMPLE_ROWS = 40;
const SAMPLE_PASSES = 5e7;
/** T is the table. */
const PASTS = [
  ['DELETE FROM T gone WHERE hashtext(ROW(gone.*)::text) % 3 = 0'],
  ['DELETE FROM T gone WHERE hashtext(ROW(gone.*)::text) % 10 <> 0', 'VACUUM T'],
];

/** The hardest first. The test's queries look for its own values, so those stay among the rest. */
function waysFor({ draw }: Stressing, column: Column): string[] {
  const [own, made] = [valueLike(column, true), valueLike(column, false)];
  const both = `CASE WHEN g % 4 = 0 THEN ${own} ELSE ${made} END`;
  const usual = own === made ? own : draw.pick([own, made, both, both]);
  const odd = draw.chance(0.6) ? [awkwardValue(draw, usual, column.type)] : [];
  return [...odd, awkwardValue(draw, usual), made];
}

/** Each column is made as hard as a sample of the rows will go in with. */
async function fillingOf(
  stressing: Stressing,
  sitting: Sitting,
  table: Table,
  script: Script,
): Promise<Step | undefined> {
  const { tryout, draw } = stressing;
  const columns = table.columns.filter(({ isGenerated }) => !isGenerated);
  const stride = 1 + 2 * Math.floor(Number(script.variables.rows) / SAMPLE_ROWS / 2);
  const ending = table.indexes.length > 0 && draw.chance(0.8) ? ' ON CONFLICT DO NOTHING' : '';
  const inserting = (values: string[]): Step => ({ sql: rowsOf(table, values).sql + ending });
  async function goesIn(values: string[]): Promise<boolean> {
    const sample = inserting(values).sql.replace('(1, :rows) g', `(1, :rows, ${stride}) g`);
    const [base] = await sitting.run(steps('ROLLBACK', 'BEGIN', sample), SAMPLE_PASSES, script.variables);
    tryout.cost += 1 + costOf([base]);
    return !base.ending;
  }
  let values: string[] | undefined;
  for (const isOwn of [true, false]) {
    const tame = columns.map((column) => valueLike(column, isOwn));
    values ??= (await goesIn(tame)) ? tame : undefined;
  }
  for (const [at, column] of values ? columns.entries() : []) {
    for (const way of draw.chance(MOST_COLUMNS / columns.length) ? waysFor(stressing, column) : []) {
      const harder: string[] = values?.with(at, way) ?? [];
      // A server that is lost here is lost again to the candidate, where that is looked into.
      if (sitting.isLost || !((await goesIn(harder)) || sitting.isLost)) continue;
      values = harder;
      break;
    }
  }
  return values && inserting(values);
}

/** `given` was loaded last, and these are among its tables. Nothing if none of them takes more rows. */
export async function hardened(
  stressing: Stressing,
  given: Script,
  tables: Table[],
): Promise<Script | undefined> {
  const { pick, chance } = stressing.draw;
  const sized = { ...given, variables: { ...given.variables, ...pick(SIZES) } };
  let script: Script = sized;
  await using sitting = await sit(stressing.lab, 'loaded');
  for (const table of tables) {
    const filling = await fillingOf(stressing, sitting, table, sized);
    if (!filling) continue;
    // In place of its own rows, they are there before its indexes are built.
    const [, instead] = chance(0.5) ? attempt(() => regenerated(script, [table], () => filling)) : [];
    const past = chance(0.2) ? pick(PASTS).map((sql) => sql.replace(/\bT\b/, () => table.name)) : [];
    script = loading(instead ?? loading(script, filling), ...steps(...past));
  }
  stressing.comparer.forget();
  return script === sized ? undefined : tidied(script);
}
