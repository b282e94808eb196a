import type { Feature } from '../feature.ts';
import { baseline } from './baseline.ts';
import { codeActions } from './code-actions.ts';
import { commands } from './commands.ts';
import { diagnostics } from './diagnostics.ts';
import { fixes } from './fixes.ts';
import { gpuList } from './gpu-list.ts';
import { reorder } from './reorder.ts';

// prettier-ignore
export const FEATURES: readonly Feature[] = [
  diagnostics,
  codeActions,
  fixes,
  gpuList,
  commands,
  reorder,
  baseline,
];
