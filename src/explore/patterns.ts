/** Arguments in a small language of their own. A made-up word is a valid one, but asks nothing of the code. */

interface Language {
  /** The names of the functions and operators whose second argument it is. */
  takenBy: RegExp;
  /** They fit most values, and for long, whatever those are. */
  samples: string[];
}

const LANGUAGES: Language[] = [
  {
    takenBy: /^regexp_|regex(eq|ne)$|^!?~\*?$/,
    samples: [
      '.',
      '.*',
      String.raw`\w+\W*$`,
      String.raw`((\w+)\W?)+`,
      '(.*?)(.)$',
      String.raw`(.).*\1`,
      String.raw`(\d|[a-m]|[^a-m])*#`,
      String.raw`(?<=\w)(?!\d).{1,20}`,
      String.raw`(?i)\mW[[:alpha:]]+`,
    ],
  },
  { takenBy: /(?<!regexp_)like$|^!?~~\*?$/, samples: ['%', '1%', '%#', '%#%', '_%_%_#', '%w%o%r%#'] },
];

export function patternsFor(name = ''): string[] {
  return LANGUAGES.find(({ takenBy }) => takenBy.test(name))?.samples ?? [];
}
