// Prints what an LLVM build knows about AMDGPU, one JSON record a line. It passes numbers on without interpreting
// them: the scripts beside it name and check them.
#include "backend.h"
#include "examples.h"
#include "json.h"
#include <map>

using namespace llvm;

namespace {
template <typename Predicate> Array numbersWhere(unsigned First, unsigned End, Predicate Holds) {
  Array Numbers;
  for (unsigned Number = First; Number < End; ++Number)
    if (Holds(Number))
      Numbers.add(Number);
  return Numbers;
}

Array flagsOf(const MCInstrDesc &D) {
  using namespace AMDGPU;
  unsigned Opcode = D.getOpcode();
  auto Has = [&](MCID::Flag Flag) { return bool(D.getFlags() >> Flag & 1); };
  std::pair<const char *, bool> Flags[] = {
      {"isGeneric", Has(MCID::PreISelOpcode)},
      {"isVariadic", Has(MCID::Variadic)},
      {"variadicOperandsAreDefs", Has(MCID::VariadicOpsAreDefs)},
      {"isPseudo", Has(MCID::Pseudo)},
      {"isMeta", Has(MCID::Meta)},
      {"isReturn", Has(MCID::Return)},
      {"isCall", Has(MCID::Call)},
      {"isBarrier", Has(MCID::Barrier)},
      {"isTerminator", Has(MCID::Terminator)},
      {"isBranch", Has(MCID::Branch)},
      {"isIndirectBranch", Has(MCID::IndirectBranch)},
      {"isCompare", Has(MCID::Compare)},
      {"isMoveImmediate", Has(MCID::MoveImm)},
      {"isMoveRegister", Has(MCID::MoveReg)},
      {"isTrap", Has(MCID::Trap)},
      {"mayLoad", Has(MCID::MayLoad)},
      {"mayStore", Has(MCID::MayStore)},
      {"mayRaiseFPException", Has(MCID::MayRaiseFPException)},
      {"isNotDuplicable", Has(MCID::NotDuplicable)},
      {"hasSideEffects", Has(MCID::UnmodeledSideEffects)},
      {"isCommutable", Has(MCID::Commutable)},
      {"isRematerializable", Has(MCID::Rematerializable)},
      {"isConvergent", Has(MCID::Convergent)},
      {"isDGEMM", getMAIIsDGEMM(Opcode)},
      {"isDPMACC", isDPMACCInstruction(Opcode)},
      {"isGfx940XDL", getMAIIsGFX940XDL(Opcode)},
      {"isXdlWMMA", getWMMAIsXDL(Opcode)},
      {"isBufferInvalidate", getMUBUFIsBufferInv(Opcode)},
      {"isVOPD", isVOPD(Opcode)},
      {"isTrue16", isTrue16Inst(Opcode)},
  };
  Array Names;
  for (auto [Name, IsSet] : Flags)
    if (IsSet)
      Names.add(Name);
  return Names;
}

Array operandsOf(const MCInstrDesc &D) {
  Array Operands;
  for (unsigned Index = 0; Index < D.getNumOperands(); ++Index) {
    const MCOperandInfo &Operand = D.operands()[Index];
    Operands.add(Object{{"name", int(AMDGPU::getOperandIdxName(D.getOpcode(), Index))},
                        {"type", Operand.OperandType},
                        {"class", Operand.RegClass},
                        {"byMode", Operand.isLookupRegClassByHwMode()},
                        {"tiedTo", D.getOperandConstraint(Index, MCOI::TIED_TO)},
                        {"earlyClobber", D.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) != -1}});
  }
  return Operands;
}

