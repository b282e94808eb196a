// Prints what an LLVM build knows about AMDGPU, one JSON record a line. It passes numbers on without interpreting
// them: the scripts beside it name and check them.
#include "dump.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/TargetSelect.h"

namespace {
template <typename Predicate> Array numbersWhere(unsigned First, unsigned End, Predicate Holds) {
  Array Numbers;
  for (unsigned Number = First; Number < End; ++Number)
    if (Holds(Number))
      Numbers.push_back(Number);
  return Numbers;
}

Array flagsOf(const MCInstrDesc &D) {
  using namespace AMDGPU;
  unsigned Opcode = D.getOpcode();
  std::pair<const char *, bool> Flags[] = {
      {"isGeneric", D.isPreISelOpcode()},
      {"isVariadic", D.isVariadic()},
      {"variadicOperandsAreDefs", D.variadicOpsAreDefs()},
      {"isPseudo", D.isPseudo()},
      {"isMeta", D.isMetaInstruction()},
      {"isReturn", D.isReturn()},
      {"isCall", D.isCall()},
      {"isBarrier", D.isBarrier()},
      {"isTerminator", D.isTerminator()},
      {"isBranch", D.isBranch()},
      {"isIndirectBranch", D.isIndirectBranch()},
      {"isCompare", D.isCompare()},
      {"isMoveImmediate", D.isMoveImmediate()},
      {"isMoveRegister", D.isMoveReg()},
      {"isTrap", D.isTrap()},
      {"mayLoad", D.mayLoad()},
      {"mayStore", D.mayStore()},
      {"mayRaiseFPException", D.mayRaiseFPException()},
      {"isNotDuplicable", D.isNotDuplicable()},
      {"hasSideEffects", D.hasUnmodeledSideEffects()},
      {"isCommutable", D.isCommutable()},
      {"isRematerializable", D.isRematerializable()},
      {"isConvergent", D.isConvergent()},
      {"isDGEMM", getMAIIsDGEMM(Opcode)},
      {"isGfx940XDL", getMAIIsGFX940XDL(Opcode)},
      {"isXdlWMMA", getWMMAIsXDL(Opcode)},
      {"isBufferInvalidate", getMUBUFIsBufferInv(Opcode)},
      {"isVOPD", isVOPD(Opcode)},
      {"isTrue16", isTrue16Inst(Opcode)},
  };
  Array Names;
  for (auto [Name, IsSet] : Flags)
    if (IsSet)
      Names.push_back(Name);
  return Names;
}

void printOpcodes(const TargetInstrInfo &TII) {
  for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &D = TII.get(Opcode);
    Array Operands;
    for (auto [Index, Operand] : enumerate(D.operands()))
      Operands.push_back(Object{{"name", int(AMDGPU::getOperandIdxName(Opcode, Index))},
                                {"type", Operand.OperandType},
                                {"class", Operand.RegClass},
                                {"byMode", Operand.isLookupRegClassByHwMode()},
                                {"tiedTo", D.getOperandConstraint(Index, MCOI::TIED_TO)},
                                {"earlyClobber", D.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) != -1}});
    Object Record{{"name", TII.getName(Opcode)},
                  {"flags", flagsOf(D)},
                  {"targetFlags", std::to_string(D.TSFlags)},
                  {"size", D.getSize()},
                  {"defCount", D.getNumDefs()},
                  {"operands", std::move(Operands)},
                  {"implicitDefs", Array(D.implicit_defs())},
                  {"implicitUses", Array(D.implicit_uses())},
                  {"e32", AMDGPU::getVOPe32(Opcode)},
                  {"e64", AMDGPU::getVOPe64(Opcode)},
                  {"partialResult", int(AMDGPU::getFPDstSelType(Opcode))}};
    if (const AMDGPU::MIMGInfo *Image = AMDGPU::getMIMGInfo(Opcode))
      Record["image"] = Object{{"encoding", Image->Encoding},
                               {"dataDwords", Image->DataDwords},
                               {"addressDwords", Image->AddressDwords},
                               {"addressOperands", Image->AddressOperands},
                               {"facts", Array(AMDGPU::getMIMGBaseOpcode(Opcode)->Facts)}};
    print("opcodes", std::move(Record));
  }
}

