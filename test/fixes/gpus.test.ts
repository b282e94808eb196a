import assert from 'node:assert/strict';
import { readExamples } from '../fixtures/format.mjs';
import { diagnose, fixed, mir, open } from '../support/analyse.ts';

const run = (mcpu: string) => `# RUN: llc -mtriple=amdgcn -mcpu=${mcpu} -run-pass=none %s -o -\n`;
const READ = '$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec';
const LOAD = '$vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec';
const use = (register: number) => `$vgpr9 = V_MOV_B32_e32 $vgpr${register}, implicit $exec`;
const fileFor = (gpus: string[], ...lines: string[]) =>
  gpus.map(run).join('') + mir([...lines, 'S_ENDPGM 0'].join('\n'), { mcpu: undefined });

describe('a fix in a file for several GPUs', () => {
  for (const gpus of [
    ['gfx1200', 'gfx900'],
    ['gfx900', 'gfx1200'],
  ]) {
    it(`is not offered for a wait on ${gpus.join(' and ')}, and the message says why`, () => {
      const text = fileFor(gpus, READ, use(1));
      const [found, ...more] = diagnose(text);
      assert.deepEqual([found!.fixes, more], [[], []]);
      assert.match(found!.message, /There is no fix: gfx12 and earlier/);
      assert.equal(fixed(text), text);
    });
  }

  it('gives every GPU its wait at once, though each encodes it in its own way', () => {
    const GPUS = ['gfx900', 'gfx942', 'gfx1010', 'gfx1100'];
    const bodies = [
      [READ, use(1)],
      [LOAD, LOAD.replace('$vgpr4', '$vgpr5'), use(4)],
      [LOAD, READ, 'S_WAITCNT 65535', use(1)],
      [READ, 'S_WAITCNT -1', use(1)],
    ];
    for (const gpus of GPUS.flatMap((a) => GPUS.filter((b) => b !== a).map((b) => [a, b]))) {
      for (const body of bodies) {
        const document = open(fileFor(gpus, ...body), { only: ['waitcnt', 'verify'] });
        const after = document.source.applyEdits(document.diagnostics()[0]!.fixes[0]!.edits()).toString();
        assert.deepEqual(diagnose(after, document.settings), [], after);
      }
    }
  });

  it("never brings in what one of them lacks, in any rule's example", () => {
    const faults = (found) => found.filter(({ code }) => /^(?:syntax|verify)\//.test(code)).map(({ code }) => code);
    let withheld = 0;
    for (const [code, example] of Object.entries(readExamples())) {
      if (!example.text.includes('-mcpu=') || !/^(?:hazard|sgpr-wait|waitcnt|flow)\//.test(code)) continue;
      for (const other of ['gfx900', 'gfx1100', 'gfx1250']) {
        const text = `${example.text}${run(other)}`;
        const before = diagnose(text);
        withheld += before.filter(({ message }) => message.includes('There is no fix')).length;
        const known = faults(before);
        const after = faults(diagnose(fixed(text)));
        assert.ok(after.length <= known.length && after.every((each) => known.includes(each)), `${code} and ${other}`);
      }
    }
    assert.ok(withheld > 20);
  });
});
