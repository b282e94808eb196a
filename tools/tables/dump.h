// What dump.cpp and assemble.cpp share.
#pragma once
#include "backend.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using json::Array;
using json::Object;

/// One GPU as llc sets it up, with an empty function to hang instructions on.
struct Gpu {
  LLVMContext Context;
  Module M{"tables", Context};
  std::unique_ptr<TargetMachine> TM;
  Function *F;
  const TargetSubtargetInfo *ST;

  Gpu(StringRef Name, StringRef Features) {
    Triple TT(Name == "generic-hsa" ? "amdgcn-amd-amdhsa" : "amdgcn--");
    std::string Error;
    TM.reset(TargetRegistry::lookupTarget(TT, Error)->createTargetMachine(TT, Name, Features, {}, std::nullopt));
    F = Function::Create(FunctionType::get(Type::getVoidTy(Context), false), Function::ExternalLinkage, "f", M);
    ST = TM->getSubtargetImpl(*F);
  }

  /// The opcode that llc emits for this one, or -1.
  int encoding(unsigned Opcode) const {
    return reinterpret_cast<const SIInstrInfo *>(ST->getInstrInfo())->pseudoToMCOpcode(Opcode);
  }
};

inline void print(StringRef Kind, Object Record) {
  Record["kind"] = Kind;
  outs() << json::Value(std::move(Record)) << "\n";
}

void printAssemblerVerdicts(ArrayRef<SubtargetSubTypeKV> Processors);
