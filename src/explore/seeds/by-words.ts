/** Whoever wrote some code mostly wrote a test for it, in the same words. */
import { sortBy } from 'es-toolkit';
import { sum } from '../../model/collections';

/** Of names and comments alike, so that `doSummarize` meets "summarizing". */
function stemsIn(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [word] of text.matchAll(/[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])/g)) {
    const stem = word.slice(0, 5).toLowerCase();
    counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  return counts;
}

/** The names of the texts, by how much they have of the words of `code` that few others have. As BM25 ranks. */
export function byWords(code: string, texts: Map<string, string>): string[] {
  const all = [...texts].map(([name, text]) => ({ name, stems: stemsIn(text), length: text.length }));
  const usualLength = sum(all.map(({ length }) => length)) / all.length;
  const wanted = [...stemsIn(code)].map(([stem, count]) => {
    const rarity = Math.log((all.length + 1) / (all.filter(({ stems }) => stems.has(stem)).length + 0.5));
    return { stem, weight: rarity * Math.sqrt(count) };
  });
  const scored = all.map(({ name, stems, length }) => {
    const damping = 0.7 + (0.5 * length) / usualLength;
    const scores = wanted.map(
      ({ stem, weight }) => weight * (1 - damping / ((stems.get(stem) ?? 0) + damping)),
    );
    return { name, score: sum(scores) };
  });
  return sortBy(
    scored.filter(({ score }) => score > 0),
    [({ score }) => -score],
  ).map(({ name }) => name);
}
