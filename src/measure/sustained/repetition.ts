import { lastFact } from '../../model/facts';
import type { Journal } from '../../store/journal';
import { takeSample } from '../sample';
import type { Taken } from '../sampler';
import type { Rig, ServerSpec } from '../server-spec';
import { newTape } from './tape';

/** One sample of a sustained case. What it recorded is saved even if it fails or is cancelled. */
export async function takeRepetition(rig: Rig, spec: ServerSpec, journal: Journal): Promise<Taken> {
  const onSide = { caseId: spec.prepared.benchCase.id, side: spec.on.side.name };
  const [tape, seriesId] = [newTape(), new Date().toISOString()];
  // On the first sample's own data, since a pass that made it again would take as long.
  const verifies = !lastFact(journal.run, 'verified', onSide);
  try {
    const taken = await takeSample(rig, { ...spec, tape, verifies });
    if (verifies) await journal.save({ type: 'verified', ...onSide, damage: taken.damage });
    return { ...taken, measurement: { ...taken.measurement, seriesId } };
  } finally {
    const { columns } = tape;
    if (Object.keys(columns).length > 0) await journal.save({ type: 'series', ...onSide, seriesId, columns });
  }
}
