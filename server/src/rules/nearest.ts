import { distance } from 'fastest-levenshtein';

const MOST_SUGGESTIONS = 3;
const LONGEST_NAME = 200;

/** The names that `word` is most likely a misspelling of; none if all are far from it. Case does not count. */
export function nearestNames(word: string, names: Iterable<string>): string[] {
  if (word.length > LONGEST_NAME) return [];
  const lower = word.toLowerCase();
  let limit = Math.min(6, Math.max(1, Math.round(word.length / 3)));
  let nearest: string[] = [];
  for (const name of names) {
    if (Math.abs(name.length - word.length) > limit) continue;
    const gap = distance(lower, name.toLowerCase());
    if (gap < limit) [limit, nearest] = [gap, []];
    if (gap === limit && nearest.length < MOST_SUGGESTIONS) nearest.push(name);
  }
  return nearest;
}

/** The end of a message about an unknown name. */
export function didYouMean([first]: readonly string[]): string {
  return first === undefined ? '' : `. Did you mean ${first}?`;
}
