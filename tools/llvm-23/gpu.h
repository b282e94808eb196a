// Stands in for tools/tables/gpu.h and for the LLVM headers that it includes, as far as dump.cpp uses them. A changed
// signature fails at link time. The layouts hold for LLVM 23.1 on x86-64 alone.
#pragma once
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#define LLVM_VERSION_MAJOR 23

namespace llvm {
template <typename Type> struct ArrayRef {
  const Type *Data;
  size_t Size;
  const Type *begin() const { return Data; }
  const Type *end() const { return Data + Size; }
  size_t size() const { return Size; }
  const Type &operator[](size_t Index) const { return Data[Index]; }
};
struct StringRef {
  const char *Data;
  size_t Size;
  StringRef(const char *Text) : Data(Text), Size(std::char_traits<char>::length(Text)) {}
  std::string str() const { return {Data, Size}; }
  std::string lower() const;
};
/// Stands for a class of unknown size. Such objects are never freed.
struct Opaque {
  alignas(16) char Room[1 << 15];
};
template <typename Type> const Type *at(const void *Base, size_t Bytes) {
  return reinterpret_cast<const Type *>(static_cast<const char *>(Base) + Bytes);
}

/// An array that the library does not export. `build` makes each a function that gives its address and size in bytes.
#define HIDDEN_ARRAY(Type, Name, Symbol)                                                                               \
  ArrayRef<char> Name##Bytes() asm(Symbol);                                                                            \
  inline ArrayRef<Type> Name() { return {at<Type>(Name##Bytes().Data, 0), Name##Bytes().Size / sizeof(Type)}; }

struct raw_ostream {
  raw_ostream &write(const char *, size_t);
};
raw_ostream &outs();
struct Triple : Opaque {
  Triple(std::string &&);
};

// Intrinsics

struct LLVMContext;
struct Attribute {
  enum AttrKind {};
  static AttrKind getAttrKindFromName(StringRef);
};
struct MemoryEffects {
  uint32_t Data;
  bool doesNotAccessMemory() const { return Data == 0; }
};
struct AttributeSet {
  void *Node;
  MemoryEffects getMemoryEffects() const;
  bool hasAttribute(Attribute::AttrKind) const;
};
namespace Intrinsic {
using ID = unsigned;
HIDDEN_ARRAY(uint32_t, nameOffsets, "_ZL24IntrinsicNameOffsetTable")
inline const ID num_intrinsics = nameOffsets().size();
StringRef getBaseName(ID);
bool isTargetIntrinsic(ID), isOverloaded(ID);
AttributeSet getFnAttributes(LLVMContext &, ID);
} // namespace Intrinsic

// Instructions

namespace MCID {
enum Flag {
  PreISelOpcode = 0, Variadic = 1, Pseudo = 3, Meta = 4, Return = 5, Call = 7, Barrier = 8, Terminator = 9, Branch = 10,
  IndirectBranch = 11, Compare = 12, MoveImm = 13, MoveReg = 14, MayLoad = 19, MayStore = 20, MayRaiseFPException = 21,
  NotDuplicable = 23, UnmodeledSideEffects = 24, Commutable = 25, Rematerializable = 29, Convergent = 36, Trap = 38,
  VariadicOpsAreDefs = 39,
};
}
namespace MCOI {
enum OperandConstraint { TIED_TO, EARLY_CLOBBER };
}
struct MCOperandInfo {
  int16_t RegClass;
  uint8_t Flags, OperandType;
  uint16_t Constraints;
  bool isLookupRegClassByHwMode() const { return Flags & 1; }
};
/// The descriptors lie in reverse order of opcode, and their offsets count from the end of that array.
struct MCInstrDesc {
  uint32_t Opcode;
  uint16_t NumOperands;
  uint8_t NumDefs, Size;
  uint16_t SchedClass;
  uint8_t NumImplicitUses, NumImplicitDefs;
  uint16_t OpInfoOffset, ImplicitOffset;
  uint64_t Flags, TSFlags;
  unsigned getOpcode() const { return Opcode; }
  unsigned getNumOperands() const { return NumOperands; }
  unsigned getNumDefs() const { return NumDefs; }
  unsigned getSize() const { return Size; }
  unsigned getSchedClass() const { return SchedClass; }
  uint64_t getFlags() const { return Flags; }
  ArrayRef<MCOperandInfo> operands() const { return {at<MCOperandInfo>(this + Opcode + 1, 0) + OpInfoOffset, NumOperands}; }
  ArrayRef<uint16_t> implicit_uses() const { return {at<uint16_t>(this + Opcode + 1, 0) + ImplicitOffset, NumImplicitUses}; }
  ArrayRef<uint16_t> implicit_defs() const { return {implicit_uses().end(), NumImplicitDefs}; }
  int getOperandConstraint(unsigned Index, MCOI::OperandConstraint Kind) const {
    unsigned Constraints = operands()[Index].Constraints;
    return Constraints >> Kind & 1 ? Constraints >> (4 + 4 * Kind) & 15 : -1;
  }
};
HIDDEN_ARRAY(MCInstrDesc, descriptors, "_ZN4llvm11AMDGPUDescsE")
HIDDEN_ARRAY(char, opcodeNames, "_ZN4llvm19AMDGPUInstrNameDataE")
HIDDEN_ARRAY(uint32_t, opcodeNameOffsets, "_ZN4llvm22AMDGPUInstrNameIndicesE")

struct TargetInstrInfo {
  using Names = ArrayRef<std::pair<unsigned, const char *>>;
  unsigned getNumOpcodes() const { return opcodeNameOffsets().size(); }
  const MCInstrDesc &get(unsigned Opcode) const { return descriptors()[getNumOpcodes() - 1 - Opcode]; }
  StringRef getName(unsigned Opcode) const { return &opcodeNames()[opcodeNameOffsets()[Opcode]]; }
  Names getSerializableDirectMachineOperandTargetFlags() const
      asm("_ZNK4llvm11SIInstrInfo46getSerializableDirectMachineOperandTargetFlagsEv");
  /// SIInstrInfo does not override this one.
  Names getSerializableBitmaskMachineOperandTargetFlags() const { return {}; }
  Names getSerializableMachineMemOperandTargetFlags() const
      asm("_ZNK4llvm11SIInstrInfo43getSerializableMachineMemOperandTargetFlagsEv");
  Names getSerializableTargetIndices() const asm("_ZNK4llvm11SIInstrInfo28getSerializableTargetIndicesEv");
};

struct MCOperand {
  uint8_t Kind;
  int64_t Value;
  static MCOperand createReg(unsigned Register) { return {1, Register}; }
  static MCOperand createImm(int64_t Value) { return {2, Value}; }
};
struct MCInst {
  unsigned Opcode = 0, Flags = 0;
  void *Loc = nullptr;
  MCOperand *Operands = Room;
  unsigned Size = 0, Capacity = 64;
  MCOperand Room[64];
  void setOpcode(unsigned Number) { Opcode = Number; }
  void addOperand(MCOperand Operand) { Room[Size++] = Operand; }
  MCOperand getOperand(unsigned Index) const { return Room[Index]; }
};

// Registers

struct MCRegisterDesc {
  uint32_t Name, SubRegs, SuperRegs, SubRegIndices, RegUnits, Others;
};
/// Its offsets count from its own address.
struct MCRegisterClass {
  uint32_t RegsOffset, RegSetOffset, Name, Bits;
  uint16_t NumRegs, RegSetSize, ID;
  uint8_t CopyCost;
  bool Allocatable;
  uint32_t IsBase, SubClassMaskOffset;
  uint8_t Before[18], TSFlags, After[13];
  unsigned getID() const { return ID; }
  bool isAllocatable() const { return Allocatable; }
  ArrayRef<uint16_t> getRegisters() const { return {at<uint16_t>(this, RegsOffset), NumRegs}; }
  bool hasSubClassEq(const MCRegisterClass *Other) const {
    return at<uint32_t>(this, SubClassMaskOffset)[Other->ID / 32] >> Other->ID % 32 & 1;
  }
};
struct RegClassInfo {
  unsigned RegSize, Others[3];
};
struct SubRegCoveredBits {
  uint32_t Offset, Size;
};
struct LaneBitmask {
  uint64_t Mask;
  uint64_t getAsInteger() const { return Mask; }
};
HIDDEN_ARRAY(MCRegisterDesc, registers, "_ZN4llvm13AMDGPURegDescE")
HIDDEN_ARRAY(char, registerNames, "_ZN4llvm16AMDGPURegStringsE")
HIDDEN_ARRAY(int16_t, diffLists, "_ZN4llvm18AMDGPURegDiffListsE")
HIDDEN_ARRAY(MCRegisterClass, classes, "_ZN4llvm28AMDGPUMCRegisterClassStorageE")
HIDDEN_ARRAY(char, classNames, "_ZN4llvm21AMDGPURegClassStringsE")
HIDDEN_ARRAY(RegClassInfo, classInfos, "_ZN4llvmL19AMDGPURegClassInfosE")
HIDDEN_ARRAY(int16_t, classesByHwMode, "_ZN4llvm28AMDGPURegClassByHwModeTablesE")
HIDDEN_ARRAY(char, indexNames, "_ZN4llvmL24AMDGPUSubRegIndexStringsE")
HIDDEN_ARRAY(uint32_t, indexNameOffsets, "_ZN4llvmL28AMDGPUSubRegIndexNameOffsetsE")
HIDDEN_ARRAY(SubRegCoveredBits, indexRanges, "_ZN4llvmL25AMDGPUSubRegIdxRangeTableE")
HIDDEN_ARRAY(LaneBitmask, laneMasks, "_ZN4llvmL30AMDGPUSubRegIndexLaneMaskTableE")

struct TargetRegisterInfo {
  unsigned getNumRegs() const { return registers().size(); }
  const char *getName(unsigned Register) const { return &registerNames()[registers()[Register].Name]; }
  std::vector<unsigned> regunits(unsigned Register) const {
    uint32_t Units = registers()[Register].RegUnits;
    return follow({Units & 0xfff}, Units & 0xfff, Units >> 12);
  }
  std::vector<unsigned> subregs(unsigned Register) const { return follow({}, Register, registers()[Register].SubRegs); }
  unsigned getSubRegIndex(unsigned, unsigned) const asm("_ZNK4llvm14MCRegisterInfo14getSubRegIndexENS_10MCRegisterES1_");
  const MCRegisterClass *getPhysRegBaseClass(unsigned) const
      asm("_ZNK4llvm21AMDGPUGenRegisterInfo19getPhysRegBaseClassENS_10MCRegisterE");

  /// The first class's members lie just past the last class.
  unsigned getNumRegClasses() const { return classes()[0].RegsOffset / sizeof(MCRegisterClass); }
  const MCRegisterClass *getRegClass(unsigned Id) const { return &classes()[Id]; }
  const char *getRegClassName(const MCRegisterClass *Class) const { return &classNames()[Class->Name]; }
  unsigned getRegSizeInBits(const MCRegisterClass &Class) const { return classInfos()[Class.ID].RegSize; }
  const MCRegisterClass *getSubClassWithSubReg(const MCRegisterClass *, unsigned) const
      asm("_ZNK4llvm21AMDGPUGenRegisterInfo21getSubClassWithSubRegEPKNS_15MCRegisterClassEj");

  unsigned getNumSubRegIndices() const { return laneMasks().size(); }
  const char *getSubRegIndexName(unsigned Index) const { return &indexNames()[indexNameOffsets()[Index - 1]]; }
  unsigned getSubRegIdxOffset(unsigned Index) const { return indexRanges()[Index].Offset; }
  unsigned getSubRegIdxSize(unsigned Index) const { return indexRanges()[Index].Size; }
  LaneBitmask getSubRegIndexLaneMask(unsigned Index) const { return laneMasks()[Index]; }
  ArrayRef<const uint32_t *> getRegMasks() const asm("_ZNK4llvm21AMDGPUGenRegisterInfo11getRegMasksEv");
  ArrayRef<const char *> getRegMaskNames() const asm("_ZNK4llvm21AMDGPUGenRegisterInfo15getRegMaskNamesEv");

private:
  static std::vector<unsigned> follow(std::vector<unsigned> Values, unsigned Value, unsigned List) {
    for (; diffLists()[List]; ++List)
      Values.push_back(Value += diffLists()[List]);
    return Values;
  }
};

struct RegisterBank {
  unsigned ID, NumRegClasses;
  const char *Name;
  const char *getName() const { return Name; }
};
HIDDEN_ARRAY(RegisterBank *, banks, "_ZN4llvm25AMDGPUGenRegisterBankInfo8RegBanksE")
struct RegisterBankInfo {
  unsigned getNumRegBanks() const { return banks().size(); }
  const RegisterBank &getRegBank(unsigned Id) const { return *banks()[Id]; }
};

// GPUs

struct FeatureBitset {
  uint64_t Words[6];
  bool operator[](unsigned Bit) const { return Words[Bit / 64] >> Bit % 64 & 1; }
  const FeatureBitset &getAsBitset() const { return *this; }
};
struct SubtargetFeatureKV {
  uint16_t KeyOffset, Other;
  uint32_t Value;
  FeatureBitset Implies;
  const char *key() const { return at<char>(this, KeyOffset); }
};
struct SubtargetSubTypeKV : SubtargetFeatureKV {
  FeatureBitset TuneImplies;
};
HIDDEN_ARRAY(SubtargetFeatureKV, features, "_ZN4llvm22AMDGPUFeatureKVStorageE")
HIDDEN_ARRAY(SubtargetSubTypeKV, processors, "_ZN4llvm22AMDGPUSubTypeKVStorageE")
/// The names follow the entries.
template <typename Entry> ArrayRef<Entry> withoutNames(ArrayRef<Entry> All) {
  return {All.Data, All[0].KeyOffset / sizeof(Entry)};
}

struct MCSubtargetInfo;
struct MCProcResourceDesc {
  const char *Name;
  unsigned NumUnits, SuperIdx;
  int BufferSize;
  const unsigned *SubUnits;
};
struct MCWriteProcResEntry {
  uint16_t ProcResourceIdx, ReleaseAtCycle, AcquireAtCycle;
};
struct MCSchedClassDesc {
  uint32_t Name;
  uint16_t NumMicroOps : 13, Flags : 3;
  uint16_t WriteProcResIdx, NumWriteProcResEntries, Others[5];
  bool isValid() const { return NumMicroOps != 0x1fff; }
  bool isVariant() const { return NumMicroOps == 0x1ffe; }
};
struct MCSchedModel {
  char Others[32];
  const MCProcResourceDesc *ProcResourceTable;
  const MCSchedClassDesc *SchedClassTable;
  unsigned NumProcResourceKinds, NumSchedClasses;
  static int computeInstrLatency(const MCSubtargetInfo &, const MCSchedClassDesc &);
};
struct MCSubtargetInfo {
  char Others[0xb8];
  const MCWriteProcResEntry *WriteProcResTable;
  const void *WriteLatencyTable, *ReadAdvanceTable;
  const MCSchedModel *CPUSchedModel;
  const MCSchedModel &getSchedModel() const { return *CPUSchedModel; }
  auto *getWriteProcResBegin(const MCSchedClassDesc *Class) const { return WriteProcResTable + Class->WriteProcResIdx; }
  auto *getWriteProcResEnd(const MCSchedClassDesc *Class) const {
    return getWriteProcResBegin(Class) + Class->NumWriteProcResEntries;
  }
  ArrayRef<SubtargetFeatureKV> getAllProcessorFeatures() const { return withoutNames(features()); }
  ArrayRef<SubtargetSubTypeKV> getAllProcessorDescriptions() const { return withoutNames(processors()); }
  bool checkFeatures(StringRef) const;
};
struct TargetSubtargetInfo : MCSubtargetInfo {
  enum HwModeType { HwMode_RegInfo = 2 };
  unsigned getHwMode(HwModeType) const
      asm("_ZNK4llvm22AMDGPUGenSubtargetInfo9getHwModeENS_15MCSubtargetInfo10HwModeTypeE");
  const TargetInstrInfo *getInstrInfo() const asm("_ZNK4llvm12GCNSubtarget12getInstrInfoEv");
  const TargetRegisterInfo *getRegisterInfo() const asm("_ZNK4llvm12GCNSubtarget15getRegisterInfoEv");
  const RegisterBankInfo *getRegBankInfo() const asm("_ZNK4llvm12GCNSubtarget14getRegBankInfoEv");
};

struct Function;
struct MachineFunction;
struct TargetMachine {
  const TargetSubtargetInfo *getSubtargetImpl(const Function &) const
      asm("_ZNK4llvm16GCNTargetMachine16getSubtargetImplERKNS_8FunctionE");
};
struct DebugLoc {
  void *Location = nullptr;
};
struct MachineOperand {
  uint64_t Kind, Parent;
  int64_t Value, Other;
  static MachineOperand CreateImm(int64_t Value) { return {1, 0, Value, 0}; }
};
struct MachineInstr {
  void addOperand(MachineFunction &, const MachineOperand &);
};
struct MachineFunction {
  MachineInstr *CreateMachineInstr(const MCInstrDesc &, DebugLoc, bool NoImplicit);
};
struct MachineModuleInfo : Opaque {
  MachineModuleInfo(const TargetMachine *);
  MachineFunction &getOrCreateMachineFunction(Function &);
};
struct TargetSchedModel : Opaque {
  /// Zeros make an empty SmallVector, which grows on the heap.
  TargetSchedModel() : Opaque{} {}
  void init(const TargetSubtargetInfo *, bool, bool);
  const MCSchedClassDesc *resolveSchedClass(const MachineInstr *) const;
};
struct AMDGPUInstPrinter {
  void printInst(const MCInst *, uint64_t Address, StringRef Annotation, const MCSubtargetInfo &, raw_ostream &);
};
AMDGPUInstPrinter *createPrinter(const Triple &, unsigned Variant, const void *AsmInfo, const void *InstrInfo,
                                 const void *RegisterInfo)
    asm("_ZL25createAMDGPUMCInstPrinterRKN4llvm6TripleEjRKNS_9MCAsmInfoERKNS_11MCInstrInfoERKNS_14MCRegisterInfoE");

extern "C" {
void LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTarget(), LLVMInitializeAMDGPUTargetMC();
int LLVMGetTargetFromTriple(const char *, void **Target, char **Error);
TargetMachine *LLVMCreateTargetMachine(void *, const char *Triple, const char *Gpu, const char *Features, int, int, int);
void *LLVMCreateTargetDataLayout(TargetMachine *), LLVMSetModuleDataLayout(void *Module, void *Layout);
LLVMContext *LLVMContextCreate();
void *LLVMModuleCreateWithNameInContext(const char *, LLVMContext *), *LLVMVoidTypeInContext(LLVMContext *);
void *LLVMFunctionType(void *Result, void *Parameters, unsigned Count, int IsVariadic);
Function *LLVMAddFunction(void *Module, const char *Name, void *Type);
}

struct Gpu {
  LLVMContext &Context = *LLVMContextCreate();
  AMDGPUInstPrinter *Printer;
  MachineFunction *MF;
  const TargetSubtargetInfo *ST;
  const TargetInstrInfo *TII;
  const TargetRegisterInfo *TRI;

  Gpu(const char *TripleName, const std::string &Name, const std::string &Features) {
    void *Target;
    if (LLVMGetTargetFromTriple(TripleName, &Target, nullptr))
      abort();
    TargetMachine *TM = LLVMCreateTargetMachine(Target, TripleName, Name.c_str(), Features.c_str(), 2, 0, 0);
    void *Signature = LLVMFunctionType(LLVMVoidTypeInContext(&Context), nullptr, 0, 0);
    void *Module = LLVMModuleCreateWithNameInContext("tables", &Context);
    LLVMSetModuleDataLayout(Module, LLVMCreateTargetDataLayout(TM));
    Function &F = *LLVMAddFunction(Module, "f", Signature);
    MF = &(new MachineModuleInfo(TM))->getOrCreateMachineFunction(F);
    ST = TM->getSubtargetImpl(F);
    TII = ST->getInstrInfo();
    TRI = ST->getRegisterInfo();
    // The printer reads MCAsmInfo only for expressions. MCInstrInfo lies behind TargetInstrInfo's virtual table.
    Printer = createPrinter(Triple(TripleName), 0, new Opaque{}, at<void>(TII, sizeof(void *)), TRI);
  }

  int classOf(const MCOperandInfo &Operand) const {
    constexpr unsigned HW_MODES = 5;
    if (!Operand.isLookupRegClassByHwMode())
      return Operand.RegClass;
    unsigned Mode = ST->getHwMode(TargetSubtargetInfo::HwMode_RegInfo);
    return classesByHwMode()[Mode * classesByHwMode().size() / HW_MODES + Operand.RegClass];
  }
};
} // namespace llvm
