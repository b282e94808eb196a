// Decides which GPUs have an opcode, from the verdicts of assembler.mjs. Where they do not decide, the GPU has it.
import { MISSING_FEATURE, NO_SUCH_INSTRUCTION } from './assembler.mjs';

/** A function of a GPU's record and an opcode's number. */
export function decideSupport({ opcodes, gpus: allGpus }, records) {
  const lowered = new Set(allGpus.flatMap(({ encodings }) => encodings.filter((real, opcode) => real !== opcode)));
  const trials = new Map();
  const accepted = new Set();
  const cameBack = new Set();
  for (const { gpus, tried, byWaveSize } of records) {
    const trial = { verdicts: new Map(), imageEncodings: new Set() };
    tried.forEach((opcode, line) => {
      const verdicts = byWaveSize.map((list) => list[line]);
      trial.verdicts.set(opcode, verdicts);
      for (const result of verdicts.filter((verdict) => verdict >= 0)) {
        accepted.add(opcode);
        if (result === opcode) cameBack.add(opcode);
        trial.imageEncodings.add(opcodes[result].image?.encoding);
      }
    });
    for (const gpu of gpus) trials.set(gpu.name, trial);
  }

  return (gpu, opcode) => {
    const real = gpu.encodings[opcode];
    if (real < 0) return false;
    const trial = trials.get(gpu.name);
    if (!trial || opcodes[real].flags.includes('isPseudo')) return true;
    const verdicts = trial.verdicts.get(real);
    // Not tried: it is another generation's encoding.
    if (!verdicts || verdicts.includes(NO_SUCH_INSTRUCTION)) return false;
    // Made-up operands seldom add up for an image instruction, so its encoding as a whole is judged.
    if (opcodes[real].image) return trial.imageEncodings.has(opcodes[real].image.encoding);
    if (verdicts.every((verdict) => verdict === MISSING_FEATURE)) return !accepted.has(real);
    // An opcode that nothing lowers to, such as a dual one, must be this GPU's own and not a namesake.
    return lowered.has(real) || !cameBack.has(real) || verdicts.includes(real);
  };
}
