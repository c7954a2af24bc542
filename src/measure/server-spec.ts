/** What a sample is taken with. */
import type { WorkArea } from '../machine/work-area';
import { unique } from '../model/collections';
import type { Execution } from '../model/sample';
import type { Sustain } from '../model/sustained';
import type { Connection } from '../postgres/connection';
import type { Probe } from '../postgres/probe';
import type { Server, ServerOptions } from '../postgres/server';
import type { PreparedCase, PreparedSide } from '../prepare/cases';
import type { DataDisk } from '../prepare/data-disk';
import type { Statement } from '../workload/lexer';
import type { Sender, Sent } from './sending';
import type { SpareWal } from './spare-wal';
import type { Tape } from './sustained/tape';
import type { PlannedTurn, Seat, TimedTurn } from './turns';

/** Where a run's servers are started and timed. */
export interface Rig {
  dataDisk: DataDisk;
  workArea: WorkArea;
  timeoutSeconds: number;
  signal: AbortSignal;
  settle?: () => Promise<void>;
}

/** One execution of a case on one side. */
export interface ServerSpec extends Execution {
  prepared: PreparedCase;
  on: PreparedSide;
  /** How the server is started. One with a preload of its own has no probe. */
  start?: Pick<ServerOptions, 'env' | 'launcher' | 'preload'>;
  /** The build has no client programs, so a script gets the base's, and not the machine's. */
  hasOnlyServer?: boolean;
  /** Among servers that are up at once: its number, and which copy of its dataset it has. */
  place?: { index: number; copy: number };
  /** If they are timed together. */
  seat?: Seat;
  /** In place of turns of `perTurn`. */
  turns?: PlannedTurn[];
  /** Is told of them afterwards. */
  onTurns?: (turns: TimedTurn[]) => void;
  /** In place of one execution to warm up. `execute` gives its time, and this the number of repeats. */
  warm?: (execute: () => Promise<number>) => Promise<number>;
  spareWal?: SpareWal;
  /** In place of the number of transactions that the workload gives. */
  sustain?: Sustain;
}

/** A fresh server on restored data, with @before done. Drivers and instruments work on this. */
export interface ReadyServer extends ServerSpec {
  server: Server;
  session: Connection;
  probe: Probe;
  dataFolder: string;
  workArea: WorkArea;
  /** For files that a driver or an instrument needs for a while. */
  workFolder: string;
  dataDisk: DataDisk;
  signal: AbortSignal;
  sender: Sender;
  /** On the measured session, which must not be left in a transaction. */
  send(statements: Statement[], times?: number, keepsAnswers?: boolean): Promise<Sent>;
  /** In a sustained run's sample. */
  tape?: Tape;
  standby?: Standby;
  /** Under @replay, the server is the standby. It is paused, and holds this much WAL, which ends here. */
  backlog?: { bytes: number; end: string };
}

export interface Standby {
  server: Server;
  dataFolder: string;
  /** Of the process that replays. */
  startupPid: number;
  /** Gives a position after all that the primary has written. */
  markWal(): Promise<string>;
  awaitReceived(position: string): Promise<void>;
  awaitReplayed(position: string): Promise<void>;
  pause(): Promise<void>;
  resume(): Promise<void>;
}

/** Those whose work is measured. */
export function serversOf({ server, standby }: ReadyServer): Server[] {
  return unique([server, standby?.server ?? server]);
}
