// The features that an instruction needs are compiled into the assembler and nowhere else. So each real opcode is
// printed with made-up operands and handed to each GPU's assembler; support.mjs draws the conclusions.
import { TableError } from './naming.mjs';
import { groupBy } from './writer.mjs';

// A verdict is one of these, or the opcode that the assembler made of the line.
export const NO_SUCH_INSTRUCTION = -1;
export const MISSING_FEATURE = -2;
const UNDECIDED = -3;

/**
 * For each group of GPUs with the same features: the opcodes that were tried, their text and the features that it was
 * printed for, and their verdicts for each wave size. An opcode that only other GPUs lower to is not tried.
 */
export function tryOpcodes(llvm, { opcodes, gpus }) {
  const loweredBy = ({ encodings }) => encodings.filter((real, opcode) => real >= 0 && real !== opcode);
  const loweredAnywhere = new Set(gpus.flatMap(loweredBy));
  const reals = [...opcodes.keys()].filter((opcode) => !opcodes[opcode].flags.includes('isPseudo'));
  // llc's generic GPUs belong to no generation, so the assembler takes next to nothing for them.
  const actual = gpus.filter(({ name }) => !name.startsWith('generic'));
  return [...groupBy(actual, ({ features }) => features.join()).values()].map((group) => {
    const [gpu] = group;
    const lowered = new Set(loweredBy(gpu));
    const tried = reals.filter((opcode) => lowered.has(opcode) || !loweredAnywhere.has(opcode));
    const input = tried.map((opcode) => `${opcode} ${immediatesOf(opcodes[opcode]).join(' ')}\n`).join('');
    const runs = (hasBothWaveSizes(gpu) ? ['+wavefrontsize32', '+wavefrontsize64'] : ['']).map((features) => {
      const lines = withFewerImages(llvm.dump(['examples', gpu.name, features], input), (at) => opcodes[tried[at]]);
      return { features, lines, verdicts: verdictsOn(llvm, gpu.name, features, lines) };
    });
    const [{ features, lines }] = runs;
    return { gpus: group, tried, features, lines, byWaveSize: runs.map(({ verdicts }) => verdicts) };
  });
}

/** Most opcodes are images of some size. The assembler takes only the small ones, so one line stands for the rest. */
function withFewerImages(lines, opcodeAt) {
  const firstByMnemonic = new Map();
  return lines.map((line, at) => {
    const { image } = opcodeAt(at);
    if (!image || (image.dataDwords === 1 && image.addressDwords <= 2)) return line;
    const [mnemonic] = /\S+/.exec(line);
    if (!firstByMnemonic.has(mnemonic)) firstByMnemonic.set(mnemonic, line);
    return firstByMnemonic.get(mnemonic);
  });
}

function hasBothWaveSizes({ name, isWave32 }) {
  return isWave32 && !/^gfx12-?5/.test(name);
}

/** Zeros, but for an image instruction's dmask. */
function immediatesOf({ operands, image }) {
  const dmask = image ? operands.findIndex((operand) => operand.class < 0 && operand.tiedTo < 0) : -1;
  return operands.map((_, at) => Number(at === dmask));
}

export function verdictsOn(llvm, gpu, features, lines) {
  const distinct = [...new Set(lines)];
  const { output, errors } = llvm.assemble(gpu, features, `${distinct.join('\n')}\n`);
  const verdicts = new Map();
  for (const [, line, message] of errors.matchAll(/^<stdin>:(\d+):\d+: error: (.*)/gm))
    verdicts.set(distinct[line - 1], verdictOf(message));
  const accepted = distinct.filter((line) => !verdicts.has(line));
  const results = Array.from(output.matchAll(/<MCInst #(\d+)/g), ([, opcode]) => Number(opcode));
  if (results.length !== accepted.length)
    throw new TableError(`llvm-mc made ${results.length} instructions of ${accepted.length} lines for ${gpu}`);
  accepted.forEach((line, at) => verdicts.set(line, results[at]));
  return lines.map((line) => verdicts.get(line));
}

function verdictOf(message) {
  if (/^instruction not supported|of this instruction is not supported$/.test(message)) return NO_SUCH_INSTRUCTION;
  return message === 'operands are not valid for this GPU or mode' ? MISSING_FEATURE : UNDECIDED;
}
