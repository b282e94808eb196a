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
    return (await lensOf(mir(body, { mcpu }))).command.title;
  };

  it('gives the peak and the occupancy that it allows', async () => {
    assert.equal(
      await titleOf('gfx900', wide(3, 'vreg_1024')),
      'Peak: 96 VGPRs, 0 SGPRs · occupancy 2 of 10 on gfx900',
    );
    assert.match(await titleOf('gfx1100', wide(4, 'vreg_1024')), /occupancy 10 of 16/);
    assert.match(await titleOf('gfx900', wide(3, 'sgpr_1024')), /96 SGPRs · occupancy 8 of 10/);
    assert.match(await titleOf('gfx900', wide(9, 'vreg_1024')), /more than a wave has on gfx900/);
    assert.equal(await titleOf(undefined, wide(1, 'vgpr_32')), 'Peak: 1 VGPR, 0 SGPRs');
  });

  it('adds AGPRs to VGPRs only where they share a file', async () => {
    const groups = [wide(2, 'vreg_1024'), wide(2, 'areg_1024')];
    assert.match(await titleOf('gfx908', ...groups), /64 VGPRs, 64 AGPRs, 0 SGPRs · occupancy 4 of 10/);
    assert.match(await titleOf('gfx942', ...groups), /occupancy 4 of 8/);
  });

  it('after allocation, also gives the occupancy as allocated and the wait states', async () => {
    const { command } = await lensOf(
      mir('$vgpr99 = IMPLICIT_DEF\nS_NOP 3\nV_NOP_e32 implicit $exec\nS_ENDPGM 0, implicit $vgpr99'),
    );
    assert.equal(
      command.title,
      'Peak: 1 VGPR, 0 SGPRs · occupancy 10 of 10 on gfx900 (2 as allocated) · 5 wait states in NOPs',
    );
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
