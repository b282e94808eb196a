// Colour by the look of a word alone: the extension's TextMate grammars would need a WebAssembly engine.
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';

const words = new MatchDecorator({
  regexp:
    /(?<comment>^\s*#.*|(?:;|\/\/).*)|(?<register>[$%][\w.]+|\b[vsa](?:\d+\b|\[[^\]]*\]))|(?<opcode>(?<=^\s*|= )(?:[A-Z][A-Z\d]+|[a-z]+(?=_))\w*\b(?!:))/g,
  decoration: ({ groups }) => Decoration.mark({ class: Object.keys(groups!).find((name) => groups![name])! }),
});

export const highlighting = ViewPlugin.define(
  (view) => ({
    marks: words.createDeco(view),
    update(update: ViewUpdate): void {
      this.marks = words.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);
