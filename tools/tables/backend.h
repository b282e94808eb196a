// The AMDGPU backend installs no headers, but its static libraries hold these symbols. A changed signature fails at
// link time; a changed struct layout fails the pins in anchors.mjs.
#pragma once
#include <cstdint>
#include <gpu.h>
#include <optional>
#include <utility>

namespace llvm {
#if LLVM_VERSION_MAJOR >= 23
using OpcodeNumber = uint32_t;
using Subtarget = const MCSubtargetInfo &;
inline Subtarget subtargetOf(const Gpu &G) { return *G.ST; }
template <typename Entry> std::string keyOf(const Entry &E) { return StringRef(E.key()).str(); }
#else
using OpcodeNumber = uint16_t;
using Subtarget = const MCSubtargetInfo *;
inline Subtarget subtargetOf(const Gpu &G) { return G.ST; }
template <typename Entry> std::string keyOf(const Entry &E) { return E.Key; }
#endif

struct SIInstrInfo {
  int pseudoToMCOpcode(int Opcode) const;
};
struct GCNSubtarget {
  unsigned getOccupancyWithNumSGPRs(unsigned SGPRs) const;
};

namespace AMDGPU {
enum class OpName : uint8_t {};
enum class FPType {};

struct MIMGInfo {
  OpcodeNumber Opcode, BaseOpcode;
  uint8_t Encoding, DataDwords, AddressDwords, AddressOperands;
};
struct True16D16Info {
  unsigned T16Op, HiOp, LoOp;
};
struct MIMGBaseOpcodeInfo {
  unsigned BaseOpcode;
  uint8_t Facts[16]; // Named by IMAGE_FACTS in anchors.mjs.
};

OpName getOperandIdxName(OpcodeNumber Opcode, int16_t Index);
int getVOPe32(OpcodeNumber Opcode);
int getVOPe64(OpcodeNumber Opcode);
int getCommuteRev(OpcodeNumber Opcode);
int getCommuteOrig(OpcodeNumber Opcode);
int getSOPKOp(OpcodeNumber Opcode);
int getMFMASrcCVDstAGPROp(OpcodeNumber Opcode);
int getMUBUFBaseOpcode(unsigned Opcode);
int getMUBUFElements(unsigned Opcode);
int getMTBUFBaseOpcode(unsigned Opcode);
int getMTBUFElements(unsigned Opcode);
std::pair<unsigned, unsigned> getVOPDComponents(unsigned Opcode);
FPType getFPDstSelType(unsigned Opcode);
const MIMGInfo *getMIMGInfo(unsigned Opcode);
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned Opcode);
int getMaskedMIMGOp(unsigned Opcode, unsigned Channels);
const True16D16Info *getT16D16Helper(unsigned Opcode);
bool getMAIIsDGEMM(unsigned Opcode);
bool isDPMACCInstruction(unsigned Opcode);
bool getMAIIsGFX940XDL(unsigned Opcode);
bool getWMMAIsXDL(unsigned Opcode);
bool getMUBUFIsBufferInv(unsigned Opcode);
bool isVOPD(unsigned Opcode);
bool isTrue16Inst(unsigned Opcode);
unsigned getLdsDwGranularity(const MCSubtargetInfo &);

namespace IsaInfo {
unsigned getTotalNumVGPRs(Subtarget);
unsigned getAddressableNumVGPRs(Subtarget, unsigned DynamicBlockSize);
unsigned getAddressableNumArchVGPRs(Subtarget);
unsigned getVGPRAllocGranule(Subtarget, unsigned DynamicBlockSize, std::optional<bool> Wave32);
unsigned getTotalNumSGPRs(Subtarget);
unsigned getAddressableNumSGPRs(Subtarget);
unsigned getSGPRAllocGranule(Subtarget);
unsigned getMaxWavesPerEU(Subtarget);
unsigned getEUsPerCU(Subtarget);
unsigned getLocalMemorySize(Subtarget);
unsigned getMaxWorkGroupsPerCU(Subtarget, unsigned FlatWorkGroupSize);
} // namespace IsaInfo
} // namespace AMDGPU

inline Gpu makeGpu(const std::string &Name, const std::string &Features = "") {
  return Gpu(Name == "generic-hsa" ? "amdgcn-amd-amdhsa" : "amdgcn--", Name, Features);
}
} // namespace llvm
