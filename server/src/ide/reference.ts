import type { Range } from '../text/source.ts';

export interface Reference {
  readonly range: Range;
  /** `other` neither reads nor writes: a declaration in the header, or an entry of `liveins`. */
  readonly access: 'read' | 'write' | 'other';
  readonly isDefinition: boolean;
}
