// The sections on registers, classes, subregister indices and register masks.
import { CLASS_FLAGS } from './anchors.mjs';
import { layOutRegisters } from './layout.mjs';
import { Namer } from './naming.mjs';
import { groupBy } from './writer.mjs';

const NUMBERED_FAMILIES = ['agpr', 'sgpr', 'ttmp', 'vgpr'];

export function writeRegisters(table, dump, complain) {
  const hasBit = (registerClass, bit) => Boolean((registerClass.targetFlags >> bit) & 1);
  new Namer(dump.classes, complain).checkPins(CLASS_FLAGS, hasBit);
  const filesOf = (registerClass) =>
    Object.keys(CLASS_FLAGS).filter((file) => registerClass && hasBit(registerClass, CLASS_FLAGS[file][0]));
  const fileOf = (register) =>
    ({ vgpr: 'vgpr', agpr: 'agpr', sgpr: 'scalar' })[filesOf(dump.classes[register.baseClass]).join()] ?? 'other';

  const { placed, unitCount } = layOutRegisters(dump);
  const shareRegisters = (registers) => table.share('runs', runsOf(registers));
  const shareIds = (ids) => shareRegisters(ids.map((id) => placed.get(id)));
  table.add('count', 'units', unitCount);

  const unwritten = new Set(placed.values());
  for (const family of NUMBERED_FAMILIES) {
    const zero = [...unwritten].find(({ name }) => name === `${family}0`);
    const members = zero.group.filter((register) => register.name === numberedName(family, zero.first, register));
    table.add('family', family, zero.first, fileOf(zero), shareRegisters(members));
    for (const member of members) unwritten.delete(member);
  }
  for (const register of unwritten) {
    const { name, first, end, bits, group } = register;
    // LLVM 23 has tuples of SGPRs that end in VCC, which stays a family of its own.
    const isTuple = (other) => /^sgpr\d/.test(other.name) && !/^sgpr\d/.test(name);
    const widest = group
      .filter((other) => other.first <= first && end <= other.end && !isTuple(other))
      .reduce((best, other) => (other.bits > best.bits ? other : best));
    // The null register has one name for each width.
    const family = widest.name.replace(/^(sgpr_null)\d+$/, '$1');
    table.add('register', name, first, end, bits, fileOf(register), family, (first - widest.first) >> 1);
    table.add('register-at', `${first}-${end}`, name);
  }

  dump.classes.forEach((registerClass, id) => {
    const { name, bits, allocatable, members, superclasses, indices } = registerClass;
    const flags = [...filesOf(registerClass), ...(allocatable ? ['allocatable'] : [])].join();
    const sets = [shareIds(members), table.shareNumbers(superclasses), table.shareNumbers(indices)];
    table.add('class', name, id, bits, flags, ...sets);
    table.add('class-id', id, name);
  });
  for (const { name, id, offset, bits, laneMask } of dump.indices)
    table.add('index', name, id, offset, bits, BigInt(laneMask).toString(16));
  for (const { name, preserved } of dump.masks) table.add('mask', name, shareIds(preserved));
}

function numberedName(family, base, { first, end }) {
  const index = (first - base) >> 1;
  if (end - first === 1) return `${family}${index}_${first % 2 ? 'hi' : 'lo'}16`;
  return Array.from({ length: (end - first) / 2 }, (_, at) => family + (index + at)).join('_');
}

/** Registers of one width that lie at equal steps become `width:first:step:count`. */
function runsOf(registers) {
  const runs = [];
  const sorted = registers.toSorted((a, b) => a.end - a.first - (b.end - b.first) || a.first - b.first);
  for (const [width, group] of groupBy(sorted, ({ first, end }) => end - first)) {
    let run;
    for (const { first } of group) {
      if (run?.count === 1) run.step = first - run.first;
      if (run && first === run.first + run.step * run.count) run.count++;
      else runs.push((run = { width, first, step: 1, count: 1 }));
    }
  }
  return runs.map(({ width, first, step, count }) => `${width}:${first}:${step}:${count}`);
}
