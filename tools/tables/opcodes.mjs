// The sections on opcodes.
import {
  IMAGE_ENCODINGS,
  IMAGE_FACTS,
  OPERAND_NAMES,
  OPERAND_TYPES,
  PARTIAL_RESULTS,
  TARGET_FLAGS,
} from './anchors.mjs';
import { Namer } from './naming.mjs';
import { decideSupport } from './support.mjs';
import { groupBy } from './writer.mjs';

export function writeOpcodes(table, dump, complain) {
  const { opcodes, gpus } = dump;
  const names = nameNumbers(opcodes, complain);
  const registerNames = new Map(dump.registers.map(({ id, name }) => [id, name]));
  const registerList = (ids) => ids.map((id) => registerNames.get(id)).join();
  const supports = decideSupport(dump);
  const operandBits = ({ name, operands }, wanted) => {
    const operand = operands.find((candidate) => names.operandName(candidate.name, name) === wanted);
    return operand && dump.classes[operand.byMode ? gpus[0].modes[0].classes[operand.class] : operand.class]?.bits;
  };
  const known = new Set(opcodes.map(({ name }) => name));

  /** `value@set` for each value that some GPUs have. */
  const byGpu = (valueOf) =>
    [...groupBy(gpus.keys(), (gpu) => valueOf(gpus[gpu]))]
      .filter(([value]) => value !== undefined)
      .map(([value, group]) => `${value}@${table.shareNumbers(group)}`);

  opcodes.forEach((opcode, number) => {
    const { name } = opcode;
    const flags = flagsOf(opcode, operandBits);
    const relative = (other) => (known.has(other) ? nameEdit(name, other) : undefined);
    const operands = opcode.operands.map((operand) =>
      table.share('operand', [
        names.operandName(operand.name, name),
        names.operandType(operand.type, name),
        operand.class < 0 ? -1 : operand.class + (operand.byMode ? dump.classes.length : 0),
        operand.tiedTo,
        Number(operand.earlyClobber),
      ]),
    );
    const description = table.share('description', [
      table.share('flags', flags),
      table.share('operands', operands),
      opcode.defCount,
      opcode.size,
      registerList(opcode.implicitDefs),
      registerList(opcode.implicitUses),
      names.partialResult(opcode.partialResult, name),
      relative(opcodes[opcode.e32]?.name),
      relative(opcodes[opcode.e64]?.name),
      name.endsWith('_soft') ? relative(name.replace(/_soft$/, '')) : undefined,
      flags.includes('isMFMA') ? nameEdit(name, name.replace(/_mac|_vgprcd/g, '')) : undefined,
    ]);
    const availability = table.share('availability', [
      table.share(
        'encodings',
        byGpu((gpu) => relative(opcodes[gpu.encodings[number]]?.name)),
      ),
      table.share(
        'latencies',
        byGpu((gpu) => gpu.latencies[number] || undefined),
      ),
      table.shareNumbers([...gpus.keys()].filter((gpu) => supports(gpus[gpu], number))),
    ]);
    table.add('op', name, description, availability, ...(opcode.image ? imageFields(table, opcode, names) : []));
  });
}

const hasTargetFlag = (opcode, bit) => Boolean((BigInt(opcode.targetFlags) >> BigInt(bit)) & 1n);

function nameNumbers(opcodes, complain) {
  const namer = new Namer(opcodes, complain);
  namer.checkPins(TARGET_FLAGS, hasTargetFlag);
  namer.checkPins(IMAGE_FACTS, (opcode, position) => opcode.image.facts[position] !== 0);
  const pinned = new Set(Object.values(TARGET_FLAGS).map(([bit]) => bit));
  for (let bit = 0; bit < 64; bit++) {
    const holder = pinned.has(bit) ? undefined : opcodes.find((opcode) => hasTargetFlag(opcode, bit));
    if (holder) complain(`TSFlags bit ${bit}, met in ${holder.name}, has no anchor`);
  }

  const operandNames = Object.entries(OPERAND_NAMES).flatMap(([anchor, list]) => {
    const expected = list.split(' ');
    if (namer.records.get(anchor)?.operands.length === expected.length)
      return expected.map((name, at) => [name, anchor, (opcode) => opcode.operands[at].name]);
    complain(`${anchor}, an anchor of operand names, is not in this LLVM with ${expected.length} operands`);
    return [];
  });
  const anchored = (anchors, numberOf) => Object.entries(anchors).map(([name, anchor]) => [name, anchor, numberOf]);
  return {
    operandName: namer.enumeration('operand name', [['', 'PHI', (phi) => phi.operands[0].name], ...operandNames], ''),
    operandType: namer.enumeration(
      'operand type',
      Object.entries(OPERAND_TYPES).map(([name, [anchor, at]]) => [name, anchor, (opcode) => opcode.operands[at].type]),
      'unknown',
    ),
    imageEncoding: namer.enumeration(
      'image encoding',
      anchored(IMAGE_ENCODINGS, (opcode) => opcode.image.encoding),
      'unknown',
    ),
    partialResult: namer.enumeration(
      'partial result',
      anchored(PARTIAL_RESULTS, (opcode) => opcode.partialResult),
      '',
    ),
  };
}

function flagsOf(opcode, operandBits) {
  const { name } = opcode;
  const flags = [...opcode.flags];
  for (const [flag, [bit]] of Object.entries(TARGET_FLAGS)) if (hasTargetFlag(opcode, bit)) flags.push(flag);
  const any = (...wanted) => wanted.some((flag) => flags.includes(flag));
  const derived = {
    isImage: any('isMIMG', 'isVIMAGE', 'isVSAMPLE'),
    isVMEM: any('isMIMG', 'isVIMAGE', 'isVSAMPLE', 'isMUBUF', 'isMTBUF', 'isFLAT'),
    isLdsDma: any('isVALU') && any('isMUBUF', 'isFLAT'),
    isMFMA: any('isMAI') && !name.startsWith('V_ACCVGPR_'),
    isBufferSMEM: any('isSMEM') && operandBits(opcode, 'sbase') === 128,
    isPhi: name === 'PHI' || name === 'G_PHI',
    isInlineAsm: name === 'INLINEASM' || name === 'INLINEASM_BR',
    isBundle: name === 'BUNDLE',
    isDebug: name.startsWith('DBG_'),
  };
  return [...flags, ...Object.keys(derived).filter((flag) => derived[flag])];
}

function imageFields(table, { name, image }, names) {
  const facts = Object.keys(IMAGE_FACTS).filter((fact) => fact !== 'extraArgs' && image.facts[IMAGE_FACTS[fact][0]]);
  const form = [
    names.imageEncoding(image.encoding, name),
    image.dataDwords,
    image.addressDwords,
    image.addressOperands,
  ];
  return [
    table.share('image-form', form),
    table.share('image-base', [image.facts[IMAGE_FACTS.extraArgs[0]], ...facts]),
  ];
}

/** `3+_vi` drops three characters and appends `_vi`, so that related opcodes can share a row. */
function nameEdit(from, to) {
  let common = 0;
  while (common < from.length && from[common] === to[common]) common++;
  return `${from.length - common}+${to.slice(common)}`;
}
