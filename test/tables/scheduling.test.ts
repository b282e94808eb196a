import assert from 'node:assert/strict';
import { SchedTable } from '../../server/src/target/sched-table.ts';
import { Target } from '../../server/src/target/target.ts';
import { isas, read, RELEASES } from './support.ts';

for (const release of RELEASES)
  describe(`the scheduling tables of LLVM ${release}`, () => {
    const isa = isas[release];
    const table = new SchedTable(read(`llvm-${release}.sched.txt`));
    const timing = (name, mcpu, bits?) => {
      const { latency, cycles } = table.schedClass(isa.opcode(name), Target.get(isa, { mcpu }), bits);
      return { latency, ...Object.fromEntries(cycles) };
    };

    it('give latencies and the cycles of each resource', () => {
      assert.deepEqual(timing('V_ADD_F32_e32', 'gfx942'), { latency: 1, HWVALU: 1 });
      assert.deepEqual(timing('V_ADD_F32_e32', 'gfx1030'), { latency: 5, HWRC: 1, HWVALU: 1 });
      assert.deepEqual(timing('GLOBAL_LOAD_DWORD', 'gfx942'), { latency: 80, HWVMEM: 1 });
      assert.equal(table.schedClass(isa.opcode('PHI'), Target.get(isa, { mcpu: 'gfx942' })), undefined);
      const resources = table.resources(Target.get(isa, { mcpu: 'gfx942' }));
      assert.deepEqual(resources.at(-1), { name: 'HWXDL', units: 1, bufferSize: 0 });
    });

    it("give an MFMA's passes by GPU and by format", () => {
      assert.deepEqual(timing('V_MFMA_F32_32X32X8F16_e64', 'gfx90a'), { latency: 16, HWXDL: 16 });
      assert.deepEqual(timing('V_MFMA_F32_32X32X8F16_e64', 'gfx942'), { latency: 8, HWXDL: 8 });
      const passes = (bits) => timing('V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64', 'gfx950', bits).latency;
      assert.deepEqual([8, 6, 4].map(passes), [8, 4, 4]);
    });

    it('give the limits on occupancy', () => {
      const limits = (mcpu) => table.occupancyLimits(Target.get(isa, { mcpu }));
      assert.deepEqual([limits('gfx900').ldsGranule, limits('gfx950').ldsGranule], [512, 1280]);
      assert.deepEqual([16, 200].map(limits('gfx1100').wavesWithSGPRs), [16, 16]);
      assert.deepEqual([16, 102].map(limits('gfx900').wavesWithSGPRs), [10, 7]);
      assert.deepEqual([64, 65, 1024].map(limits('gfx900').maxWorkGroupsPerCU), [40, 16, 2]);
    });
  });
