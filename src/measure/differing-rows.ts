/** Which rows a side gives that the base does not, and the reverse. Samples keep only digests, so both run once more. */
import { hash } from 'node:crypto';
import type { Digest } from '../analysis/pairs';
import { groupBy } from '../model/collections';
import { cut } from '../model/format';
import { isExplain } from '../workload/statements';
import type { Instrument } from './instruments/instrument';
import { takeSample, undelayed } from './sample';
import type { Rig, ServerSpec } from './server-spec';

const MOST_KEPT = 200_000;
const MOST_SHOWN = 3;
const LONGEST_ROW = 200;

interface Tally {
  line: number;
  text: string;
  /** How many times more the side gave it than the base. */
  surplus: number;
}

export interface RowTally {
  add(line: number, text: string, sign: 1 | -1): void;
  /** As lines of a diff, for the first statement whose rows differ. Their order does not count. */
  diff(): string[];
}

/** Once it is full it takes up no further row on either side, so the counts that it has are exact. */
export function openTally(mostKept = MOST_KEPT): RowTally {
  const tallies = new Map<string, Tally>();
  let isFull = false;
  return {
    add(line, text, sign) {
      const key = `${line} ${text.length > 40 ? hash('sha1', text, 'base64') : text}`;
      const tally = tallies.get(key);
      if (tally) tally.surplus += sign;
      else if (tallies.size >= mostKept) isFull = true;
      // A slice would keep the whole of a long row in memory.
      else tallies.set(key, { line, text: Buffer.from(cut(text, LONGEST_ROW)).toString(), surplus: sign });
    },
    diff() {
      const odd = [...tallies.values()].filter(({ surplus }) => surplus !== 0);
      const [first] = [...groupBy(odd, ({ line }) => line)].sort(([a], [b]) => a - b);
      if (!first) return [];
      const [line, own] = first;
      const linesOf = (sign: string, rows: Tally[]): string[] => [
        ...rows
          .slice(0, MOST_SHOWN)
          .map(
            ({ text, surplus }) =>
              sign + text + (Math.abs(surplus) > 1 ? ` (${Math.abs(surplus)} times)` : ''),
          ),
        ...(rows.length > MOST_SHOWN ? [`${sign}… and ${rows.length - MOST_SHOWN} more`] : []),
      ];
      return [
        ` the statement at line ${line}${isFull ? `, among the first ${mostKept} distinct rows` : ''}:`,
        ...linesOf(
          '-',
          own.filter(({ surplus }) => surplus < 0),
        ),
        ...linesOf(
          '+',
          own.filter(({ surplus }) => surplus > 0),
        ),
      ];
    },
  };
}

export async function differingRows(
  rig: Rig,
  base: ServerSpec,
  side: ServerSpec,
  digest: Digest,
): Promise<string[]> {
  const tally = openTally();
  for (const [spec, sign] of [
    [base, -1],
    [side, 1],
  ] as const) {
    const listen: Instrument = async ({ sender, prepared }, work) => {
      sender.onRow = (statement, text) => {
        const isOfCheck = prepared.workload.check.includes(statement);
        if (isOfCheck === (digest === 'checkDigest') && !isExplain(statement)) {
          tally.add(statement.line, text, sign);
        }
      };
      await work();
      return {};
    };
    await takeSample(rig, undelayed({ ...spec, instrument: listen }));
  }
  return tally.diff();
}
