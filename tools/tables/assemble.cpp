// The features that an instruction needs are compiled into the assembler and nowhere else. So each real opcode is
// printed with made-up operands and handed to each GPU's assembler; support.mjs draws the conclusions.
#include "dump.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"
#include <map>

namespace {
/// A verdict is one of these, or the opcode that the assembler made of the line.
enum : int { NoSuchInstruction = -1, MissingFeature = -2, Undecided = -3 };

/// Notes a verdict for each line of the source.
struct Recorder : MCStreamer {
  const SourceMgr &Source;
  std::vector<int> Verdicts;

  Recorder(MCContext &Context, const SourceMgr &Source, size_t Lines)
      : MCStreamer(Context), Source(Source), Verdicts(Lines, Undecided) {}

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &) override {
    Verdicts[Source.FindLineNumber(Inst.getLoc()) - 1] = Inst.getOpcode();
  }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}

  static void noteError(const SMDiagnostic &Error, void *Self) {
    StringRef Message = Error.getMessage();
    int &Verdict = static_cast<Recorder *>(Self)->Verdicts[Error.getLineNo() - 1];
    if (Message.starts_with("instruction not supported") || Message.ends_with("of this instruction is not supported"))
      Verdict = NoSuchInstruction;
    else if (Message == "operands are not valid for this GPU or mode")
      Verdict = MissingFeature;
  }
};

/// Vector registers where there is a choice, since they have no limit on the constant bus, and a different one for
/// each operand, since the halves of a dual instruction must not share a bank.
MCInst makeExample(const MCInstrDesc &D, const Gpu &G) {
  const TargetRegisterInfo &TRI = *G.ST->getRegisterInfo();
  bool NeedsImageMask = AMDGPU::getMIMGInfo(D.getOpcode());
  unsigned Registers = 0;
  MCInst Inst;
  Inst.setOpcode(D.getOpcode());
  for (auto [Index, Operand] : enumerate(D.operands())) {
    int Class = G.ST->getInstrInfo()->getOpRegClassID(Operand);
    int TiedTo = D.getOperandConstraint(Index, MCOI::TIED_TO);
    if (TiedTo >= 0) {
      Inst.addOperand(Inst.getOperand(TiedTo));
    } else if (Class < 0) {
      Inst.addOperand(MCOperand::createImm(std::exchange(NeedsImageMask, false)));
    } else {
      ArrayRef<MCPhysReg> Members = TRI.getRegClass(Class)->getRegisters();
      auto Vector = find_if(Members, [&](MCPhysReg R) { return StringRef(TRI.getName(R)).starts_with("VGPR"); });
      Inst.addOperand(MCOperand::createReg(Vector == Members.end() ? Members.front() : Vector[Registers++]));
    }
  }
  return Inst;
}

std::vector<int> assemble(const Gpu &G, ArrayRef<unsigned> Opcodes) {
  const Target &T = G.TM->getTarget();
  const Triple &TT = G.TM->getTargetTriple();
  const MCAsmInfo &Syntax = *G.TM->getMCAsmInfo();
  const MCInstrInfo &MII = *G.TM->getMCInstrInfo();
  const MCRegisterInfo &MRI = *G.TM->getMCRegisterInfo();
  std::unique_ptr<MCInstPrinter> Printer(T.createMCInstPrinter(TT, 0, Syntax, MII, MRI));
  std::string Text;
  raw_string_ostream Out(Text);
  for (unsigned Opcode : Opcodes) {
    MCInst Inst = makeExample(MII.get(Opcode), G);
    Printer->printInst(&Inst, 0, "", *G.ST, Out);
    Out << "\n";
  }

  SourceMgr Source;
  Source.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text), SMLoc());
  MCContext Context(TT, &Syntax, &MRI, G.ST, &Source);
  std::unique_ptr<MCObjectFileInfo> Sections(T.createMCObjectFileInfo(Context, false));
  Context.setObjectFileInfo(Sections.get());
  Recorder Lines(Context, Source, Opcodes.size());
  T.createNullTargetStreamer(Lines);
  Source.setDiagHandler(Recorder::noteError, &Lines);
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(Source, Context, Lines, Syntax));
  std::unique_ptr<MCTargetAsmParser> TargetParser(T.createMCAsmParser(*G.ST, *Parser, MII, MCTargetOptions()));
  Parser->setTargetParser(*TargetParser);
  Parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  return Lines.Verdicts;
}

/// Which real opcodes this GPU's pseudo opcodes turn into.
BitVector loweredOpcodes(const Gpu &G) {
  BitVector Lowered(G.ST->getInstrInfo()->getNumOpcodes());
  for (int Opcode = 0; Opcode < int(Lowered.size()); ++Opcode)
    if (int Real = G.encoding(Opcode); Real >= 0 && Real != Opcode)
      Lowered.set(Real);
  return Lowered;
}

/// The opcodes that were tried, then their verdicts for each wave size that the GPU has. An opcode that only other GPUs
/// lower to is not tried.
Array verdictsOf(StringRef Name, const BitVector &LoweredAnywhere) {
  Gpu Default(Name, "");
  BitVector Lowered = loweredOpcodes(Default);
  std::vector<unsigned> Opcodes;
  for (unsigned Opcode = 0; Opcode < Lowered.size(); ++Opcode)
    if (!Default.ST->getInstrInfo()->get(Opcode).isPseudo() && (Lowered[Opcode] || !LoweredAnywhere[Opcode]))
      Opcodes.push_back(Opcode);
  std::vector<int> Verdicts = assemble(Default, Opcodes);
  Array Result{Array(Opcodes), Array(Verdicts)};
  if (Default.ST->checkFeatures("+wavefrontsize32") && !Default.ST->checkFeatures("+gfx1250-insts"))
    Result.push_back(Array(assemble(Gpu(Name, "+wavefrontsize64"), Opcodes)));
  return Result;
}
} // namespace

void printAssemblerVerdicts(ArrayRef<SubtargetSubTypeKV> Processors) {
  BitVector LoweredAnywhere;
  std::map<FeatureBitset, Array> Aliases;
  for (const SubtargetSubTypeKV &Processor : Processors) {
    LoweredAnywhere |= loweredOpcodes(Gpu(Processor.Key, ""));
    // llc's generic GPUs belong to no generation, so the assembler takes next to nothing for them.
    if (!StringRef(Processor.Key).starts_with("generic"))
      Aliases[Processor.Implies.getAsBitset()].push_back(StringRef(Processor.Key));
  }
  for (auto &[Features, Names] : Aliases) {
    Array Lists = verdictsOf(*Names.front().getAsString(), LoweredAnywhere);
    print("verdicts", Object{{"gpus", std::move(Names)}, {"lists", std::move(Lists)}});
  }
}
