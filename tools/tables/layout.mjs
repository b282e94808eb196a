// Gives every register a range in one linear space of 16-bit units, and proves that the ranges behave as LLVM's
// register units and subregisters do.
import { TableError } from './naming.mjs';

/** Maps a register's number to { name, first, end, bits, baseClass, group }; a group is a connected set of registers. */
export function layOutRegisters({ registers, classes, indices }) {
  const indexById = new Map(indices.map((index) => [index.id, index]));
  const placed = new Map();
  const links = new Map(registers.map(({ id }) => [id, []]));
  for (const { id, parts } of registers)
    for (const [index, part] of parts) {
      const distance = indexById.get(index).offset / 16;
      links.get(id).push([part, distance]);
      links.get(part).push([id, -distance]);
    }
  for (const { id, name, units, baseClass } of registers) {
    const standsAlone = links.get(id).length === 0;
    const bits = classes[baseClass]?.bits ?? (standsAlone ? 32 : units.length * 16);
    placed.set(id, { name, first: 0, end: bits === 16 ? 1 : 2 * Math.ceil(bits / 32), bits, baseClass });
  }

  let unitCount = 0;
  for (const [id, root] of placed) {
    if (root.group) continue;
    const offsets = new Map([[id, 0]]);
    for (const [member, offset] of offsets)
      for (const [other, distance] of links.get(member)) if (!offsets.has(other)) offsets.set(other, offset + distance);
    const base = unitCount - Math.min(...offsets.values());
    const group = [...offsets.keys()].map((member) => placed.get(member));
    for (const [member, offset] of offsets) {
      const register = placed.get(member);
      register.first = base + offset;
      register.end += register.first;
      register.group = group;
      unitCount = Math.max(unitCount, register.end);
    }
  }
  proveOverlap(registers, placed, unitCount);
  proveParts(registers, placed, indices);
  return { placed, unitCount };
}

/** Two ranges meet exactly when LLVM gives the two registers a unit in common. */
function proveOverlap(registers, placed, unitCount) {
  const ours = Array.from({ length: unitCount }, () => []);
  const theirs = [];
  for (const { id, name, units } of registers) {
    const { first, end } = placed.get(id);
    if (end - first > 1 && first % 2) throw new TableError(`$${name} starts in the middle of a 32-bit register`);
    for (let unit = first; unit < end; unit++) ours[unit].push(id);
    for (const unit of units) (theirs[unit] ??= []).push(id);
  }
  // Overlap is decided by the sets of registers that share a unit, so equal sets mean equal overlap.
  const sharers = (units) => new Set(units.filter((holders) => holders.length > 1).map(String));
  const [a, b] = [sharers(ours), sharers(theirs)];
  const odd = [...a, ...b].find((holders) => a.has(holders) !== b.has(holders));
  if (odd) throw new TableError(`no linear layout gives LLVM's overlap for $${placed.get(parseInt(odd)).name}`);
}

/** A range names one register, and a subregister is the register that lies at its index's offset. */
function proveParts(registers, placed, indices) {
  const key = (first, end) => first * 256 + (end - first);
  const byRange = new Map([...placed].map(([id, { first, end }]) => [key(first, end), id]));
  if (byRange.size !== placed.size) throw new TableError('two registers have the same range of units');
  // Registers of no class, such as ttmp0_vi, are only the encoder's names for others.
  for (const { id, name, parts } of registers.filter(({ baseClass }) => baseClass >= 0)) {
    const { first, end } = placed.get(id);
    const expected = new Map(parts);
    for (const index of indices) {
      const [from, to] = [first + index.offset / 16, first + (index.offset + index.bits) / 16];
      const found = to <= end && to - from < end - first ? byRange.get(key(from, to)) : undefined;
      if (found !== expected.get(index.id)) throw new TableError(`$${name}.${index.name} is not where its offset says`);
    }
  }
}
