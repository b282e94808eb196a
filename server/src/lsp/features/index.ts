import type { Feature } from '../feature.ts';
import { codeActions } from './code-actions.ts';
import { diagnostics } from './diagnostics.ts';
import { fixes } from './fixes.ts';
import { gpuList } from './gpu-list.ts';

// prettier-ignore
export const FEATURES: readonly Feature[] = [
  diagnostics,
  codeActions,
  fixes,
  gpuList,
];