void printOpcodes(const TargetInstrInfo &TII) {
  using namespace AMDGPU;
  for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &D = TII.get(Opcode);
    Object Record{{"name", TII.getName(Opcode)},
                  {"flags", flagsOf(D)},
                  {"targetFlags", std::to_string(D.TSFlags)},
                  {"size", D.getSize()},
                  {"defCount", D.getNumDefs()},
                  {"operands", operandsOf(D)},
                  {"implicitDefs", Array::of(D.implicit_defs())},
                  {"implicitUses", Array::of(D.implicit_uses())},
                  {"schedClass", D.getSchedClass()},
                  {"e32", getVOPe32(Opcode)},
                  {"e64", getVOPe64(Opcode)},
                  {"commuteRev", getCommuteRev(Opcode)},
                  {"commuteOrig", getCommuteOrig(Opcode)},
                  {"sopk", getSOPKOp(Opcode)},
                  {"agprForm", getMFMASrcCVDstAGPROp(Opcode)},
                  {"partialResult", int(getFPDstSelType(Opcode))}};
    if (getMUBUFBaseOpcode(Opcode) >= 0)
      Record.set("buffer", Object{{"base", getMUBUFBaseOpcode(Opcode)}, {"elements", getMUBUFElements(Opcode)}});
    if (getMTBUFBaseOpcode(Opcode) >= 0)
      Record.set("buffer", Object{{"base", getMTBUFBaseOpcode(Opcode)}, {"elements", getMTBUFElements(Opcode)}});
    if (isVOPD(Opcode))
      Record.set("components", Array().add(getVOPDComponents(Opcode).first).add(getVOPDComponents(Opcode).second));
    if (const True16D16Info *Halves = getT16D16Helper(Opcode))
      Record.set("d16", Array().add(Halves->LoOp).add(Halves->HiOp));
    if (getMIMGInfo(Opcode)) {
      Array Masked;
      for (unsigned Channels = 1; Channels <= 5; ++Channels)
        Masked.add(getMaskedMIMGOp(Opcode, Channels));
      Record.set("masked", Masked);
    }
    if (const MIMGInfo *Image = getMIMGInfo(Opcode))
      Record.set("image", Object{{"encoding", Image->Encoding},
                                 {"dataDwords", Image->DataDwords},
                                 {"addressDwords", Image->AddressDwords},
                                 {"addressOperands", Image->AddressOperands},
                                 {"facts", Array::of(getMIMGBaseOpcode(Opcode)->Facts)}});
    print("opcodes", Record);
  }
}

void printRegisters(const TargetRegisterInfo &TRI) {
  unsigned Registers = TRI.getNumRegs(), Classes = TRI.getNumRegClasses(), Indices = TRI.getNumSubRegIndices();
  for (unsigned Register = 1; Register < Registers; ++Register) {
    Array Units, Parts;
    for (auto Unit : TRI.regunits(Register))
      Units.add(unsigned(Unit));
    for (unsigned Part : TRI.subregs(Register))
      Parts.add(Array().add(TRI.getSubRegIndex(Register, Part)).add(Part));
    auto *Base = TRI.getPhysRegBaseClass(Register);
    print("registers", Object{{"id", Register},
                              {"name", StringRef(TRI.getName(Register)).lower()},
                              {"units", Units},
                              {"parts", Parts},
                              {"baseClass", Base ? int(Base->getID()) : -1}});
  }
  for (unsigned Id = 0; Id < Classes; ++Id) {
    auto *Class = TRI.getRegClass(Id);
    auto IsSuperclass = [&](unsigned Other) { return TRI.getRegClass(Other)->hasSubClassEq(Class); };
    auto HasPart = [&](unsigned Index) { return TRI.getSubClassWithSubReg(Class, Index) == Class; };
    print("classes", Object{{"name", StringRef(TRI.getRegClassName(Class)).lower()},
                            {"bits", uint64_t(TRI.getRegSizeInBits(*Class))},
                            {"allocatable", Class->isAllocatable()},
                            {"targetFlags", Class->TSFlags},
                            {"members", Array::of(Class->getRegisters())},
                            {"superclasses", numbersWhere(0, Classes, IsSuperclass)},
                            {"indices", numbersWhere(1, Indices, HasPart)}});
  }
  for (unsigned Index = 1; Index < Indices; ++Index)
    print("indices", Object{{"id", Index},
                            {"name", TRI.getSubRegIndexName(Index)},
                            {"offset", TRI.getSubRegIdxOffset(Index)},
                            {"bits", TRI.getSubRegIdxSize(Index)},
                            {"laneMask", std::to_string(TRI.getSubRegIndexLaneMask(Index).getAsInteger())}});
  for (unsigned Index = 0; Index < TRI.getRegMasks().size(); ++Index) {
    const uint32_t *Mask = TRI.getRegMasks()[Index];
    auto IsPreserved = [&](unsigned Register) { return Mask[Register / 32] >> Register % 32 & 1; };
    print("masks", Object{{"name", StringRef(TRI.getRegMaskNames()[Index]).lower()},
                          {"preserved", numbersWhere(1, Registers, IsPreserved)}});
  }
}

