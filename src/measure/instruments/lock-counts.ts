/** Our end of src/meson/lock-counts.h. */
import path from 'node:path';
import type { Builder } from '../../meson/build-folder';
import { ensureLockCountingBuild } from '../../meson/lock-counting';
import type { LockCounts } from '../../model/sustained';
import { readWithin, writeWithin } from '../../system/guarded-files';
import { takeSample, undelayed } from '../sample';
import type { Taken } from '../sampler';
import type { Rig, ServerSpec } from '../server-spec';
import type { Instrument } from './instrument';
import { probeReadings } from './probe';

const [ENTRY_BYTES, NAME_AT] = [64, 16];

/** One undelayed sample of a pgbench workload, on the side's build that counts locks. */
export async function takeLockSample(
  rig: Rig,
  builder: Builder,
  spec: ServerSpec,
): Promise<Taken & { byLock: LockCounts }> {
  const { outbox } = rig.workArea;
  const file = path.join(outbox, 'locks');
  const build = await ensureLockCountingBuild(builder, spec.on.side.tree, spec.on.side.spec);
  const on = { ...spec.on, installation: await rig.workArea.install(build) };
  let [before, after]: [LockCounts, LockCounts] = [{}, {}];
  const instrument: Instrument = async (ready, work) => {
    before = countsIn(readWithin([outbox], file));
    const readings = await probeReadings(ready, work);
    after = countsIn(readWithin([outbox], file));
    return readings;
  };
  writeWithin(outbox, file, undefined);
  const start = { ...spec.start, env: { PATCHBENCH_LOCKS: file } };
  const taken = await takeSample(rig, undelayed({ ...spec, on, start, instrument }));
  const { transactions = 1 } = taken.measurement;
  const byLock: LockCounts = {};
  for (const [name, total] of Object.entries(after)) {
    const each = (field: 'taken' | 'heldNs'): number =>
      Number(((total[field] - (before[name]?.[field] ?? 0)) / transactions).toPrecision(6));
    if (each('taken') > 0) byLock[name] = { taken: each('taken'), heldNs: each('heldNs') };
  }
  return { ...taken, byLock };
}

function countsIn(file: Buffer): LockCounts {
  const words = new BigInt64Array(Uint8Array.from(file).buffer, 0, Math.floor(file.length / 8));
  const counts = new Map<string, LockCounts[string]>();
  for (let at = 0; at + ENTRY_BYTES <= file.length; at += ENTRY_BYTES) {
    const [name = ''] = file.toString('latin1', at + NAME_AT, at + ENTRY_BYTES).split('\0');
    // The tranches of extensions may share a name.
    const { taken = 0, heldNs = 0 } = counts.get(name) ?? {};
    if (name) {
      counts.set(name, { taken: taken + Number(words[at / 8]), heldNs: heldNs + Number(words[at / 8 + 1]) });
    }
  }
  return Object.fromEntries(counts);
}
