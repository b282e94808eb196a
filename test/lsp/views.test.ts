import assert from 'node:assert/strict';
import { GET_ASSUMPTIONS, GET_GRAPH, SET_FILE_SETTINGS } from '@amdgpu-mir/shared';
import { mir } from '../support/analyse.ts';
import { DPP, NO_GPU, WRITE } from '../support/samples.ts';
import { useServer } from './reading.ts';

describe('the requests behind the views', () => {
  const server = useServer();
  const ask = (method: string, { uri }, line = 0) => server.client.request(method, { uri, line });

  it("give the GPU, wave size and stage with their reasons, and follow the user's choice", async () => {
    const file = server.client.open(mir('$sgpr0 = COPY $sgpr1', { mcpu: 'gfx1100' }));
    assert.deepEqual(await ask(GET_ASSUMPTIONS, file), {
      gpus: [
        {
          name: 'gfx1100',
          reason: 'a RUN line names it',
          waveSize: 32,
          waveSizeReason: 'it is the default of gfx1100',
          waveSizes: [32, 64],
          mattr: '',
        },
      ],
      stage: 'before waits',
      stageReason: 'it has COPY',
      llvm: 23,
      llvmReason: 'it is the newest that the file fits',
      isStageAssumed: false,
      notes: [],
    });
    server.client.notify(SET_FILE_SETTINGS, { uri: file.uri, settings: { mattr: '+wavefrontsize64', stage: 'final' } });
    const { gpus, stage } = await ask(GET_ASSUMPTIONS, file);
    assert.deepEqual([gpus[0].waveSize, stage], [64, 'final']);
    assert.deepEqual((await ask(GET_ASSUMPTIONS, server.client.open(NO_GPU))).gpus, []);
    assert.equal(await ask(GET_ASSUMPTIONS, server.client.open('')), null);
  });

  it('give the graph the hazards that are only hints yet', async () => {
    const file = server.client.open(mir(`bb.0:\n$sgpr0 = COPY $sgpr1\n${WRITE}\nbb.1:\n${DPP}\nS_ENDPGM 0`));
    const { blocks } = await ask(GET_GRAPH, file);
    assert.deepEqual(
      blocks[1].findings.map(({ severity, path }) => [severity, path]),
      [['hint', [0, 1]]],
    );
  });

  it("give the graph with its back edges, unreachable blocks and a hazard's path", async () => {
    const body = `bb.0:\n${WRITE}\nbb.5:\n${DPP}\nS_CBRANCH_SCC1 %bb.5, implicit $scc\nbb.2:\nS_ENDPGM 0\nbb.3:\nS_ENDPGM 0`;
    const { name, blocks } = await ask(GET_GRAPH, server.client.open(mir(body)));
    assert.equal(name, 'example');
    assert.deepEqual(
      blocks.map(({ label, line, isReachable, edges }) => [
        label,
        line,
        isReachable,
        edges.map(({ to, isBackEdge }) => `${isBackEdge ? 'back ' : ''}${to}`).join(),
      ]),
      [
        ['bb.0', 4, true, '1'],
        ['bb.5', 6, true, 'back 1,2'],
        ['bb.2', 9, true, ''],
        ['bb.3', 11, false, ''],
      ],
    );
    assert.deepEqual(
      blocks[1].findings.map(({ line, severity, path }) => [line, severity, path]),
      [[7, 'warning', [0, 1]]],
    );
  });
});
