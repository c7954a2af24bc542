import type { Columns } from '../../model/sustained';

/** What one repetition records. Seconds count from 0. */
export interface Tape {
  columns: Columns;
  /** Seconds that it has passed over are not known. */
  set(name: string, second: number, value: number): void;
  /** Seconds that it has passed over had none. */
  add(name: string, second: number, amount: number): void;
}

export function newTape(): Tape {
  const columns: Columns = {};
  function columnUpTo(name: string, second: number, filler: number | null): Columns[string] {
    const column = (columns[name] ??= []);
    while (column.length <= second) column.push(filler);
    return column;
  }
  return {
    columns,
    set: (name, second, value) => void (columnUpTo(name, second, null)[second] = value),
    add(name, second, amount) {
      const column = columnUpTo(name, second, 0);
      column[second] = (column[second] ?? 0) + amount;
    },
  };
}
