/** What a front end and an engine process can ask of each other. */
import type { RootCommand } from '../disk/helper-session';
import type { Planned } from '../plan/plan';
import type { Services } from '../run/services';
import type { Conducted, MorePairs } from '../run/start';

export type WorkerJob = { start: Planned } | { resume: string; more?: MorePairs[] };

export interface Engine {
  conduct(job: WorkerJob, place: Pick<Services, 'home' | 'cacheCapBytes'>): Promise<Conducted>;
  abort(): void;
}

export interface FrontEnd extends Pick<Services, 'emit' | 'runStep'> {
  settle(): Promise<void> | undefined;
  /** Joins the root process to `HELPER_FD`. A run starts at most one. */
  launchAsRoot(command: RootCommand): Promise<void>;
  rootEnded(): Promise<string> | undefined;
  cancelRoot(): void;
}

export const HELPER_FD = 4;

/** A build or a password may take any time. */
export const NO_TIMEOUT = -1;