void printRegisters(const TargetRegisterInfo &TRI) {
  unsigned Registers = TRI.getNumRegs(), Indices = TRI.getNumSubRegIndices();
  for (unsigned Register = 1; Register < Registers; ++Register) {
    Array Units, Parts;
    for (auto Unit : TRI.regunits(Register))
      Units.push_back(unsigned(Unit));
    for (MCSubRegIndexIterator Part(Register, &TRI); Part.isValid(); ++Part)
      Parts.push_back(Array{Part.getSubRegIndex(), Part.getSubReg().id()});
    const TargetRegisterClass *Base = TRI.getPhysRegBaseClass(Register);
    print("registers", Object{{"id", Register},
                              {"name", StringRef(TRI.getName(Register)).lower()},
                              {"units", std::move(Units)},
                              {"parts", std::move(Parts)},
                              {"baseClass", Base ? int(Base->getID()) : -1}});
  }
  for (const TargetRegisterClass *Class : TRI.regclasses()) {
    auto IsSuperclass = [&](unsigned Other) { return Class->hasSuperClassEq(TRI.getRegClass(Other)); };
    auto HasPart = [&](unsigned Index) { return TRI.getSubClassWithSubReg(Class, Index) == Class; };
    print("classes", Object{{"name", StringRef(TRI.getRegClassName(Class)).lower()},
                            {"bits", TRI.getRegSizeInBits(*Class).getFixedValue()},
                            {"allocatable", Class->isAllocatable()},
                            {"targetFlags", Class->TSFlags},
                            {"members", Array(Class->getRegisters())},
                            {"superclasses", numbersWhere(0, TRI.getNumRegClasses(), IsSuperclass)},
                            {"indices", numbersWhere(1, Indices, HasPart)}});
  }
  for (unsigned Index = 1; Index < Indices; ++Index)
    print("indices", Object{{"id", Index},
                            {"name", TRI.getSubRegIndexName(Index)},
                            {"offset", TRI.getSubRegIdxOffset(Index)},
                            {"bits", TRI.getSubRegIdxSize(Index)},
                            {"laneMask", utohexstr(TRI.getSubRegIndexLaneMask(Index).getAsInteger(), true)}});
  for (auto [Index, Name] : enumerate(TRI.getRegMaskNames())) {
    const uint32_t *Mask = TRI.getRegMasks()[Index];
    auto IsPreserved = [&](unsigned Register) { return !MachineOperand::clobbersPhysReg(Mask, Register); };
    print("masks", Object{{"name", StringRef(Name).lower()}, {"preserved", numbersWhere(1, Registers, IsPreserved)}});
  }
}

void printNames(const Gpu &G) {
  auto PrintList = [](StringRef List, auto Pairs) {
    for (auto &Pair : Pairs)
      print("names", Object{{"list", List}, {"name", Pair.second}});
  };
  const TargetInstrInfo &TII = *G.ST->getInstrInfo();
  PrintList("operand-flags", TII.getSerializableDirectMachineOperandTargetFlags());
  PrintList("operand-flags", TII.getSerializableBitmaskMachineOperandTargetFlags());
  PrintList("memory-flags", TII.getSerializableMachineMemOperandTargetFlags());
  PrintList("target-indices", TII.getSerializableTargetIndices());
  const RegisterBankInfo &Banks = *G.ST->getRegBankInfo();
  for (unsigned Bank = 0; Bank < Banks.getNumRegBanks(); ++Bank)
    print("names", Object{{"list", "banks"}, {"name", StringRef(Banks.getRegBank(Bank).getName()).lower()}});
}

void printIntrinsics(LLVMContext &Context) {
  for (Intrinsic::ID Id = 1; Id < Intrinsic::num_intrinsics; ++Id) {
    StringRef Name = Intrinsic::getBaseName(Id);
    if (Intrinsic::isTargetIntrinsic(Id) && !Name.starts_with("llvm.amdgcn.") && !Name.starts_with("llvm.r600."))
      continue;
    AttributeSet Attributes = Intrinsic::getFnAttributes(Context, Id);
    print("intrinsics", Object{{"name", Name},
                               {"hasSideEffects", !Attributes.getMemoryEffects().doesNotAccessMemory()},
                               {"isConvergent", Attributes.hasAttribute(Attribute::Convergent)},
                               {"isOverloaded", Intrinsic::isOverloaded(Id)}});
  }
}

Array featureNames(const MCSubtargetInfo &ST, const FeatureBitset &Bits) {
  Array Names;
  for (const SubtargetFeatureKV &Feature : ST.getAllProcessorFeatures())
    if (Bits[Feature.Value])
      Names.push_back(StringRef(Feature.Key));
  return Names;
}

