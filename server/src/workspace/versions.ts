// Folds all that says "this is not from the release that it is read as" into one note.
import type { Settings } from '@amdgpu-mir/shared';
import type { Fix } from '../fixes/fix.ts';
import type { Release } from '../release/release.ts';
import { isSelected } from '../rules/rule.ts';
import { otherVersion } from '../rules/syntax/other-version.ts';
import { counted } from '../support/wording.ts';
import { withFixes, type Diagnostic } from './diagnostic.ts';

const MOST_RELATED = 50;

/**
 * `diagnostics` are in the order of the text. With `mayBeNewer`, a key or flag that no release has is itself a sign.
 * `upgradeAll` widens a function's upgrade to the whole file.
 */
export function reconcileVersions(
  diagnostics: readonly Diagnostic[],
  { llvm, only }: Settings,
  { major, isKnown }: Release,
  mayBeNewer: () => boolean,
  upgradeAll: Fix['edits'],
): readonly Diagnostic[] {
  const isStrict = isKnown && llvm === String(major);
  const sign = diagnostics.find(({ rule }) => rule === otherVersion);
  const unknown = diagnostics.find(({ rule, isLikelyTypo }) => rule.namesSomethingNew && !isLikelyTypo);
  const novelty = unknown && !isStrict && mayBeNewer() ? unknown : undefined;
  const isShown = ({ rule, code }: Diagnostic): boolean => !rule.namesSomethingNew || isSelected(code, only);
  if (!sign && !novelty && llvm !== 'other' && isKnown) return diagnostics.filter(isShown);
  const isSure = llvm === 'other' || diagnostics.some(({ rule, isWeakSign }) => rule === otherVersion && !isWeakSign);
  const isSuppressed = (each: Diagnostic): boolean =>
    !isStrict &&
    (each.rule.restsOn === 'header-schema' ||
      (isKnown && each.rule.restsOn === 'tables' && (isSure || !each.isLikelyTypo)));
  const suppressed = diagnostics.filter(isSuppressed);
  const first = (isKnown ? (sign ?? novelty) : undefined) ?? suppressed[0];
  return diagnostics.flatMap((diagnostic): Diagnostic[] => {
    if (diagnostic !== first)
      return diagnostic.rule === otherVersion || isSuppressed(diagnostic) || !isShown(diagnostic) ? [] : [diagnostic];
    if (!isSelected(otherVersion.code, only)) return [];
    const cause =
      first === sign
        ? sign.message
        : first === novelty
          ? `${novelty.message}, so this file may be from a newer LLVM than ${major}`
          : `The settings say that this file is from another LLVM than release ${major}`;
    const unread = new Set(
      suppressed.filter(({ rule }) => rule.leavesLineUnchecked).map(({ range }) => range.start.line),
    );
    const note = {
      rule: otherVersion,
      code: otherVersion.code,
      severity: isStrict ? 'error' : unread.size > 0 ? 'warning' : otherVersion.severity,
      message: isStrict ? cause : `${cause}: ${outcomeOf(major, suppressed.length, unread.size)}`,
      function: undefined,
      sectionStart: 0,
      gpus: [],
      related: suppressed.slice(0, MOST_RELATED).map(({ range, message }) => ({ range, message })),
    } as const;
    return [
      withFixes(first, () => (first === sign ? sign.fixes.map((fix) => ({ ...fix, edits: upgradeAll })) : []), note),
    ];
  });
}

function outcomeOf(major: number, errors: number, unread: number): string {
  if (errors === 0) return `it is checked against LLVM ${major}'s tables`;
  const suppressed = `${counted(errors, 'error')} specific to LLVM ${major} ${errors > 1 ? 'are' : 'is'} suppressed`;
  if (unread === 0) return `${suppressed}, and the rest is checked`;
  return `${suppressed}. Hazards and waits are not checked for ${counted(unread, 'line')} with an unknown opcode or register`;
}