void printNames(const Gpu &G) {
  auto PrintList = [](const char *List, auto Pairs) {
    for (auto &Pair : Pairs)
      print("names", Object{{"list", List}, {"name", Pair.second}});
  };
  PrintList("operand-flags", G.TII->getSerializableDirectMachineOperandTargetFlags());
  PrintList("operand-flags", G.TII->getSerializableBitmaskMachineOperandTargetFlags());
  PrintList("memory-flags", G.TII->getSerializableMachineMemOperandTargetFlags());
  PrintList("target-indices", G.TII->getSerializableTargetIndices());
  const RegisterBankInfo &Banks = *G.ST->getRegBankInfo();
  for (unsigned Bank = 0; Bank < Banks.getNumRegBanks(); ++Bank)
    print("names", Object{{"list", "banks"}, {"name", StringRef(Banks.getRegBank(Bank).getName()).lower()}});
}

void printIntrinsics(LLVMContext &Context) {
  for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
    std::string Name = Intrinsic::getBaseName(Id).str();
    if (Intrinsic::isTargetIntrinsic(Id) && Name.rfind("llvm.amdgcn.", 0) && Name.rfind("llvm.r600.", 0))
      continue;
    AttributeSet Attributes = Intrinsic::getFnAttributes(Context, Id);
    print("intrinsics", Object{{"name", Name},
                               {"hasSideEffects", !Attributes.getMemoryEffects().doesNotAccessMemory()},
                               {"isConvergent", Attributes.hasAttribute(Attribute::getAttrKindFromName("convergent"))},
                               {"isOverloaded", Intrinsic::isOverloaded(Id)}});
  }
}

Array featureNames(const MCSubtargetInfo &ST, const FeatureBitset &Bits) {
  Array Names;
  for (const SubtargetFeatureKV &Feature : ST.getAllProcessorFeatures())
    if (Bits[Feature.Value])
      Names.add(keyOf(Feature));
  return Names;
}

/// The scheduling classes of a matrix instruction whose immediates all name the FP8, the FP6 and the FP4 format.
Array classesByFormat(const Gpu &G, const MCInstrDesc &D) {
  TargetSchedModel Model;
  Model.init(G.ST, /*EnableSModel=*/true, /*EnableSItins=*/true);
  Array Classes;
  for (int Format : {0, 2, 4}) {
    MachineInstr *MI = G.MF->CreateMachineInstr(D, DebugLoc(), /*NoImplicit=*/true);
    for (unsigned Index = 0; Index < D.getNumOperands(); ++Index)
      MI->addOperand(*G.MF, MachineOperand::CreateImm(Format));
    Classes.add(Model.resolveSchedClass(MI) - G.ST->getSchedModel().SchedClassTable);
  }
  return Classes;
}

Object describeSchedModel(const Gpu &G) {
  const MCSchedModel &Model = G.ST->getSchedModel();
  Array Resources;
  Object Classes, Variants;
  for (unsigned Id = 0; Id < Model.NumProcResourceKinds; ++Id) {
    const MCProcResourceDesc &Resource = Model.ProcResourceTable[Id];
    Resources.add(Object{{"name", Resource.Name}, {"units", Resource.NumUnits}, {"bufferSize", Resource.BufferSize}});
  }
  for (unsigned Id = 0; Id < Model.NumSchedClasses; ++Id) {
    const MCSchedClassDesc *Class = Model.SchedClassTable + Id;
    if (!Class->isValid())
      continue;
    Array Uses;
    for (auto *Use = G.ST->getWriteProcResBegin(Class); Use != G.ST->getWriteProcResEnd(Class); ++Use)
      Uses.add(Array().add(Use->ProcResourceIdx).add(Use->ReleaseAtCycle - Use->AcquireAtCycle));
    int Latency = Class->isVariant() ? 1 : MCSchedModel::computeInstrLatency(*G.ST, *Class);
    unsigned MicroOps = Class->isVariant() ? 1 : Class->NumMicroOps;
    Classes.set(std::to_string(Id), Object{{"latency", Latency}, {"microOps", MicroOps}, {"uses", Uses}});
  }
  for (unsigned Opcode = 0; Model.NumSchedClasses && Opcode < G.TII->getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &D = G.TII->get(Opcode);
    if (!Model.SchedClassTable[D.getSchedClass()].isVariant())
      continue;
    // Only matrix instructions choose by immediates. The rest are copies, whose model wants real registers.
    std::string Name = G.TII->getName(Opcode).str();
    if (Name.find("MFMA") != Name.npos || Name.find("WMMA") != Name.npos)
      Variants.set(std::to_string(Opcode), classesByFormat(G, D));
  }
  return Object{{"resources", Resources}, {"classes", Classes}, {"variants", Variants}};
}

