import { OPERAND_NAME_MODES, type EditorSettings } from '@amdgpu-mir/shared';
import { choiceProblem } from '../workspace/settings.ts';

/** `base` with the usable values of what a client sent. Null and absent values are unset. */
export function withEditorSettings(
  base: EditorSettings,
  given: unknown,
  ignore: (key: string, message: string) => void,
): EditorSettings {
  const merge = (old: unknown, value: unknown, key: string): unknown => {
    if (value === undefined || value === null) return old;
    const problem = problemOf(old, value);
    if (problem) ignore(key, problem);
    if (problem || typeof old !== 'object') return problem ? old : value;
    const entries = Object.entries(old!).map(([name, inner]) => [
      name,
      merge(inner, (value as Record<string, unknown>)[name], key ? `${key}.${name}` : name),
    ]);
    return Object.fromEntries(entries);
  };
  return typeof given === 'object' ? (merge(base, given, '') as EditorSettings) : base;
}

function problemOf(old: unknown, value: unknown): string | undefined {
  if (typeof old === 'string') return choiceProblem(value, OPERAND_NAME_MODES);
  if (typeof old === typeof value) return undefined;
  return `${JSON.stringify(value)} is not ${typeof old === 'boolean' ? 'true or false' : 'a group of settings'}`;
}
