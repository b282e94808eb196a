// Small slips that a person could make. Each takes a line and gives the changed one, or undefined where it does not apply.

const CLASSES =
  `vgpr_32 sgpr_32 sreg_32 sreg_32_xm0 sreg_32_xm0_xexec agpr_32 av_32 vreg_64 vreg_64_align2 sreg_64 sgpr_64
  sreg_64_xexec vreg_128 sgpr_128 vs_32 vgpr sgpr vcc _`.split(/\s+/);
const REGISTERS =
  '$vgpr0 $vgpr7 $sgpr0 $sgpr9 $agpr0 $vgpr0_vgpr1 $vgpr1_vgpr2 $sgpr0_sgpr1 $vcc $vcc_lo $exec $m0 $scc'.split(' ');
const FLAGS = ['killed', 'dead', 'undef', 'renamable', 'implicit', 'implicit-def', 'early-clobber', 'internal'];
const NUMBERS = [0, 1, 2, 7, 64, 65, -1, -17, 256, 4096, 32768, 65536, 1065353216];
const REGISTER = /\$[a-z]\w*|%\d+\b/g;

/** The operands right of the opcode, and how to put them back. */
function argumentsOf(line) {
  const parts = /^(\s*(?:[^=;]* = )?(?:[a-z-]+ )*[A-Z]\w+ )(.*?)((?: ::| \{|\s*;).*)?$/.exec(line);
  if (!parts || parts[2].startsWith('::')) return undefined;
  return {
    operands: parts[2].split(/, (?![^(]*\))/),
    join: (operands) => parts[1] + operands.join(', ') + (parts[3] ?? ''),
  };
}

export function mutationsWith(random, body) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const replaceOne = (line, pattern, replace) => {
    const found = pick([...line.matchAll(pattern)]);
    return found && line.slice(0, found.index) + replace(found[0]) + line.slice(found.index + found[0].length);
  };
  const withOperands = (change) => (line) => {
    const found = argumentsOf(line);
    if (!found) return undefined;
    const positions = [...found.operands.keys()];
    return found.join(change(found.operands, pick(positions), pick(positions)));
  };
  const own = (pattern) => body.join('\n').match(pattern) ?? [];
  return {
    'drop an operand': withOperands((operands, at) => operands.toSpliced(at, 1)),
    'swap two operands': withOperands((operands, a, b) => operands.with(a, operands[b]).with(b, operands[a])),
    'change a register': (line) => replaceOne(line, REGISTER, () => pick(random() < 0.7 ? own(REGISTER) : REGISTERS)),
    'change a number': (line) => replaceOne(line, /(?<=[A-Z\d,] )-?\d+(?=,|$)/g, () => pick(NUMBERS)),
    'change a class': (line) => replaceOne(line, /(?<=%\w+(?:\.\w+)?:)\w+/g, () => pick(CLASSES)),
    'add a flag': (line) => argumentsOf(line) && replaceOne(line, REGISTER, (register) => `${pick(FLAGS)} ${register}`),
    'drop a flag': (line) => replaceOne(line, new RegExp(`(?<= )(?:${FLAGS.join('|')}) `, 'g'), () => ''),
    'change a block': (line) => replaceOne(line, /%bb\.\d+/g, () => `%${pick([...own(/bb\.\d+/g), 'bb.99'])}`),
    'delete a line': () => '',
  };
}

/** mulberry32 */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
