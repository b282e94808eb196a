import type { Feature } from '../feature.ts';
import { assemblyView } from './assembly-view.ts';
import { baseline } from './baseline.ts';
import { checkLines } from './check-lines.ts';
import { codeActions } from './code-actions.ts';
import { codeLens } from './code-lens.ts';
import { commands } from './commands.ts';
import { completion, signatureHelp } from './completion.ts';
import { diagnostics } from './diagnostics.ts';
import { fixes } from './fixes.ts';
import { folding } from './folding.ts';
import { gpuList } from './gpu-list.ts';
import { hover } from './hover.ts';
import { inlayHints } from './inlay-hints.ts';
import { navigation } from './navigation.ts';
import { onType } from './on-type.ts';
import { passes } from './passes.ts';
import { refactorings } from './refactorings.ts';
import { rename } from './rename.ts';
import { reorder } from './reorder.ts';
import { selection } from './selection.ts';
import { semanticTokens } from './semantic-tokens.ts';
import { symbols } from './symbols.ts';
import { views } from './views.ts';

// prettier-ignore
export const FEATURES: readonly Feature[] = [
  diagnostics,
  codeActions,
  fixes,
  gpuList,
  commands,
  reorder,
  baseline,
  checkLines,
  refactorings,
  completion,
  signatureHelp,
  codeLens,
  folding,
  hover,
  inlayHints,
  navigation,
  onType,
  passes,
  rename,
  selection,
  semanticTokens,
  symbols,
  views,
  assemblyView,
];
