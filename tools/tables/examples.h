// Prints real opcodes with made-up operands, for assembler.mjs and asm-strings.mjs.
#pragma once
#include "backend.h"
#include "json.h"
#include <algorithm>
#include <cstring>
#include <iostream>
#include <sstream>
#include <vector>

namespace llvm {
/// Vector registers where there is a choice, since they have no limit on the constant bus, and a different one for
/// each operand, since the halves of a dual instruction must not share a bank. The operand at `Changed` differs.
inline void printExample(const Gpu &G, unsigned Opcode, const std::vector<int64_t> &Immediates, int Changed) {
  const MCInstrDesc &D = G.TII->get(Opcode);
  unsigned Registers = 0;
  MCInst Inst;
  Inst.setOpcode(Opcode);
  for (int Index = 0; Index < int(D.getNumOperands()); ++Index) {
    int Class = G.classOf(D.operands()[Index]);
    int TiedTo = D.getOperandConstraint(Index, MCOI::TIED_TO);
    if (TiedTo >= 0) {
      Inst.addOperand(Inst.getOperand(TiedTo));
    } else if (Class < 0) {
      Inst.addOperand(MCOperand::createImm(Index == Changed ? !Immediates[Index] : Immediates[Index]));
    } else {
      auto Members = G.TRI->getRegClass(Class)->getRegisters();
      auto IsVector = [&](unsigned Register) { return !strncmp(G.TRI->getName(Register), "VGPR", 4); };
      size_t Vector = std::find_if(Members.begin(), Members.end(), IsVector) - Members.begin();
      size_t Member = Vector == Members.size() ? 0 : Vector + Registers++;
      Inst.addOperand(MCOperand::createReg(Members[(Member + (Index == Changed)) % Members.size()]));
    }
  }
  G.Printer->printInst(&Inst, 0, "", *G.ST, outs());
  printLine("");
}

/// Each line of the input is an opcode and a value for each operand, which counts where that is an immediate. With
/// `Varies`, each example is followed by one for each operand, in which only that operand differs.
inline void printExamples(const Gpu &G, bool Varies) {
  std::ios::sync_with_stdio(false);
  for (std::string Line; getline(std::cin, Line);) {
    std::istringstream Numbers(Line);
    unsigned Opcode;
    Numbers >> Opcode;
    std::vector<int64_t> Immediates;
    for (int64_t Value; Numbers >> Value;)
      Immediates.push_back(Value);
    for (int Changed = -1; Changed < (Varies ? int(Immediates.size()) : 0); ++Changed)
      printExample(G, Opcode, Immediates, Changed);
  }
}
} // namespace llvm
