// What people do to a file in an editor, from a seeded generator. Most edits leave valid code, since a finding or a broken
// line stops reuse.
import { GPUS, type Random } from './inputs.ts';

/** `added` takes the place of `count` lines. */
export interface LineEdit {
  readonly first: number;
  readonly count: number;
  readonly added: readonly string[];
}

const INSTRUCTION = /^\s+(?:[^:;#/]*(?::\w+)?.* = .*\b[A-Z]\w+|[A-Z]\w{3,}|[a-z]+_\w+ )/;
const LABEL = /^\s*(?:bb\.\d+.*|\.L\w+):/;
const REGISTER = /%\d+|\$[vsa]gpr\d\w*|\b[vsa](?:\d+\b|\[\d+:\d+])/g;
const BRANCH = /(?:BRANCH|BRCOND|G_BR|SI_IF|SI_LOOP|SI_ELSE|successors:|PHI).*%bb\.|s_c?branch/;
const WAIT = /S_WAIT|S_NOP|S_DELAY|s_wait|s_nop|BARRIER|s_barrier/;
const ACCESS = /_LOAD|_STORE|DS_|MFMA|WMMA|_load|_store|ds_|mfma/;
const IR_LINE =
  /^\s*(?:%[\w.]+ = [a-z]|(?:tail )?call |store |br |fence |ret |[\w.]+:\s+; preds|[@!][\w.]+ =|declare )/;
// prettier-ignore
const PASSES = [
  '-run-pass=none', '-run-pass=si-insert-waitcnts', '-run-pass=post-RA-hazard-rec', '-start-before=greedy', '-run-pass=machine-scheduler',
  '-start-after=post-RA-hazard-rec', '-start-before=si-memory-legalizer', '-run-pass=none -mattr=+wavefrontsize64', '-run-pass=none -mattr=-xnack',
  '-run-pass=none -amdgpu-expert-scheduling-mode', '-run-pass=none -mattr=+cumode', '-O0 -run-pass=none', '-run-pass=none -disable-verify',
];
// prettier-ignore
const ATTRIBUTES = [
  '"amdgpu-waves-per-eu"="8,8"', '"amdgpu-num-vgpr"="24"', '"amdgpu-num-sgpr"="24"', '"amdgpu-flat-work-group-size"="1,64"', '"amdgpu-agpr-alloc"="0"',
  '"amdgpu-expert-scheduling-mode"="true"', '"target-features"="+wavefrontsize64"', '"amdgpu-lds-size"="40000"', 'noreturn',
];
// prettier-ignore
const HEADER_KEYS = [
  'tracksRegLiveness: true', 'isSSA: true', 'noVRegs: true', 'noPhis: true', 'legalized: true', 'selected: true', 'failsVerification: true',
  'machineFunctionInfo: { isEntryFunction: true }', 'stack: [{ id: 0, size: 4 }]', 'registers: [{ id: 1, class: sreg_64 }]',
];

/** Each edit is near the last one more often than not, as a person's are. */
export class Editor {
  cursor = 0;
  private lines: readonly string[] = [];
  private isAtLabel = false;
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
  }

  /** Each applies to the result of the one before. None if the file has no place for the kind that was picked. */
  next(lines: readonly string[]): [kind: string, edits: LineEdit[]] {
    this.lines = lines;
    // What one block's result owes to another shows only near their ends.
    this.isAtLabel = this.random.below(3) === 0;
    if (this.isAtLabel) this.at(LABEL, () => []);
    const group = this.random.pick([this.ofCode, this.ofCode, this.ofBlocks, this.ofSurroundings, this.ofProducers]);
    const [kind, make] = this.random.pick(Object.entries(group));
    return [kind, make()];
  }

  private readonly ofCode = {
    'delete an instruction': () => this.remove(INSTRUCTION),
    'delete a wait': () => this.remove(WAIT),
    'loosen a wait': () => this.substitute(WAIT, /\d+/g, (old) => this.nearby(old)),
    'delete several lines': () => this.at(INSTRUCTION, (first) => [{ first, count: this.length(), added: [] }]),
    'paste lines': () => this.at(INSTRUCTION, (first) => [{ first, count: 0, added: this.some(this.length()) }]),
    'type an instruction': () => this.at(INSTRUCTION, (first) => this.type(first, this.some(1)[0])),
    'cut and paste': () => this.move(INSTRUCTION, 1 + this.random.below(3)),
    'move an access': () => this.move(ACCESS, 1),
    'move a wait': () => this.move(WAIT, 1),
    'change a register': () => this.substitute(INSTRUCTION, REGISTER, (old) => this.registerLike(old)),
    'change a number': () => this.substitute(INSTRUCTION, /\b\d+\b/g, (old) => this.nearby(old)),
    'add a flag': () =>
      this.substitute(INSTRUCTION, /[%$]\w+/g, (old) => `${this.random.pick(['killed', 'undef', 'dead'])} ${old}`),
    'remove a flag': () => this.substitute(/killed |undef |dead /, /killed |undef |dead /g, () => ''),
    'change a class or type': () => this.exchange(/%\d+\S*:\w/, /(?<=%\d+\S*:)\w+(?:\(\w+\))?/g),
    'change a subregister': () => this.exchange(/\.sub\d/, /\.sub\w+/g),
    'change a memory operand': () => this.exchange(/%ir\./, /%ir\.[\w.]+/g),
    'comment out': () => this.substitute(INSTRUCTION, /(?<=^\s+)(?=\S)/g, () => '; '),
    silence: () => this.substitute(INSTRUCTION, /$/g, () => ' ; amdgpu-mir: ignore hazard'),
    'add a blank line': () => this.at(/./, (first) => [{ first, count: 0, added: [''] }]),
    backspace: () => this.substitute(/./, /./g, () => ''),
    'add inline assembly': () => {
      const text = this.random.pick(['s_nop 1', 's_waitcnt vmcnt(0)', 'v_mov_b32 v1, 0', 'ds_read_b32 v2, v0']);
      return this.at(/ = [A-Z]/, (first) => [{ first, count: 0, added: [`    INLINEASM &"${text}", 1`] }]);
    },
  };

  /** These bring about hazards and missing waits. */
  private readonly ofProducers = {
    'write a VGPR': () => this.produce(/vgpr\d+/g, '= V_MOV_B32_e32 0, implicit $exec'),
    'load a VGPR': () =>
      this.produce(/vgpr\d+/g, '= FLAT_LOAD_DWORD undef $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr'),
    'write an SGPR': () => this.produce(/sgpr\d+|vcc_lo|m0/g, '= V_READFIRSTLANE_B32 undef $vgpr0, implicit $exec'),
    'load an SGPR': () => this.produce(/sgpr\d+/g, '= S_LOAD_DWORD_IMM undef $sgpr0_sgpr1, 0, 0'),
  };

  private readonly ofBlocks = {
    'paste a label': () => this.at(INSTRUCTION, (first) => [{ first, count: 0, added: [this.label()] }]),
    'type a label': () => this.at(INSTRUCTION, (first) => this.type(first, this.label())),
    'split a block': () =>
      this.at(/^ {4}.* = [A-Z]/, (first) => {
        const liveIns = this.lines.slice(0, first).findLast((line) => /^ {4}liveins:/.test(line)) ?? '';
        const top = this.lines.slice(0, first).findLastIndex((line) => /^\s*bb\./.test(line));
        const list = /successors:/.test(this.lines[top + 1]) ? [this.lines[top + 1]] : [];
        return [
          { first, count: 0, added: [this.label(), ...list, liveIns] },
          { first: top + 1, count: list.length, added: [] },
        ];
      }),
    'delete a label': () => this.remove(LABEL),
    'join two blocks': () =>
      this.at(/^\s*bb\.[1-9]/, (first) => {
        const count = this.lines.slice(first + 1).findIndex((line) => !/successors:|liveins:/.test(line)) + 1;
        return [{ first, count, added: [] }];
      }),
    'move a block': () =>
      this.at(/^\s*bb\.\d/, (first) => {
        const count = this.lines.slice(first + 1).findIndex((line) => /^\s*bb\.\d|^\S/.test(line)) + 1;
        return this.at(/^\s*bb\.\d/, (to) => this.cutAndPaste(first, count, to));
      }),
    'renumber a label': () => this.substitute(/^\s*bb\.\d/, /(?<=bb\.)\d+/g, (old) => this.nearby(old)),
    'retarget a branch': () => this.exchange(BRANCH, /%bb\.\d+|\.LBB\w+/g),
    'delete a branch or list': () => this.remove(BRANCH),
    'add a branch': () => {
      const target = this.token(/%bb\.\d+/g) ?? '%bb.0';
      const text = this.random.pick([`S_CBRANCH_SCC1 ${target}, implicit undef $scc`, `S_BRANCH ${target}`]);
      return this.at(/^\s*bb\.[1-9]|S_ENDPGM/, (first) => [{ first, count: 0, added: [`    ${text}`] }]);
    },
    'drop a live-in': () => this.substitute(/^ {4}liveins:.*,/, /\$[\w:]+, /g, () => ''),
    'add a live-in': () => this.substitute(/^ {4}liveins:/, /$/g, () => `, ${this.token(/\$[vs]gpr\w+/g) ?? '$vcc'}`),
    bundle: () =>
      this.at(/^ {4}.* = [A-Z]/, (first) => [
        { first, count: 0, added: ['    BUNDLE {'] },
        { first: first + 2 + this.random.below(3), count: 0, added: ['    }'] },
      ]),
    'delete a brace': () => this.remove(/^ {4}(?:}|.*{)$/),
  };

  private readonly ofSurroundings = {
    'flip a property': () =>
      this.substitute(
        this.random.pick([/: +(?:true|false)/, /^(?:tracksReg|isSSA|no[PV]|legalized|regBank|selected| +isEntry).*e$/]),
        /true|false/g,
        (old) => String(old === 'false'),
      ),
    'change a header number': () =>
      this.substitute(/^ {0,6}(?:- {|\w+: ).*\d|\.amdhsa_|\.set /, /\d+/g, (old) => this.nearby(old)),
    'change a row': () => this.exchange(/^ {2}- { id:.*class/, /class: \w+/g),
    'delete a header line': () => this.remove(/^ {0,4}(?:- {|[a-z]\w+: )/),
    'repeat a row': () => this.at(/^ {2}- {/, (first) => [{ first, count: 0, added: [this.lines[first]] }]),
    'reserve a register': () => this.substitute(/Reg: +'|Copy: +'/, /'.*'/g, () => `'${this.token(/\$[sv]gpr\w+/g)}'`),
    'type a header key': () => this.at(/^body:/, (first) => this.type(first, this.random.pick(HEADER_KEYS))),
    'delete a line of IR': () => this.remove(IR_LINE),
    'move a line of IR': () => this.move(IR_LINE, 1),
    'type a line of IR': () => this.at(IR_LINE, (first) => this.type(first + 1, this.lines[first].slice(0, 60))),
    'change an IR value': () => this.exchange(IR_LINE, /%[\w.]+/g),
    'change an offset': () =>
      this.substitute(/getelementptr|^\s*%\S+ = (?:add|or) /, /\b\d+\b/g, (old) => this.nearby(old)),
    'change a parameter': () =>
      this.substitute(/^\s*define /, /noalias |addrspace\(\d\) /g, (old) =>
        old === 'noalias ' ? '' : this.random.pick([`${old}noalias `, 'addrspace(3) ', '']),
      ),
    'change the calling convention': () =>
      this.substitute(/^\s*define /, /amdgpu_\w+ |(?<=define )(?!.*amdgpu_\w+ )/g, () =>
        this.random.pick(['', 'amdgpu_kernel ', 'amdgpu_ps ', 'amdgpu_gfx ']),
      ),
    'add an attribute': () => this.substitute(/^\s*attributes #/, / }/g, () => ` ${this.random.pick(ATTRIBUTES)} }`),
    'change metadata': () => this.exchange(/^\s*!\d+ =|!alias.scope|!noalias/, /!\d+/g),
    'change the GPU': () =>
      this.substitute(/RUN:.*gfx|"target-cpu"|amdgcn_target/, /gfx\w+/g, () => this.random.pick(GPUS)),
    'change the passes': () =>
      this.substitute(/RUN:.*llc/, /-(?:run-pass|start-\w+)[= ]\S+/g, () => this.random.pick(PASSES)),
    'add a RUN line': () =>
      this.at(/RUN:.*llc/, (first) => {
        const gpu = this.random.pick([...GPUS, ...Array(5).fill(this.token(/gfx\d\w+/g))]);
        const line = `# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=${gpu} ${this.random.pick(PASSES)} %s -o -`;
        return [{ first: first + this.random.below(2), count: 0, added: [line] }];
      }),
    'delete a RUN or CHECK line': () => this.remove(this.random.pick([/RUN:/, /^\s*[;#] *[A-Z][\w-]+:/])),
    'rename a function': () => this.substitute(/^name:|^\s*define /, /(?<=name: +|@)\w+/g, (old) => `${old}2`),
    'copy or delete a function': () =>
      this.at(/^---$/, (first) => {
        const count = this.lines.slice(first + 1).findIndex((line) => /^(?:---|\.\.\.)$/.test(line)) + 2;
        const copy = this.lines.slice(first, first + count);
        return [this.random.below(2) ? { first, count, added: [] } : { first, count: 0, added: copy }];
      }),
  };

  private at(pattern: RegExp, make: (line: number) => LineEdit[]) {
    const { lines, random } = this;
    const places = lines.flatMap((line, at) => (pattern.test(line.slice(0, 2000)) ? at : []));
    const reach = this.isAtLabel && pattern !== LABEL ? 6 : random.pick([4, 30, 200, Infinity, Infinity]);
    const near = places.filter((at) => Math.abs(at - this.cursor) <= reach);
    const line = random.pick(near.length > 0 ? near : places);
    return line === undefined ? [] : make((this.cursor = line));
  }

  private remove(pattern: RegExp) {
    return this.at(pattern, (first) => [{ first, count: 1, added: [] }]);
  }

  private move(pattern: RegExp, count: number) {
    return this.at(pattern, (first) => {
      const distance = this.random.pick([1, 2, 5, 20, 150]);
      return this.cutAndPaste(first, count, Math.max(0, first + (this.random.below(2) ? count + distance : -distance)));
    });
  }

  private produce(register: RegExp, rest: string) {
    return this.at(/^ {4}(?!liveins).*\$[sv]gpr|^ {4}S_C?BRANCH/, (first) => {
      const below = this.lines.slice(first, first + 10).filter((line) => !line.includes('liveins'));
      const name = this.random.pick(below.join().match(register) ?? []);
      return name ? [{ first, count: 0, added: [`    $${name} ${rest}`] }] : [];
    });
  }

  private cutAndPaste(first: number, count: number, to: number): LineEdit[] {
    return [
      { first, count, added: [] },
      { first: to > first ? Math.max(first, to - count) : to, count: 0, added: this.lines.slice(first, first + count) },
    ];
  }

  private substitute(line: RegExp, part: RegExp, replacement: (old: string) => string) {
    return this.at(line, (first) => {
      const old = this.lines[first];
      const text = old.search(part) < 0 ? old : this.random.replaceOne(old, part, replacement);
      return [{ first, count: 1, added: [text] }];
    });
  }

  /** For another such part of the file. */
  private exchange(line: RegExp, part: RegExp) {
    return this.substitute(line, part, (old) => this.token(part) ?? old);
  }

  /** A key at a time, and then the rest as a completion. */
  private type(first: number, text: string): LineEdit[] {
    const indent = text.search(/\S|$/);
    const lengths = Array.from({ length: Math.min(16, text.length - indent) }, (_, at) => indent + at);
    return [...lengths, text.length].map((length, at) => ({
      first,
      count: at > 0 ? 1 : 0,
      added: [text.slice(0, length)],
    }));
  }

  private token(pattern: RegExp): string | undefined {
    const near = this.lines.slice(Math.max(0, this.cursor - 60), this.cursor + 60).join('\n');
    return this.random.pick(near.match(pattern) ?? this.lines.join('\n').match(pattern) ?? []);
  }

  private registerLike(old: string) {
    const shape = old.replace(/[$[\]]/g, '\\$&').replace(/\d+/g, '\\d+');
    return this.token(new RegExp(`${shape}(?!\\w)`, 'g')) ?? old;
  }

  private some(count: number) {
    const all = this.lines.filter((line) => INSTRUCTION.test(line));
    const first = this.random.below(all.length);
    return all.slice(first, first + count);
  }

  private length() {
    return this.random.pick([1, 1, 2, 3, 10, 140]);
  }

  private nearby(number: string) {
    return String(this.random.pick([0, 1, +number + 1, +number + 4, Math.abs(+number - 1), 2 * +number]));
  }

  private label() {
    const number = 900 + this.random.below(50);
    return this.lines.some((line) => /^\s*bb\.\d/.test(line)) ? `  bb.${number}:` : `.LBB0_${number}:`;
  }
}
