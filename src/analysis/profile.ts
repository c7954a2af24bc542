import { unique } from '../model/collections';
import type { ProfileShift } from '../model/result';

export type Stacks = Record<string, number>;

export interface Frame {
  name: string;
  /** Milliseconds in the frame and all that it calls. */
  value: number;
  /** The same for the other profile, if there is one. */
  other: number;
  children: Frame[];
}

/** The functions whose own CPU time changed most, in one of the `repeats` executions that were recorded. */
export function profileShifts(base: Stacks, patch: Stacks, repeats = 1): ProfileShift[] {
  const [before, after] = [selfTimes(base), selfTimes(patch)];
  const change = ({ baseMs, patchMs }: ProfileShift): number => Math.abs(patchMs - baseMs);
  return unique([...before.keys(), ...after.keys()])
    .map((name) => ({
      function: name,
      baseMs: (before.get(name) ?? 0) / repeats,
      patchMs: (after.get(name) ?? 0) / repeats,
    }))
    .sort((a, b) => change(b) - change(a))
    .slice(0, 10);
}

export function frameTree(stacks: Stacks, other: Stacks = {}): Frame {
  const root: Frame = { name: 'all', value: 0, other: 0, children: [] };
  for (const [profile, field] of [
    [stacks, 'value'],
    [other, 'other'],
  ] as const) {
    for (const [stack, ms] of Object.entries(profile)) {
      let frame = root;
      frame[field] += ms;
      for (const name of stack.split(';')) {
        let child = frame.children.find((each) => each.name === name);
        if (!child) frame.children.push((child = { name, value: 0, other: 0, children: [] }));
        frame = child;
        frame[field] += ms;
      }
    }
  }
  return root;
}

function selfTimes(stacks: Stacks): Map<string, number> {
  const times = new Map<string, number>();
  for (const [stack, ms] of Object.entries(stacks)) {
    const leaf = stack.slice(stack.lastIndexOf(';') + 1);
    times.set(leaf, (times.get(leaf) ?? 0) + ms);
  }
  return times;
}
