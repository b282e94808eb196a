import { LIST_GPUS } from '@amdgpu-mir/shared';
import { gfxNames } from '../../workspace/settings.ts';
import type { Feature } from '../feature.ts';

export const gpuList: Feature = {
  register({ connection, isa }) {
    connection.onRequest(LIST_GPUS, () => gfxNames(isa));
  },
};
