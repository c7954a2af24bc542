/** What a comparison can say beside its verdict. The checks are in analysis/findings. */

interface Kind {
  raisedWhen: string;
  /** For a mail. Null if it only explains a figure, or says what the table does. Without one, its message is used. */
  inBrief?: string | null;
}

const KINDS = {
  'results-differ': {
    raisedWhen:
      "Measured or check rows differ from the base's, in any order. It has up to three each way, from one more execution.",
    inBrief: 'rows differed, too seldom to rule out chance',
  },
  'data-damaged': { raisedWhen: 'amcheck finds damage that the base does not have.' },
  'results-unstable': {
    raisedWhen: 'The base disagrees with itself, so rows cannot be compared.',
    inBrief: "the base's rows vary, so wrong ones would go unseen",
  },
  'order-differs': {
    raisedWhen:
      'The same rows come in another order despite ORDER BY. Ties can do that, so the verdict stands.',
    inBrief: 'rows come in another order',
  },
  'from-a-test': {
    raisedWhen: "The workload is a statement of the tree's tests, on their small data.",
    inBrief: "a test's statement, on tiny data",
  },
  'plans-differ': {
    raisedWhen: "The plans' nodes differ, and the patch is not to the planner.",
    inBrief: 'the plans differ',
  },
  'not-in-build': {
    raisedWhen: 'Changed code is not compiled into the server. It names the meson option, if there is one.',
    inBrief: 'some of the patch is not in this build',
  },
  'not-reached': { raisedWhen: 'Every hunk was counted, and none ran.', inBrief: 'no changed line ran' },
  'thin-share': {
    raisedWhen: "No change was found, but the changed functions' share of the work is under the band.",
    inBrief: 'the changed code is too little of the work to judge',
  },
  'unequal-work': {
    raisedWhen: "One side's samples read amounts more than 5% and 512 kB apart.",
    inBrief: 'samples read unequal amounts',
  },
  'cache-not-cold': {
    raisedWhen:
      'Blocks stayed in shared buffers, the data is on tmpfs, or of 2 MB or more that a side read, under a tenth came from the device.',
    inBrief: 'the cache was not cold',
  },
  'cold-unchecked': {
    raisedWhen: 'The file system has no device counters, as btrfs, ZFS, NFS and overlayfs have none.',
    inBrief: 'the cache may not have been cold',
  },
  'prefetch-off': {
    raisedWhen:
      'The diff has to do with PrefetchBuffer(), or with read streams under sync, and direct I/O turns their advice off.',
    inBrief: 'direct I/O turns prefetching off',
  },
  'delay-off-target': {
    raisedWhen: 'The measured latency is under 0.9 times the delay, or over 1.2 times plus 0.4 ms.',
    inBrief: 'the disk missed the latency asked for',
  },
  'checkpoint-during-sample': {
    raisedWhen: 'One began in a timed window of a run that is not sustained.',
    inBrief: 'checkpoints fell into samples',
  },
  'assert-build': { raisedWhen: 'A server has assertions on.', inBrief: 'assertions are on' },
  'noisy-machine': {
    raisedWhen:
      'Other work took over 30% of a core and 0.3 s in all (on a pinned core, only if undecided), or four or more undecided pairs scatter by over 10%.',
    inBrief: 'the machine was noisy',
  },
  'too-short': { raisedWhen: 'A sample lasts under 2 ms.', inBrief: 'samples last under 2 ms' },
  'too-few-samples': { raisedWhen: 'Sampling ended undecided.', inBrief: null },
  'no-read-wait': {
    raisedWhen: 'A cold base waited for reads under 3% of its time, and no difference was found.',
    inBrief: 'the base hardly waits for reads',
  },
  'at-disk-limit': {
    raisedWhen:
      "Over its whole measured step, a side used 85% of a profile's bandwidth, IOPS or requests in flight.",
    inBrief: "the disk's limit sets the time",
  },
  'profile-not-delivered': {
    raisedWhen: "A figure of the disk is over 15% from its profile's.",
    inBrief: 'the disk fell short of its profile',
  },
  'at-ceiling': {
    raisedWhen:
      'The patch has at least 85% of the gain that removing all read wait could give, and waits for reads under 15% of its time.',
    inBrief: null,
  },
  'bottleneck-moved': {
    raisedWhen: 'Read wait fell by 15% of the elapsed time, and under a third of that was gained.',
    inBrief: null,
  },
  'readahead-hides-gain': {
    raisedWhen: "The base's buffered single-block reads took under a quarter of the disk's latency.",
    inBrief: "the kernel's readahead may hide a gain",
  },
  'cpu-changed': {
    raisedWhen: "Elapsed time is level, and the server's CPU differs by 5% or more.",
    inBrief: 'waiting hides a change in CPU',
  },
  'instructions-disagree': {
    raisedWhen:
      "Instructions and elapsed time have different verdicts, and the change in instructions lies outside the time's interval.",
    inBrief: 'instructions and time disagree',
  },
  'layout-noise': {
    raisedWhen: 'A CPU-bound difference between two binaries is under 5%, and their layout was not varied.',
    inBrief: 'code layout alone could make this difference',
  },
} satisfies Record<string, Kind>;

export type FindingCode = keyof typeof KINDS;
export const FINDINGS: Record<string, Kind> = KINDS;
