import { formsInFormat1 } from './format-1.ts';
import type { OpcodeName } from './names.ts';
import { decodeForms, type OpcodeForms } from './opcode-forms.ts';
import { Opcode, type ImageInfo, type OpcodeFacts, type OperandInfo, type OperandList } from './opcode.ts';
import type { RegisterTable } from './register-table.ts';
import { editName, GpuValues, type Row, type TableFile } from './table-file.ts';

/** What an opcode is on one GPU. */
export interface Availability {
  readonly encoding: Opcode | undefined;
  readonly latency: number;
}

/** Decodes the sections on opcodes. */
export class OpcodeTable {
  readonly unknown: Opcode;
  readonly opcode: (name: string) => Opcode | undefined;
  private readonly file: TableFile;
  private readonly byGpu: GpuValues;
  private readonly gpusByKey: (key: string) => ReadonlySet<number>;
  /** By opcode id. */
  private readonly availabilityKeys: string[] = [''];

  constructor(file: TableFile, registers: RegisterTable) {
    this.file = file;
    this.byGpu = new GpuValues(file);
    this.gpusByKey = file.sharedDecoder('availability', (row) => this.byGpu.set(row.rest()[2]!));
    this.unknown = new Opcode(
      '',
      0,
      {
        flags: [],
        operandList: listOperands([]),
        defCount: 0,
        size: 0,
        implicitDefs: [],
        implicitUses: [],
      },
      () => ({}),
    );
    const flags = file.sharedDecoder('flags', (row) => row.rest());
    const operand = file.sharedDecoder('operand', decodeOperand);
    const operandList = file.sharedDecoder('operands', (row) => listOperands(row.rest().map(operand)));
    const describe = (name: string, row: Row): OpcodeFacts => ({
      flags: flags(row.text()),
      operandList: operandList(row.text()),
      defCount: row.number(),
      size: row.number(),
      implicitDefs: row.list().map((register) => registers.register(register)!),
      implicitUses: row.list().map((register) => registers.register(register)!),
      partialResult: row.optional() as OpcodeFacts['partialResult'],
      e32: editName(name, row.optional()),
      e64: editName(name, row.optional()),
      nonSoft: editName(name, row.optional()),
      mfmaBase: editName(name, row.optional()),
    });
    const exists = (name: string): name is OpcodeName => file.find('op', name) !== undefined;
    this.opcode = file.decoder('op', (row, name) => {
      const facts = describe(name, file.get('description', row.text()));
      const id = this.availabilityKeys.push(row.text()) - 1;
      const formsKey = file.format === 1 ? undefined : row.text();
      const forms = (): OpcodeForms =>
        formsKey === undefined ? formsInFormat1(name, exists) : decodeForms(name, file.get('forms', formsKey));
      const image = ifPresent(row.optional(), (form) =>
        decodeImage(file.get('image-form', form), file.get('image-base', row.text())),
      );
      return new Opcode(name as OpcodeName, id, facts, forms, image);
    });
  }

  availability(opcode: Opcode, gpu: number): Availability {
    if (opcode === this.unknown) return { encoding: undefined, latency: 0 };
    const row = this.file.get('availability', this.availabilityKeys[opcode.id]!);
    const next = (section: string): string | undefined => this.byGpu.pick(this.file.get(section, row.text()), gpu);
    return {
      encoding: ifPresent(editName(opcode.name, next('encodings')), this.opcode),
      latency: Number(next('latencies') ?? 0),
    };
  }

  /** All the GPUs that have it; undefined for the unknown opcode. Every opcode is asked this, and few their encoding. */
  gpusOf(opcode: Opcode): ReadonlySet<number> | undefined {
    return opcode === this.unknown ? undefined : this.gpusByKey(this.availabilityKeys[opcode.id]!);
  }
}

function ifPresent<T>(field: string | undefined, decode: (field: string) => T): T | undefined {
  return field === undefined ? undefined : decode(field);
}

function decodeOperand(row: Row): OperandInfo {
  return {
    name: row.text(),
    type: row.text(),
    classSlot: row.number(),
    tiedTo: row.number(),
    isEarlyClobber: row.number() === 1,
  };
}

function listOperands(operands: readonly OperandInfo[]): OperandList {
  const positions = new Map(operands.map(({ name }, position) => [name, position]));
  positions.delete('');
  return { operands, positions };
}

function decodeImage(form: Row, base: Row): ImageInfo {
  const encoding = form.text();
  const has = (fact: string): boolean => base.rest().includes(fact);
  return {
    encoding,
    isNSA: encoding.endsWith('-nsa'),
    dataDwords: form.number(),
    addressDwords: form.number(),
    addressOperands: form.number(),
    extraArgs: base.number(),
    store: has('store'),
    atomic: has('atomic'),
    atomicX2: has('atomicX2'),
    sampler: has('sampler'),
    gather4: has('gather4'),
    gradients: has('gradients'),
    g16: has('g16'),
    coordinates: has('coordinates'),
    lodOrClampOrMip: has('lodOrClampOrMip'),
    hasD16: has('hasD16'),
    msaa: has('msaa'),
    bvh: has('bvh'),
    a16: has('a16'),
    noReturn: has('noReturn'),
    pointSampleAccel: has('pointSampleAccel'),
  };
}
