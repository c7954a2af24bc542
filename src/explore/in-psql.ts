/** Runs a script as a reader of the mail would: with psql, on a new cluster of an ordinary build. */
import { attempt } from '../measure/attempt';
import { withStartedServer } from '../measure/ready-server';
import { SideFailure } from '../measure/sampler';
import type { Rig, ServerSpec } from '../measure/server-spec';
import { RunError } from '../model/errors';
import { commandAt, programOf } from '../postgres/installation';
import { lastLines, runCommand } from '../system/processes';

/** A reproducer must run in under a minute. */
const TIMEOUT_SECONDS = 45;

/** The same server on its side's ordinary build, beside the counting ones. */
export function onOrdinaryBuild(spec: ServerSpec): ServerSpec {
  const { installation } = spec.prepared.base;
  const settings = { ...spec.on.settings, fsync: 'on', statement_timeout: '0' };
  return { ...spec, on: { ...spec.on, installation, settings }, place: { index: 2, copy: 2 } };
}

/** Gives its output. */
export function runInPsql(rig: Rig, spec: ServerSpec, script: string): Promise<string | SideFailure> {
  const own = onOrdinaryBuild(spec);
  return attempt(rig, () =>
    withStartedServer({ ...rig, timeoutSeconds: TIMEOUT_SECONDS }, own, async ({ server, signal }) => {
      const argv = [programOf(own.on.installation, 'psql'), '-XqAt', '--set=ON_ERROR_STOP=1', '--file=-'];
      const command = commandAt(server, argv, undefined, {
        env: { PGOPTIONS: '-c client_min_messages=error' },
      });
      const { ok, output } = await runCommand(command, { signal, input: script, keepsTail: true });
      if (!ok) throw new RunError(lastLines(output, 3));
      return output;
    }),
  );
}
