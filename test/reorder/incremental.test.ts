import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { MUTATIONS, seeded, type Random } from '../meaning/mutations.ts';
import { open } from '../support/analyse.ts';
import { plain } from '../support/plain.ts';
import { compare, dsRead, dsWrite, file, globalLoad, globalStore, valu } from './support.ts';

const IR = 'define void @example(ptr addrspace(3) %p, ptr addrspace(3) %q) {\n  ret void\n}';
const FRAME = 'fixedStack:\n  - { id: 0, offset: 0, size: 4 }';

/** A loop of several segments, dense in what each `order` rule looks at. */
function program(random: Random, isVirtual: boolean) {
  const data = () => (isVirtual ? `%${random(12)}` : `$vgpr${random(12)}`);
  const address = isVirtual ? '%20' : '$vgpr20_vgpr21';
  const kinds = [
    () => valu(data(), data()),
    () => valu(data(), String(random(60))),
    () => dsRead(data(), data(), 4 * random(3), '%ir.p'),
    () => dsWrite(data(), data(), 4 * random(3), '%ir.q'),
    () => globalLoad(data(), address, 0),
    () => globalStore(address, data(), 0),
    () =>
      `FLAT_STORE_DWORD ${address}, ${data()}, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32) into %ir.p)`,
    () => `S_WAITCNT ${0x70 | random(3) | (random(3) << 8)}`,
    () => 'S_BARRIER',
    () => (random(8) ? 'S_NOP 0' : valu(data(), '%fixed-stack.0')),
  ];
  const tuple = (name: string) => [valu(`undef ${name}.sub0`), valu(`${name}.sub1`), `%20 = COPY ${name}`];
  const some = (count: number) =>
    Array.from({ length: count }, () =>
      isVirtual && !random(8) ? tuple(`%${30 + random(40)}`) : kinds[random(10)]!(),
    );
  const body = ['bb.0:', some(20), 'bb.1:', some(400), 'S_CBRANCH_SCC1 %bb.1, implicit undef $scc', 'bb.2:', some(20)];
  return file([...body.flat(2), 'SI_RETURN'].slice(0, isVirtual ? undefined : -1), { ir: IR, header: FRAME });
}

const replaceAll = (from: RegExp, to: string) => (lines: readonly string[]) =>
  lines.map((each) => each.replace(from, to));

const sink = (lines: readonly string[], at: number, random: Random) =>
  lines.toSpliced(at, 1).toSpliced(at + random(Math.min(200, lines.length - 3 - at)), 0, lines[at]!);

const EDITS: ((lines: readonly string[], at: number, random: Random) => readonly string[])[] = [
  ...MUTATIONS.map(([, mutation]) => mutation),
  ...MUTATIONS.map(([, mutation]) => mutation),
  sink,
  sink,
  (lines, at) => lines.toSpliced(at, 0, lines[at]!),
  (lines, at) => lines.with(at, lines[at]!.replace(/(%|\$vgpr)\d+,/, '$15,')),
  (lines, at) => lines.with(at, `${lines[at]} ; note`),
  (lines, at) => lines.toSpliced(at, 0, lines[at]!.slice(0, 14)),
  (lines, at, random) => lines.toSpliced(at, 0, ['  bb.9:', '  bb.'][random(2)]!),
  (lines, at) => lines.toSpliced(at, 1, '    BUNDLE {', lines[at]!, '    }'),
  replaceAll(/bb\.1\b/, 'bb.5'),
  replaceAll(/%3\b/g, '%three'),
  replaceAll(/offset: 0/, 'offset: 8'),
  replaceAll(/addrspace\(3\) %p/, 'addrspace(1) %p'),
  replaceAll(/gfx900/, 'gfx1030'),
];

describe('after any sequence of edits the comparison with a pinned baseline equals a fresh one', () => {
  for (const isVirtual of [true, false]) {
    it(`with ${isVirtual ? 'virtual' : 'physical'} registers`, () => {
      const random = seeded(1);
      const text = program(random, isVirtual);
      const document = open(text, { only: ['order'] });
      const pinned = new Baseline(document.source);
      const seen = new Set<string>();
      let lines: readonly string[] = [];
      for (let round = 0; round < 3 * EDITS.length; round++) {
        if (round % 10 === 0) lines = text.split('\n');
        const at = 12 + random(lines.length - 20);
        const edited = EDITS[(5 * round) % EDITS.length]!(lines, at, random);
        document.source = SourceText.of(edited.join('\n'));
        // A comparison that an edit cuts short must leave nothing wrong behind.
        const steps = pinned.compareInSteps(document);
        if (round % 5 === 0) for (let left = random(12); left > 0; left--) steps.next();
        const found = round % 10 === 0 ? undefined : finish(pinned.compareInSteps(document));
        if (found) assert.deepEqual(plain(found), plain(compare(text, edited.join('\n'))), `round ${round}`);
        for (const { code } of found ?? []) seen.add(code);
        // Differences pile up, but for a broken line, which would hide others.
        if (found?.every(({ code }) => code !== 'order/not-compared')) lines = edited;
      }
      assert.ok(seen.size >= 8, [...seen].join());
    });
  }

  it('while one instruction sinks line by line', () => {
    const text = program(seeded(3), true);
    const [document, pinned] = [open(text), new Baseline(SourceText.of(text))];
    const lines = text.split('\n');
    const from = lines.findIndex((line, at) => at > 200 && line.includes('DS_WRITE'));
    const counts = [1, 3, 6, 12, 2].map((steps) => {
      const edited = lines
        .toSpliced(from, 1)
        .toSpliced(from + steps, 0, lines[from]!)
        .join('\n');
      document.source = SourceText.of(edited);
      const found = pinned.compare(document);
      assert.deepEqual(plain(found), plain(compare(text, edited)));
      return found.length;
    });
    assert.ok(new Set(counts).size > 2);
  });

  it('when it is pinned after edits, and after the settings change', () => {
    const text = program(seeded(2), true);
    const edited = text.replace('S_BARRIER', 'S_NOP 1').replace('offset: 0', 'offset: 4');
    const document = open(edited);
    document.diagnostics();
    const pinned = new Baseline(SourceText.of(text));
    assert.deepEqual(plain(pinned.compare(document)), plain(compare(text, edited)));
    document.settings = { ...document.settings, mcpu: 'gfx1100' };
    const fresh = new Baseline(SourceText.of(text)).compare(open(edited, { mcpu: 'gfx1100' }));
    assert.deepEqual(plain(pinned.compare(document)), plain(fresh));
    assert.ok(fresh.length > 1);
    assert.deepEqual(plain(document.diagnostics()), plain(open(edited, { mcpu: 'gfx1100' }).diagnostics()));
  });
});