/// Where the latency depends on immediates, they are all taken to be 0.
unsigned latencyOf(const MCInstrDesc &D, const TargetSchedModel &Model, MachineFunction &MF) {
  if (!Model.hasInstrSchedModel())
    return 0;
  const MCSchedClassDesc *Class = Model.getMCSchedModel()->getSchedClassDesc(D.getSchedClass());
  if (!Class->isValid())
    return 0;
  if (!Class->isVariant())
    return Model.computeInstrLatency(D.getOpcode());
  // Only matrix instructions choose by immediates. The rest are copies, whose model wants real registers.
  StringRef Name = MF.getSubtarget().getInstrInfo()->getName(D.getOpcode());
  if (!Name.contains("MFMA") && !Name.contains("WMMA"))
    return 1;
  MachineInstr *MI = MF.CreateMachineInstr(D, DebugLoc(), /*NoImplicit=*/true);
  for (unsigned Index = 0; Index < D.getNumOperands(); ++Index)
    MI->addOperand(MF, MachineOperand::CreateImm(0));
  return Model.computeInstrLatency(MI);
}

/// What changes with the wave size and with `cumode`.
Object describeMode(StringRef Name, unsigned WaveSize, bool CuMode) {
  using namespace AMDGPU::IsaInfo;
  Gpu G(Name, "+wavefrontsize" + std::to_string(WaveSize) + (CuMode ? ",+cumode" : ",-cumode"));
  const TargetInstrInfo &TII = *G.ST->getInstrInfo();
  Object Classes;
  for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode)
    for (const MCOperandInfo &Operand : TII.get(Opcode).operands())
      if (Operand.isLookupRegClassByHwMode())
        Classes[std::to_string(Operand.RegClass)] = TII.getOpRegClassID(Operand);
  return Object{{"waveSize", WaveSize},
                {"cuMode", CuMode},
                {"classes", std::move(Classes)},
                {"limits", Array{getTotalNumVGPRs(G.ST), getAddressableNumVGPRs(G.ST, 0),
                                 getAddressableNumArchVGPRs(G.ST), getVGPRAllocGranule(G.ST, 0, std::nullopt),
                                 getTotalNumSGPRs(G.ST), getAddressableNumSGPRs(G.ST), getSGPRAllocGranule(G.ST),
                                 getMaxWavesPerEU(G.ST), getEUsPerCU(G.ST), getLocalMemorySize(G.ST),
                                 getAddressableLocalMemorySize(G.ST)}}};
}

void printGpu(const SubtargetSubTypeKV &Processor) {
  StringRef Name = Processor.Key;
  Gpu G(Name, "");
  const TargetInstrInfo &TII = *G.ST->getInstrInfo();
  MachineModuleInfo MMI(G.TM.get());
  MachineFunction &MF = MMI.getOrCreateMachineFunction(*G.F);
  TargetSchedModel Model;
  Model.init(G.ST);
  Array Encodings, Latencies, Modes;
  for (unsigned Opcode = 0; Opcode < TII.getNumOpcodes(); ++Opcode) {
    Encodings.push_back(G.encoding(Opcode));
    Latencies.push_back(latencyOf(TII.get(Opcode), Model, MF));
  }
  for (unsigned WaveSize : {32, 64})
    for (bool CuMode : {false, true})
      Modes.push_back(describeMode(Name, WaveSize, CuMode));
  print("gpus", Object{{"name", Name},
                       {"features", featureNames(*G.ST, Processor.Implies.getAsBitset())},
                       {"encodings", std::move(Encodings)},
                       {"latencies", std::move(Latencies)},
                       {"modes", std::move(Modes)}});
}
} // namespace

int main(int Count, char **Arguments) {
  InitLLVM StackTraces(Count, Arguments);
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  Gpu G("generic", "");
  if (Count > 1 && StringRef(Arguments[1]) == "assemble") {
    printAssemblerVerdicts(G.ST->getAllProcessorDescriptions());
    return 0;
  }
  printOpcodes(*G.ST->getInstrInfo());
  printRegisters(*G.ST->getRegisterInfo());
  printNames(G);
  printIntrinsics(G.Context);
  for (const SubtargetFeatureKV &Feature : G.ST->getAllProcessorFeatures())
    print("features",
          Object{{"name", StringRef(Feature.Key)}, {"implies", featureNames(*G.ST, Feature.Implies.getAsBitset())}});
  for (const SubtargetSubTypeKV &Processor : G.ST->getAllProcessorDescriptions())
    printGpu(Processor);
}
