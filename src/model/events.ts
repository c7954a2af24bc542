export type Activity =
  'wait' | 'build' | 'search' | 'explore' | 'load' | 'provision' | 'sample' | 'reach' | 'count' | 'profile';

export type RunEvent =
  | { type: 'progress'; activity: Activity; message: string; remainingSeconds?: number }
  | { type: 'notice'; message: string }
  /** What is going to be measured, at the start and whenever a phase has chosen. */
  | { type: 'plan'; message: string }
  /** Something was saved. Never sent while a sample is being timed. */
  | { type: 'saved'; runId: string };

export type Emit = (event: RunEvent) => void;
