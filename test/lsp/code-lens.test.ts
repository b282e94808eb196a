import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { placeOf, useServer } from './reading.ts';

const wide = (count: number, className: string) => {
  const names = Array.from({ length: count }, (_, index) => `%${className}${index}`);
  return {
    defs: names.map((name) => `${name}:${className} = IMPLICIT_DEF\n`).join(''),
    uses: names.map((name) => `, implicit ${name}`).join(''),
  };
};

const KERNEL = 'define amdgpu_kernel void @example() "amdgpu-flat-work-group-size"="1,64" { ret void }';

describe('the code lens', () => {
  const server = useServer();
  const lensOf = async (text: string) => {
    const file = server.client.open(text);
    const [lens, ...others] = await file.request('textDocument/codeLens');
    assert.deepEqual([lens.command, others], [undefined, []]);
    return { file, ...(await server.client.request('codeLens/resolve', lens)) };
  };
  const titleOf = async (mcpu: string | undefined, ...groups: ReturnType<typeof wide>[]) => {
    const body = `${groups.map(({ defs }) => defs).join('')}S_ENDPGM 0${groups.map(({ uses }) => uses).join('')}`;
    return (await lensOf(mir(body, { mcpu, ir: KERNEL }))).command.title;
  };

  it('estimates the registers and the occupancy that they allow', async () => {
    assert.equal(
      await titleOf('gfx900', wide(3, 'vreg_1024')),
      'Estimate: 96 VGPRs, 4 SGPRs · occupancy 2 of 10 on gfx900, limited by VGPRs (12 fewer for one more wave)',
    );
    assert.match(await titleOf('gfx1100', wide(4, 'vreg_1024')), /occupancy 10 of 16/);
    assert.match(
      await titleOf('gfx900', wide(3, 'sgpr_1024')),
      /100 SGPRs · occupancy 7 of 10 on gfx900, limited by SGPRs/,
    );
    assert.match(await titleOf('gfx900', wide(9, 'vreg_1024')), /occupancy 1 of 10 .*may spill/);
    assert.equal(await titleOf(undefined, wide(1, 'vgpr_32')), 'Peak: 1 VGPR, 0 SGPRs');
  });

  it('adds AGPRs to VGPRs only where they share a file', async () => {
    const groups = [wide(2, 'vreg_1024'), wide(2, 'areg_1024')];
    assert.match(await titleOf('gfx908', ...groups), /64 VGPRs, 64 AGPRs, 4 SGPRs · occupancy 4 of 10/);
    assert.match(await titleOf('gfx942', ...groups), /occupancy 4 of 8/);
  });

  it('after allocation, counts up to the highest register, and gives the wait states', async () => {
    const { command } = await lensOf(
      mir('$vgpr99 = IMPLICIT_DEF\nS_NOP 3\nV_NOP_e32 implicit $exec\nS_ENDPGM 0, implicit $vgpr99'),
    );
    assert.match(command.title, /^100 VGPRs, 4 SGPRs · occupancy 2 of 10 on gfx900, .* · 5 wait states in NOPs$/);
  });

  it("gives a loop's cycles, and their change since the pinned version", async () => {
    const loop = (count) =>
      mir(`bb.0:\nbb.1:\nS_NOP ${count}\nS_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.2:\nS_ENDPGM 0`);
    const file = server.client.open(loop(0));
    const title = async () => {
      const [, lens] = await file.request('textDocument/codeLens');
      assert.equal(placeOf(file, lens.range), '6 bb.1');
      return (await server.client.request('codeLens/resolve', lens)).command.title;
    };
    assert.equal(await title(), 'Model: 40 cycles · 10% stalled');
    server.client.notify('amdgpuMir/setBaseline', { uri: file.uri, text: loop(7) });
    assert.equal(await title(), 'Model: 68 → 40 cycles, occupancy 10 · 10% stalled');
  });

  it('stands on the name, and jumps to the peak', async () => {
    const body = '%0:vgpr_32 = IMPLICIT_DEF\n%1:vreg_64 = IMPLICIT_DEF\nS_NOP 0, implicit %1\nS_ENDPGM 0, implicit %0';
    const { file, range, command } = await lensOf(mir(body));
    assert.equal(placeOf(file, range), '3 example');
    assert.ok(server.client.capabilities.executeCommandProvider.commands.includes(command.command));
    await server.client.request('workspace/executeCommand', command);
    const { uri, selection } = await server.client.next('window/showDocument');
    assert.deepEqual([uri, selection.start], [file.uri, file.positionOf('%1:vreg_64')]);
  });

  it('can be switched off', async () => {
    server.client.settings = { codeLens: false };
    assert.deepEqual(await server.client.open(mir('S_ENDPGM 0')).request('textDocument/codeLens'), []);
  });
});
