// Folds all that says "this is not LLVM 22" into one note.
import type { Settings } from '@amdgpu-mir/shared';
import type { Isa } from '../target/isa.ts';
import { suggestsName } from '../rules/nearest.ts';
import { isSelected, type Fix } from '../rules/rule.ts';
import { isWeakSign, otherVersion } from '../rules/syntax/other-version.ts';
import { counted } from '../rules/wording.ts';
import type { Diagnostic } from './diagnostic.ts';

const MOST_RELATED = 50;

/** `diagnostics` are in the order of the text. `upgradeAll` widens a function's upgrade to the whole file. */
export function reconcileVersions(
  diagnostics: readonly Diagnostic[],
  { llvm, only }: Settings,
  isa: Isa,
  upgradeAll: Fix['edits'],
): readonly Diagnostic[] {
  const sign = diagnostics.find(({ rule }) => rule === otherVersion);
  const hasOwnTables = !isa.llvmVersion.startsWith('22.');
  if (!sign && llvm !== 'other' && !hasOwnTables) return diagnostics;
  const isSure =
    llvm === 'other' || diagnostics.some(({ rule, message }) => rule === otherVersion && !isWeakSign(message));
  const isTypo = ({ code, message }: Diagnostic): boolean =>
    !isSure && code.startsWith('syntax/unknown-') && suggestsName(message);
  const isMisfit = (each: Diagnostic): boolean =>
    llvm !== '22' &&
    (each.rule.restsOn === 'header-schema' || (!hasOwnTables && each.rule.restsOn === 'tables' && !isTypo(each)));
  const misfits = diagnostics.filter(isMisfit);
  const first = (hasOwnTables && llvm !== '22' ? undefined : sign) ?? misfits[0];
  return diagnostics.flatMap((diagnostic): Diagnostic[] => {
    if (diagnostic !== first) return diagnostic.rule === otherVersion || isMisfit(diagnostic) ? [] : [diagnostic];
    if (!isSelected(otherVersion.code, only)) return [];
    const cause = first === sign ? sign.message : 'The settings say that this file is from another LLVM than 22';
    const places = `${counted(misfits.length, 'place')} that LLVM 22 would refuse ${misfits.length > 1 ? 'are' : 'is'}`;
    const outcome =
      misfits.length > 0 ? `${places} passed over, and the rest is checked` : 'it is checked as far as 22 knows it';
    return [
      {
        ...first,
        rule: otherVersion,
        code: otherVersion.code,
        severity:
          llvm === '22'
            ? 'error'
            : misfits.some(({ rule }) => rule.leavesLineUnchecked)
              ? 'warning'
              : otherVersion.severity,
        message: llvm === '22' ? cause : `${cause}: ${outcome}`,
        function: undefined,
        sectionStart: 0,
        gpus: [],
        related: misfits.slice(0, MOST_RELATED).map(({ range, message }) => ({ range, message })),
        fixes: first === sign ? sign.fixes.map((fix) => ({ ...fix, edits: upgradeAll })) : [],
      },
    ];
  });
}
