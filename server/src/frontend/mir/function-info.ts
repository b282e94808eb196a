import {
  PROPERTIES,
  REGISTER_ROLES,
  type FunctionInfo,
  type NumberedObject,
  type ObjectKind,
  type RegisterDeclaration,
} from '../../mir/function-info.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { commonEnds } from '../../text/line-list.ts';
import {
  booleanAt,
  idOf,
  itemsAt,
  nodeAt,
  offsetOf,
  scalarAt,
  templateOf,
  type Header,
  type YamlNode,
  type YamlScalar,
} from './header.ts';

/** The header's lists of numbered objects, by the prefix that refers to them. */
export const OBJECT_LISTS = {
  stack: ['stack'],
  'fixed-stack': ['fixedStack'],
  const: ['constants'],
  'jump-table': ['jumpTable', 'entries'],
} as const;

export function readFunctionInfo(header: Header, previous?: FunctionInfo): FunctionInfo {
  const [frame, own] = ['frameInfo', 'machineFunctionInfo'].map((key) => {
    const node = nodeAt(header, key);
    return node && templateOf(node);
  });
  const objects = (kind: ObjectKind): Map<number, NumberedObject> =>
    new Map(itemsAt(header, ...OBJECT_LISTS[kind]).map((row) => [Number(idOf(row)), objectOf(row)]));
  const calleeSaved = nodeAt(header, 'calleeSavedRegisters');
  return {
    ...Object.fromEntries(PROPERTIES.map((name) => [name, booleanAt(header, name)])),
    virtualRegisters: declarationsOf(itemsAt(header, 'registers'), previous?.virtualRegisters ?? []),
    objects: {
      stack: objects('stack'),
      'fixed-stack': objects('fixed-stack'),
      const: objects('const'),
      'jump-table': objects('jump-table'),
    },
    hasCalls: booleanAt(frame, 'hasCalls'),
    adjustsStack: booleanAt(frame, 'adjustsStack'),
    isCalleeSavedInfoValid: booleanAt(frame, 'isCalleeSavedInfoValid'),
    maxAlignment: numberAt(frame, 'maxAlignment'),
    isEntryFunction: booleanAt(own, 'isEntryFunction'),
    ldsSize: nodeAt(own, 'ldsSize') && numberAt(own, 'ldsSize'),
    usesDynamicLds: numberAt(own, 'dynLDSAlign') > 1,
    waveDispatchRegisters: { sgpr: numberAt(own, 'numWaveDispatchSGPRs'), vgpr: numberAt(own, 'numWaveDispatchVGPRs') },
    registerRoles: Object.fromEntries(REGISTER_ROLES.map((role) => [role, registerIn(nodeAt(own, role))])),
    wwmReservedRegs: registersIn(nodeAt(own, 'wwmReservedRegs')),
    calleeSavedRegisters: calleeSaved && registersIn(calleeSaved),
    isBroken: header.errors.length > 0,
    // People write a few keys. llc prints dozens.
    // -simplify-mir leaves out most keys, but not framePointerPolicy.
    isPrintedByLlc:
      nodeAt(frame, 'framePointerPolicy') !== undefined ||
      ['exposesReturnsTwice', 'failedISel', 'frameInfo'].every((name) => nodeAt(header, name)),
  };
}

/** Those outside the edit are the objects of `old`, and the list is `old` itself if none has changed. */
function declarationsOf(
  items: readonly YamlNode[],
  old: readonly RegisterDeclaration[],
): readonly RegisterDeclaration[] {
  const classes = new Map<YamlNode, YamlScalar | undefined>();
  const findClass = (template: YamlNode): YamlScalar | undefined => scalarAt(template, 'class');
  const classOf = (row: YamlNode): YamlScalar | undefined => getOrCreate(classes, templateOf(row), findClass);
  const isSame = ({ name, registerClass }: RegisterDeclaration, row: YamlNode): boolean =>
    name === idOf(row) && registerClass?.value === classOf(row)?.value;
  const rows = items.every(idOf) ? items : items.filter(idOf);
  const { prefix, suffix } = commonEnds(old, rows, isSame);
  if (prefix === old.length && prefix === rows.length) return old;
  const fresh = rows
    .slice(prefix, rows.length - suffix)
    .map((row) => ({ name: idOf(row)!, registerClass: classOf(row) }));
  return old.slice(0, prefix).concat(fresh, old.slice(old.length - suffix));
}

function objectOf(placed: YamlNode): NumberedObject {
  const row = templateOf(placed);
  return {
    name: scalarAt(row, 'name')?.value,
    offset: Number(offsetOf(placed) ?? 0),
    size: numberAt(row, 'size'),
    alignment: numberAt(row, 'alignment'),
    calleeSavedRegister: registerIn(nodeAt(row, 'callee-saved-register')),
  };
}

function numberAt(node: YamlNode | undefined, key: string): number {
  return Number(scalarAt(node, key)?.value ?? 0);
}

function registerIn(node: YamlNode | undefined): string | undefined {
  return scalarAt(node)?.value.slice(1);
}

function registersIn(list: YamlNode | undefined): string[] {
  return itemsAt(list).flatMap((item) => registerIn(item) ?? []);
}
