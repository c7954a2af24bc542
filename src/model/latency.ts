/** Whether a disk delivers the delay asked of it, allowing for the time that an undelayed request takes. */
export function isOnTarget(askedMs: number, measuredMs: number): boolean {
  return measuredMs >= askedMs * 0.9 && measuredMs <= askedMs * 1.2 + 0.4;
}
