import { SETTINGS_FILE } from '@amdgpu-mir/shared';
import { parseTargetId } from '../../target/target-id.ts';
import { Target } from '../../target/target.ts';
import { rangeOn, type Range } from '../../text/source.ts';
import { gpuOfTriple, isAmdgcn } from '../../target/triple.ts';
import { defineRule } from '../define.ts';
import type { Rule } from '../rule.ts';

export const noGpu = defineRule({
  code: 'verify/no-gpu',
  severity: 'warning',
  explanation:
    'Nothing says which GPU the file is for, so no GPU-specific rule runs: hazards and waits go unchecked. ' +
    'Name one with a RUN line, a "target-cpu" attribute, `--mcpu`, or the settings. ' +
    'It is only a note where llc has yet to insert all the waits.',
  source: 'amdgpu-mir',
  appliesToAssembly: true,
  checkFile({ functions, commands, module, settings }, report) {
    const unchecked = functions.filter(({ name, subtargets }) => {
      const namesOne =
        settings.mcpu ||
        commands.some(({ mcpu }) => mcpu) ||
        gpuOfTriple(module?.triple) ||
        module?.functions.get(name)?.attributes.get('target-cpu');
      return subtargets[0]!.origin === 'none' && !namesOne;
    });
    const finished = unchecked.find((each) => Object.values(each.stage().waits).includes('due'));
    const first = finished ?? unchecked[0];
    const message =
      'No GPU is named, so hazards and waits are not checked. Name one with --mcpu=GPU, ' +
      `a RUN line, or "defaultMcpu" in ${SETTINGS_FILE}`;
    if (first) report({ range: first.nameRange, message, severity: finished ? 'warning' : 'info' });
  },
});

export const unknownGpu = defineRule({
  code: 'verify/unknown-gpu',
  severity: 'warning',
  explanation: 'A RUN line, an attribute or a setting names a GPU that the tables lack, so nothing is checked for it.',
  source: 'GCNProcessors.td',
  appliesToAssembly: true,
  checkFile({ release: { isa }, settings, commands, module, functions }, report) {
    const said = new Set<string>();
    const check = (mcpu: string | undefined, range: Range | undefined, where: string): void => {
      if (!mcpu || !range || said.has(mcpu) || Target.get(isa, { mcpu })) return;
      said.add(mcpu);
      report({
        range,
        message: `LLVM ${isa.llvmVersion} has no GPU '${mcpu}'${where}, so its hazards and waits are not checked`,
      });
    };
    check(parseTargetId(settings.mcpu).mcpu, functions[0]?.nameRange, ' (from the settings)');
    if (commands.every(({ isOfLog, mcpu }) => isOfLog && !mcpu))
      check(parseTargetId(settings.defaultMcpu).mcpu, functions[0]?.nameRange, ' (from the settings)');
    for (const { mcpu, triple, isOfLog } of settings.mcpu ? [] : commands) {
      // clang takes a target ID, and llc does not.
      if (mcpu && isAmdgcn(triple))
        check(isOfLog ? parseTargetId(mcpu.name).mcpu : mcpu.name, rangeOn(mcpu.line, mcpu), '');
    }
    check(gpuOfTriple(module?.triple), functions[0]?.nameRange, ' (from the triple)');
    for (const { name, nameRange } of functions) {
      check(module?.functions.get(name)?.attributes.get('target-cpu'), nameRange, ' (from "target-cpu")');
    }
  },
});

/** Those that say that no GPU could be checked for. */
export const GPU_RULES: readonly Rule[] = [noGpu, unknownGpu];
