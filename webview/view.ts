import type { PageMessage } from '../src/model/messages';
import type { Comparison, Result } from '../src/model/result';

/** What every part of the page is drawn from. */
export interface View {
  result: Result;
  select(comparison: Comparison): void;
  /** Absent in an exported report, which has no editor behind it. */
  send?: (message: PageMessage) => void;
}
