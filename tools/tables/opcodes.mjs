// The sections on opcodes.
import {
  ADDED_IN,
  IMAGE_ENCODINGS,
  IMAGE_FACTS,
  OPERAND_NAMES,
  OPERAND_TYPES,
  PARTIAL_RESULTS,
  TARGET_FLAGS,
} from './anchors.mjs';
import { describeForms } from './forms.mjs';
import { Namer } from './naming.mjs';
import { schedClassesOf } from './scheduling.mjs';
import { nameEdit } from './writer.mjs';

export function writeOpcodes(table, dump, names, supports) {
  const { opcodes, gpus } = dump;
  const registerNames = new Map(dump.registers.map(({ id, name }) => [id, name]));
  const registerList = (ids) => ids.map((id) => registerNames.get(id)).join();
  const operandBits = ({ name, operands }, wanted) => {
    const operand = operands.find((candidate) => names.operandName(candidate.name, name) === wanted);
    return operand && dump.classes[operand.byMode ? gpus[0].modes[0].classes[operand.class] : operand.class]?.bits;
  };
  const known = new Set(opcodes.map(({ name }) => name));

  const formsOf = describeForms(table, opcodes);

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
        table.byGpu(gpus, (gpu) => relative(opcodes[gpu.encodings[number]]?.name)),
      ),
      table.share(
        'latencies',
        table.byGpu(gpus, (gpu) => schedClassesOf(gpu, opcode, number)[0]?.latency || undefined),
      ),
      table.shareNumbers([...gpus.keys()].filter((gpu) => supports(gpus[gpu], number))),
    ]);
    const image = opcode.image ? imageFields(table, opcode, names) : [];
    table.add('op', name, description, availability, formsOf(opcode, number), ...image);
  });
}

const hasTargetFlag = (opcode, bit) => Boolean((BigInt(opcode.targetFlags) >> BigInt(bit)) & 1n);

export function nameNumbers(opcodes, llvmVersion, complain) {
  const additions = Object.entries(ADDED_IN).filter(([release]) => release <= parseInt(llvmVersion));
  const withAdded = (anchors, kind) => Object.assign({}, anchors, ...additions.map(([, added]) => added[kind]));
  const namer = new Namer(opcodes, complain);
  namer.checkPins(TARGET_FLAGS, hasTargetFlag);
  namer.checkPins(IMAGE_FACTS, (opcode, position) => opcode.image.facts[position] !== 0);
  const pinned = new Set(Object.values(TARGET_FLAGS).map(([bit]) => bit));
  for (let bit = 0; bit < 64; bit++) {
    const holder = pinned.has(bit) ? undefined : opcodes.find((opcode) => hasTargetFlag(opcode, bit));
    if (holder) complain(`TSFlags bit ${bit}, met in ${holder.name}, has no anchor`);
  }

  const operandNames = Object.entries(withAdded(OPERAND_NAMES, 'operandNames')).flatMap(([anchor, list]) => {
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
      Object.entries(withAdded(OPERAND_TYPES, 'operandTypes')).map(([name, [anchor, at]]) => [
        name,
        anchor,
        (opcode) => opcode.operands[at].type,
      ]),
      'unknown',
    ),
    imageEncoding: namer.enumeration(
      'image encoding',
      anchored(withAdded(IMAGE_ENCODINGS, 'imageEncodings'), (opcode) => opcode.image.encoding),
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
