/** The size or the repeats at which a workload that was found shows the patch, and leaves time for a verdict. */
import { isFromTest, isPgbench, type Workload } from '../workload/parse';
import { withMarker } from '../workload/variants';
import { fitRepeats } from './test-workload';
import { TRIAL_SIZE } from './trials';

/** A line that runs this often on little data does so for each row, and more data will not thin it out. */
const PER_ROW_RUNS = 100;
/** With ten times the rows, a longer one would leave a review too few pairs. */
const LONGEST_TRIAL_MS = 300;

/** From one execution on the side, at the trial's size: the weighed count of its busiest changed line, and its time. */
export function fitted(workload: Workload, runs: number, elapsedMs: number): Workload {
  if (isFromTest(workload)) return fitRepeats(workload, elapsedMs);
  if (workload.size || workload.path || workload.kind === 'io') return workload;
  const canGrow = runs >= PER_ROW_RUNS && (elapsedMs <= LONGEST_TRIAL_MS || isPgbench(workload));
  return canGrow ? workload : withMarker(workload, `size ${TRIAL_SIZE}`);
}
