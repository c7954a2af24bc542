/** The statements of the tree's tests that come near the patch. They know how its features are used, but their data is tame. */
import { groupBy, isSubset } from 'es-toolkit';
import { hasDefinedRows } from '../../sql/functions';
import type { Meaning } from '../../sql/meaning';
import type { Draw } from '../draw';
import type { Script } from '../script';
import type { Kind, Signal } from '../signals';

export interface Specimen {
  origin: string;
  sql: string;
  meaning: Meaning;
  /** With the earlier statements that it needs. */
  script(): Script;
  /** On what has been made of it, in milliseconds by the counts. */
  spent: number;
}

export interface Specimens {
  add(specimen: Specimen, signals: Signal[]): void;
  /** A block that few statements run has no less of a chance. */
  draw(fits?: (specimen: Specimen) => boolean): Specimen | undefined;
  /** A query of the same test that names no other tables. */
  drawBeside(specimen: Specimen): Specimen | undefined;
}

interface Block {
  kind: Kind;
  /** The best first. */
  kept: { specimen: Specimen; rank: number }[];
}

const SHARES: Partial<Record<Kind, number>> = { changed: 55, beside: 25, along: 18, near: 2 };
const MOST_OF_A_BLOCK = 40;
/** After this long, a specimen is drawn half as often. */
const PATIENCE_MS = 300;

export function isQuery({ meaning }: Specimen): boolean {
  return meaning.verb === 'select' && meaning.writes !== 'yes';
}

/** A long statement, or one that looks at the catalogs, mostly runs the patch by the way. */
function worthOf({ sql }: Specimen): number {
  return (hasDefinedRows(sql, true) ? 1 : 0.05) / (60 + sql.length);
}

export function specimensFor({ pick, uniform }: Draw): Specimens {
  const blocks = new Map<string, Block>();
  const worths = new WeakMap<Specimen, number>();
  const origins = new Map<string, number>();
  const weightOf = (specimen: Specimen): number =>
    (worths.get(specimen) ?? 0) / (1 + specimen.spent / PATIENCE_MS);
  function draw(fits: (specimen: Specimen) => boolean = Boolean): Specimen | undefined {
    const open = [...blocks.values()]
      .map(({ kind, kept }) => ({ kind, fitting: kept.map(({ specimen }) => specimen).filter(fits) }))
      .filter(({ fitting }) => fitting.length > 0);
    if (open.length === 0) return undefined;
    const [, ofKind] = pick(
      Object.entries(groupBy(open, ({ kind }) => kind)),
      ([kind]) => SHARES[kind as Kind] ?? 0,
    );
    return pick(pick(ofKind, ({ fitting }) => Math.max(...fitting.map(weightOf))).fitting, weightOf);
  }
  return {
    add(specimen, signals) {
      const near = signals.filter(({ kind }) => kind in SHARES);
      if (near.length === 0) return;
      // The tests come in the order of how much they are about the patch.
      const isTest = specimen.origin.endsWith('.sql');
      if (isTest && !origins.has(specimen.origin)) origins.set(specimen.origin, origins.size);
      const worth = worthOf(specimen) / (3 + (origins.get(specimen.origin) ?? 0));
      worths.set(specimen, worth);
      // Those with the least ranks are a sample by their worth.
      const rank = -Math.log(1 - uniform()) / worth;
      for (const { kind, key } of near) {
        const { kept } = blocks.get(key) ?? { kept: [] };
        blocks.set(key, { kind, kept });
        kept.splice(kept.findLastIndex((each) => each.rank < rank) + 1, 0, { specimen, rank });
        kept.splice(MOST_OF_A_BLOCK);
      }
    },
    draw,
    drawBeside: ({ origin, meaning: { relations } }) =>
      draw(
        (other) =>
          other.origin === origin &&
          other.meaning.relations.length > 0 &&
          isQuery(other) &&
          isSubset(relations, other.meaning.relations),
      ),
  };
}
