// A file's functions, each with what it depends on besides its own text.
import { commandsOfPart, parseLlcCommands } from '../frontend/mir/run-lines.ts';
import type { NameSet } from '../ir/names.ts';
import type { LlcCommand } from '../mir/llc-command.ts';
import { isEqual } from '../support/is-equal.ts';
import type { LineList } from '../text/line-list.ts';
import { whyForeign, type Foreignness } from './foreign.ts';
import type { Surroundings } from './function-unit.ts';
import type { Layout, Part, PlacedUnit } from './layout.ts';

export interface PlacedFunction extends PlacedUnit {
  readonly part: OutlinePart;
}

export interface OutlinePart extends Readonly<Part> {
  readonly surroundings: Surroundings;
  /** Why it is not checked, if it is not AMDGPU MIR. It then has no units. */
  readonly foreignness: Foreignness | undefined;
}

export interface Outline extends Layout {
  readonly parts: readonly OutlinePart[];
  /** In the order of the text. */
  readonly functions: readonly PlacedFunction[];
  /** Of all the RUN lines. */
  readonly commands: readonly LlcCommand[];
  /** The first part's. A function's own are those of its `part`. */
  readonly surroundings: Surroundings;
}

/** What all parts share. */
export type Environment = Pick<Surroundings, 'release' | 'settings' | 'checks' | 'readerFor'>;

/** Of all the RUN lines. The same object as before while they stay the same. */
export function runCommandsOf({ runComments }: Layout, old: Outline | undefined): readonly LlcCommand[] {
  return old && isEqual(old.runComments, runComments) ? old.commands : parseLlcCommands(runComments);
}

export function outlineOf(
  layout: Layout,
  commands: readonly LlcCommand[],
  lines: LineList,
  environment: Environment,
  old: Outline | undefined,
): Outline {
  const parts = layout.parts.map((part, index): OutlinePart => {
    const before = old?.parts[index];
    const isSameRun =
      before && commands === old!.commands && before.name === part.name && isEqual(before.invocation, part.invocation);
    const own = isSameRun ? before.surroundings.commands : commandsOf(part, commands);
    const surroundings = surroundingsOf(part, own, environment, before?.surroundings);
    const foreignness = part.invocation ? undefined : whyForeign(part.units, surroundings, lines);
    return { ...part, units: foreignness ? [] : part.units, surroundings, foreignness };
  });
  const functions = parts.flatMap((part) => part.units.map(({ start, end, unit }) => ({ start, end, unit, part })));
  if (parts.length > 1) functions.sort((a, b) => a.start - b.start);
  return {
    ...layout,
    parts,
    functions,
    commands,
    surroundings: parts[0]!.surroundings,
  };
}

function commandsOf({ invocation, name }: Part, commands: readonly LlcCommand[]): readonly LlcCommand[] {
  if (invocation?.comments.length) return parseLlcCommands(invocation.comments);
  return name === undefined ? commands : commandsOfPart(commands, name);
}

/** The same object as before where nothing in it changed, which spares each function a comparison. */
function surroundingsOf(
  { ir, units }: Part,
  commands: readonly LlcCommand[],
  environment: Environment,
  old: Surroundings | undefined,
): Surroundings {
  const module = ir?.module;
  const isSame =
    old &&
    old.commands === commands &&
    old.module === module &&
    old.settings === environment.settings &&
    old.release === environment.release;
  if (isSame && module) return old;
  const globals = module?.globals ?? keptIfEqual(old?.globals, new Set(units.map(({ unit }) => unit.name)));
  if (isSame && globals === old.globals) return old;
  return { ...environment, commands, module, globals, metadata: module?.metadata ?? new Set() };
}

function keptIfEqual(old: NameSet | undefined, fresh: NameSet): NameSet {
  return old && isEqual([...old.keys()], [...fresh.keys()]) ? old : fresh;
}
