const PLAIN = /^ {4}(\w+ )*[$%]\S+.* = (V_|DS_|GLOBAL_|S_(?!CBRANCH|BRANCH))[^{]*$/;
const OPPOSITE = { SCC0: 'SCC1', SCC1: 'SCC0', VCCZ: 'VCCNZ', VCCNZ: 'VCCZ', EXECZ: 'EXECNZ', EXECNZ: 'EXECZ' };

/** The file's largest function, and the kinds of edit to make in and around it. */
export function editKinds(lines) {
  const bodies = lines
    .flatMap((line, index) => (line.startsWith('body:') ? [index] : []))
    .map((start) => {
      let end = start + 1;
      while (end < lines.length && !/^(\.\.\.|---)/.test(lines[end])) end++;
      return { start, end };
    });
  const body = bodies.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
  const nameLine = lines.findLastIndex((line, index) => index < body.start && line.startsWith('name:'));
  const where = (pattern, start = body.start, end = body.end) =>
    lines.flatMap((line, index) => (index >= start && index < end && pattern.test(line) ? [index] : []));
  const isVirtual = where(/^ +(\w+ )*%\d+\S* = /).length > 0;
  const plain = where(PLAIN);
  const pairs = plain.filter((line) => PLAIN.test(lines[line + 1]));
  const irEnd = lines.some((line) => line.startsWith('--- |')) ? lines.findIndex((line) => line === '...') : 0;

  // Each kind: its places, and for a place [number of lines replaced, their replacement].
  const kinds = {
    'delete-line': [plain, () => [1, []]],
    'half-typed': [plain, (line) => [0, [lines[line].slice(0, lines[line].indexOf(' = ') + 8)]]],
    'swap-lines': [pairs, (line) => [2, [lines[line + 1], lines[line]]]],
    comment: [plain, (line) => [1, [`${lines[line]} ; note`]]],
    label: [plain, () => [0, ['  bb.99999:']]],
    branch: [
      where(/^ +S_CBRANCH_(SCC[01]|VCCN?Z|EXECN?Z) /),
      (line) => [1, [lines[line].replace(/SCC0|SCC1|(VCC|EXEC)N?Z/, (old) => OPPOSITE[old])]],
    ],
    successors: [where(/^ +successors: /), () => [1, []]],
    liveins: [where(/^ +liveins: \$/), (line) => [1, [`${lines[line]}, $sgpr90`]]],
    bundle: [pairs, (line) => [2, ['    BUNDLE {', `  ${lines[line]}`, `  ${lines[line + 1]}`, '    }']]],
    header: [
      where(/^(alignment|tracksRegLiveness):/, nameLine, body.start).slice(0, 1),
      (line) => [1, [lines[line].replace(/(alignment: +)\d+/, '$1256').replace(/true$/, 'true # note')]],
    ],
    'registers-list': [
      where(/^ {2}- \{ id: \d+, class: vgpr_32,/, nameLine, body.start),
      (line) => [1, [lines[line].replace('vgpr_32', 'av_32')]],
    ],
    ir: [where(/^ {4}%\S+ = /, 0, irEnd), (line) => [1, [`${lines[line]} ; note`]]],
    'run-line': [
      where(/^# ?RUN: .*llc /, 0, nameLine).slice(0, 1),
      (line) => [1, [lines[line].replace('llc ', 'llc -O3 ')]],
    ],
  };

  return { body, nameLine, isVirtual, kinds };
}
