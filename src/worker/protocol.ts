/** What a front end and an engine process can ask of each other. */
import type { Planned } from '../plan/plan';
import type { Conducted, MorePairs } from '../run/conduct';
import type { Host } from '../run/services';

export type Errand = { start: Planned } | { resume: string; more?: MorePairs[] };

export interface Engine {
  conduct(errand: Errand, place: Pick<Host, 'home' | 'cacheCapBytes'>): Promise<Conducted>;
  abort(): void;
}

export interface FrontEnd extends Pick<Host, 'emit' | 'runStep'> {
  settle(): Promise<void> | undefined;
  /** Joins the root process to `HELPER_FD`. A run starts at most one. */
  launchAsRoot(argv: string[], explanation: string): Promise<void>;
  rootEnded(): Promise<string> | undefined;
  cancelRoot(): void;
}

export const HELPER_FD = 4;

/** A build or a password may take any time. */
export const NO_TIMEOUT = -1;
