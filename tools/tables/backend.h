// The AMDGPU backend installs no headers, but its static libraries hold these symbols. A changed signature fails at
// link time; a changed struct layout fails the pins in anchors.mjs.
#pragma once
#include "llvm/MC/MCSubtargetInfo.h"
#include <cstdint>
#include <optional>

namespace llvm {
using OpcodeNumber = uint16_t;

struct SIInstrInfo {
  int pseudoToMCOpcode(int Opcode) const;
};

namespace AMDGPU {
enum class OpName : uint8_t {};
enum class FPType {};

struct MIMGInfo {
  OpcodeNumber Opcode, BaseOpcode;
  uint8_t Encoding, DataDwords, AddressDwords, AddressOperands;
};
struct MIMGBaseOpcodeInfo {
  unsigned BaseOpcode;
  uint8_t Facts[16]; // Named by IMAGE_FACTS in anchors.mjs.
};

OpName getOperandIdxName(OpcodeNumber Opcode, int16_t Index);
int getVOPe32(OpcodeNumber Opcode);
int getVOPe64(OpcodeNumber Opcode);
FPType getFPDstSelType(unsigned Opcode);
const MIMGInfo *getMIMGInfo(unsigned Opcode);
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned Opcode);
bool getMAIIsDGEMM(unsigned Opcode);
bool getMAIIsGFX940XDL(unsigned Opcode);
bool getWMMAIsXDL(unsigned Opcode);
bool getMUBUFIsBufferInv(unsigned Opcode);
bool isVOPD(unsigned Opcode);
bool isTrue16Inst(unsigned Opcode);

namespace IsaInfo {
unsigned getTotalNumVGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumVGPRs(const MCSubtargetInfo *, unsigned DynamicBlockSize);
unsigned getAddressableNumArchVGPRs(const MCSubtargetInfo *);
unsigned getVGPRAllocGranule(const MCSubtargetInfo *, unsigned DynamicBlockSize, std::optional<bool> Wave32);
unsigned getTotalNumSGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumSGPRs(const MCSubtargetInfo *);
unsigned getSGPRAllocGranule(const MCSubtargetInfo *);
unsigned getMaxWavesPerEU(const MCSubtargetInfo *);
unsigned getEUsPerCU(const MCSubtargetInfo *);
unsigned getLocalMemorySize(const MCSubtargetInfo *);
unsigned getAddressableLocalMemorySize(const MCSubtargetInfo *);
} // namespace IsaInfo
} // namespace AMDGPU
} // namespace llvm
