import { unfinishedCases } from '../../model/facts';
import type { Phase } from './phase';

export const measure: Phase = {
  isDue: (run) => unfinishedCases(run).length > 0,
  conduct: (journal, testbed) => testbed.measure(journal),
};
