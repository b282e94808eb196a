// What the directives of a file say of its target, sections and functions.
import { unquoted } from './macros.ts';
import type { Place } from './statement.ts';

/** The fields of `.amdhsa_kernel` without their prefix, as expressions. */
export type Descriptor = Map<string, { readonly expression: string; readonly place: Place; readonly index: number }>;

const DATA =
  /^\.(?:[248]?byte|short|h?word|long|int|quad|octa|value|single|float|double|asci[iz]|string|[su]leb128|fill|zero|space|skip|org|incbin|dcb?(?:\.\w)?|ds(?:\.\w)?)$/;
/** These put nothing between two instructions but s_nop. */
const WITHOUT_EFFECT =
  /^\.(?:(?:p2|b)?align[wl]?|cfi_\w+|cv_\w+|amdhsa_\w+|amdgpu_\w+|amdgcn_\w+|amd_\w+|hsa\w+|end_amd\w+|file|loc|loc_label|line|size|ident|version|weak|weakref|local|hidden|protected|internal|extern|l?comm|common|symver|reloc|addrsig(?:_sym)?|cg_profile|prefalign|subsection|warning|print|(?:no)?list|macros_on|no_dead_strip)$/;
/** The lines up to the directive `.end_` and this name are not assembly. */
const FOREIGN_BLOCK = /^\.(amdgpu_metadata|amd_amdgpu_hsa_metadata|amdgpu_pal_metadata|amd_kernel_code_t)$/;
/** s_nop 0 and s_code_end. */
const PADDING = /,\s*4\s*,\s*(?:0xbf800000|3212836864|0xbf9f0000|3214868480)$/i;

export class Declarations {
  /** A target ID, such as `gfx942:xnack-`. */
  target: { readonly id: string; readonly place: Place } | undefined;
  /** From metadata, for the whole file. */
  waveSize: number | undefined;
  section = '.text';
  readonly functions = new Set<string>();
  readonly globals = new Set<string>();
  readonly kernels = new Map<string, Descriptor>();
  /** The names in data, such as a jump table's labels. */
  readonly namesInData = new Set<string>();
  /** What ends the block of metadata that is being read. */
  private blockEnd: string | undefined;
  private descriptor: Descriptor | undefined;
  private previousSection = '.text';
  private readonly pushedSections: string[] = [];
  /** Metadata gives each kernel one of each, in either order. */
  private readonly kernelSymbols = new Map<string, number>();
  private readonly workGroupSizes: number[] = [];

  maxFlatWorkGroupSizeOf(kernel: string): number | undefined {
    return this.workGroupSizes[this.kernelSymbols.get(`${kernel}.kd`) ?? -1];
  }

  /** True if the line belongs to a block of metadata. */
  readMetadata(place: Place): boolean {
    if (!this.blockEnd) return false;
    const { text } = place;
    if (text.includes(this.blockEnd)) this.blockEnd = undefined;
    const size = Number(/\bwavefront_size\s*[:=]\s*(\w+)/.exec(text)?.[1] ?? NaN);
    // amd_kernel_code_t has its logarithm.
    if (size > 0) this.waveSize ??= size < 32 ? 2 ** size : size;
    const [, key, value = ''] = /^[\s-]*\.(symbol|max_flat_workgroup_size):\s*['"]?([^\s'"]+)/.exec(text) ?? [];
    if (key === 'symbol') this.kernelSymbols.set(value, this.kernelSymbols.size);
    else if (key) this.workGroupSizes.push(Number(value));
    if (text.includes('amdhsa.target:')) this.nameTarget(text, place);
    return true;
  }

  /** What a directive that does not steer the assembler amounts to. */
  read(directive: string, rest: string, place: Place, index: number): 'nothing' | 'data' | 'unknown' {
    if (directive === '.loc') return 'nothing';
    const words = rest.split(',').map((word) => unquoted(word.trim()));
    const [name = ''] = words;
    if (directive === '.amdgcn_target' || directive === '.amd_amdgpu_isa') this.nameTarget(rest, place);
    else if (directive === '.hsa_code_object_isa' && words.length >= 3)
      this.nameTarget(`gfx${name}${words[1]}${Number(words[2]).toString(16)}`, place);
    else if (directive === '.amdhsa_kernel' || directive === '.amdgpu_hsa_kernel') {
      this.kernels.set(name, (this.descriptor = new Map()));
      this.functions.add(name);
    } else if (directive.startsWith('.amdhsa_'))
      this.descriptor?.set(directive.slice('.amdhsa_'.length), { expression: rest, place, index });
    else if (directive === '.type') {
      if (/function|STT_FUNC/.test(words[1] ?? rest))
        this.functions.add(words.length > 1 ? name : name.split(/\s/)[0]!);
    } else if (directive === '.globl' || directive === '.global') for (const word of words) this.globals.add(word);
    else if (FOREIGN_BLOCK.test(directive)) this.blockEnd = `.end_${directive.slice(1)}`;
    else if (DATA.test(directive)) return this.readData(directive, rest);
    else if (!this.switchSection(directive, name) && !WITHOUT_EFFECT.test(directive)) return 'unknown';
    return 'nothing';
  }

  private readData(directive: string, rest: string): 'nothing' | 'data' {
    // Debug information names every label that it describes.
    if (!/^\.(?:debug|eh_frame|asci|string)/.test(this.section) && !rest.startsWith('"'))
      for (const name of namesIn(rest)) this.namesInData.add(name);
    return directive === '.fill' && PADDING.test(rest) ? 'nothing' : 'data';
  }

  private switchSection(directive: string, name: string): boolean {
    let section: string | undefined;
    if (directive === '.pushsection') this.pushedSections.push(this.section);
    if (directive === '.section' || directive === '.pushsection') section = name;
    else if (directive === '.popsection') section = this.pushedSections.pop() ?? this.section;
    else if (directive === '.previous') section = this.previousSection;
    else if (/^\.(?:text|data|rodata|bss)$/.test(directive)) section = directive;
    if (section !== undefined) [this.previousSection, this.section] = [this.section, section];
    return section !== undefined;
  }

  /** Code object 3 has `gfx900+xnack`. */
  private nameTarget(text: string, place: Place): void {
    const [, gpu, features = ''] = /\b(gfx[\w-]+)((?::\w+[+-])*)/.exec(text) ?? [];
    if (gpu) this.target ??= { id: gpu + (/\+xnack/.test(text) ? ':xnack+' : features), place };
  }
}

/** The identifiers and local labels in an expression. */
export function namesIn(expression: string): string[] {
  return expression.replace(/@\w+/g, '').match(/(?<![\w.$])(?:[A-Za-z_.$][\w.$]*|\d+[bf](?!\w))/g) ?? [];
}
