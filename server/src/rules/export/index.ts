import { withInlineAsm } from '../inline-asm.ts';
import type { FunctionCheck } from '../rule.ts';
import { doneCheck } from './done.ts';
import { exportOrder } from './order.ts';
import { exportTarget } from './target.ts';

export const exportChecks: readonly FunctionCheck[] = [
  withInlineAsm(exportTarget),
  withInlineAsm(doneCheck),
  exportOrder,
];
