import { EditRefused } from '../frontend/asm/origin.ts';
import type { TextEdit } from '../text/source.ts';
import type { Fix } from './fix.ts';

/** Not every edit can be written in assembly. A string completes "There is no fix:". */
export function editsOrRefusal(fix: Fix): readonly TextEdit[] | string {
  try {
    return fix.edits();
  } catch (error) {
    if (error instanceof EditRefused) return error.message;
    throw error;
  }
}
