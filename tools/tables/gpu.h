// One GPU as llc sets it up, through LLVM's headers. tools/llvm-23/gpu.h stands in for this file where there are none.
#pragma once
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm {
struct Gpu {
  LLVMContext Context;
  Module M{"tables", Context};
  std::unique_ptr<TargetMachine> TM;
  std::unique_ptr<MachineModuleInfo> MMI;
  std::unique_ptr<MCInstPrinter> Printer;
  /// An empty function to hang instructions on.
  MachineFunction *MF;
  const TargetSubtargetInfo *ST;
  const TargetInstrInfo *TII;
  const TargetRegisterInfo *TRI;

  Gpu(const char *TripleName, const std::string &Name, const std::string &Features) {
    Triple TT(TripleName);
    std::string Error;
    const Target &T = *TargetRegistry::lookupTarget(TT, Error);
    TM.reset(T.createTargetMachine(TT, Name, Features, {}, std::nullopt));
    M.setDataLayout(TM->createDataLayout());
    MMI = std::make_unique<MachineModuleInfo>(TM.get());
    auto *Signature = FunctionType::get(Type::getVoidTy(Context), false);
    MF = &MMI->getOrCreateMachineFunction(*Function::Create(Signature, Function::ExternalLinkage, "f", M));
    ST = &MF->getSubtarget();
    TII = ST->getInstrInfo();
    TRI = ST->getRegisterInfo();
    Printer.reset(T.createMCInstPrinter(TT, 0, referent(TM->getMCAsmInfo()), *TII, *TRI));
  }

  int classOf(const MCOperandInfo &Operand) const { return TII->getOpRegClassID(Operand); }

private:
  // LLVM is changing its accessors from pointers to references, one at a time.
  template <typename Type> static const Type &referent(const Type *Pointer) { return *Pointer; }
  template <typename Type> static const Type &referent(const Type &Reference) { return Reference; }
};
} // namespace llvm