/// What changes with the wave size and with `cumode`.
Object describeMode(const std::string &Name, unsigned WaveSize, bool CuMode) {
  using namespace AMDGPU::IsaInfo;
  Gpu G = makeGpu(Name, "+wavefrontsize" + std::to_string(WaveSize) + (CuMode ? ",+cumode" : ",-cumode"));
  std::map<int, int> ClassBySlot;
  for (unsigned Opcode = 0; Opcode < G.TII->getNumOpcodes(); ++Opcode)
    for (const MCOperandInfo &Operand : G.TII->get(Opcode).operands())
      if (Operand.isLookupRegClassByHwMode() && !ClassBySlot.count(Operand.RegClass))
        ClassBySlot[Operand.RegClass] = G.classOf(Operand);
  Object Classes;
  for (auto [Slot, Class] : ClassBySlot)
    Classes.set(std::to_string(Slot), Class);
  Subtarget ST = subtargetOf(G);
  unsigned Limits[] = {getTotalNumVGPRs(ST),           getAddressableNumVGPRs(ST, 0),
                       getAddressableNumArchVGPRs(ST), getVGPRAllocGranule(ST, 0, std::nullopt),
                       getTotalNumSGPRs(ST),           getAddressableNumSGPRs(ST),
                       getSGPRAllocGranule(ST),        getMaxWavesPerEU(ST),
                       getEUsPerCU(ST)};
  Array WavesBySGPRs, WorkGroupsByWaves;
  for (unsigned SGPRs = 0; SGPRs <= 128; ++SGPRs)
    WavesBySGPRs.add(reinterpret_cast<const GCNSubtarget *>(G.ST)->getOccupancyWithNumSGPRs(SGPRs));
  for (unsigned Size = WaveSize; Size <= 1024; Size += WaveSize)
    WorkGroupsByWaves.add(getMaxWorkGroupsPerCU(ST, Size));
  return Object{{"waveSize", WaveSize},
                {"cuMode", CuMode},
                {"classes", Classes},
                {"limits", Array::of(Limits)},
                {"localMemory", getLocalMemorySize(ST)},
                {"ldsGranule", 4 * AMDGPU::getLdsDwGranularity(*G.ST)},
                {"wavesBySGPRs", WavesBySGPRs},
                {"workGroupsByWaves", WorkGroupsByWaves}};
}

void printGpu(const SubtargetSubTypeKV &Processor) {
  std::string Name = keyOf(Processor);
  Gpu G = makeGpu(Name);
  Array Encodings, Modes;
  for (unsigned Opcode = 0; Opcode < G.TII->getNumOpcodes(); ++Opcode)
    Encodings.add(reinterpret_cast<const SIInstrInfo *>(G.TII)->pseudoToMCOpcode(Opcode));
  for (unsigned WaveSize : {32, 64})
    for (bool CuMode : {false, true})
      Modes.add(describeMode(Name, WaveSize, CuMode));
  print("gpus", Object{{"name", Name},
                       {"features", featureNames(*G.ST, Processor.Implies.getAsBitset())},
                       {"isWave32", G.ST->checkFeatures("+wavefrontsize32")},
                       {"encodings", Encodings},
                       {"schedModel", describeSchedModel(G)},
                       {"modes", Modes}});
}
} // namespace

/// Usage: dump, or dump examples|variations GPU FEATURES
int main(int Count, char **Arguments) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  if (Count == 4) {
    printExamples(makeGpu(Arguments[2], Arguments[3]), !strcmp(Arguments[1], "variations"));
    return 0;
  }
  Gpu G = makeGpu("generic");
  printOpcodes(*G.TII);
  printRegisters(*G.TRI);
  printNames(G);
  printIntrinsics(G.Context);
  for (const SubtargetFeatureKV &Feature : G.ST->getAllProcessorFeatures())
    print("features", Object{{"name", keyOf(Feature)}, {"implies", featureNames(*G.ST, Feature.Implies.getAsBitset())}});
  for (const SubtargetSubTypeKV &Processor : G.ST->getAllProcessorDescriptions())
    printGpu(Processor);
}
