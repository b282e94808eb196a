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

/** A bug of ours while the edits of a fix were worked out. The message is for the user. */
export class FixFailed extends EditRefused {
  readonly code = 'ERR_FIX_FAILED';

  static of(name: string, cause: unknown): FixFailed {
    if (cause instanceof FixFailed) return cause;
    const reason = cause instanceof Error ? cause.message : String(cause);
    const message = `Internal error in ${name} (${reason}), so nothing was changed. This is a bug in amdgpu-mir; please report it`;
    return new FixFailed(message, { cause });
  }
}

/** Listing them never throws, and their edits throw only `FixFailed`. A list that fails is one fix that says so. */
export function guardedFixes(code: string, list: () => readonly Fix[]): readonly Fix[] {
  const guarded = (fix: Fix): Fix => ({
    ...fix,
    edits() {
      try {
        return fix.edits();
      } catch (error) {
        throw FixFailed.of(`the fix of ${code}`, error);
      }
    },
  });
  try {
    return list().map(guarded);
  } catch (error) {
    const failure = FixFailed.of(`the fix of ${code}`, error);
    const edits = (): never => {
      throw failure;
    };
    return [{ title: failure.message, edits }];
  }
}
