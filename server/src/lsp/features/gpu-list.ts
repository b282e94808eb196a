import { LIST_GPUS } from '@amdgpu-mir/shared';
import { gfxNames } from '../../workspace/settings.ts';
import type { Feature } from '../feature.ts';

export const gpuList: Feature = {
  register({ connection, releases }) {
    connection.onRequest(LIST_GPUS, () => gfxNames(releases[0].isa));
  },
};
