import type { MachineInstr } from './machine-function.ts';

/** Empty unless the instruction opens a bundle. */
export function membersOf(head: MachineInstr): MachineInstr[] {
  const members: MachineInstr[] = [];
  for (let member = head.next; member?.bundle === head; member = member.next) members.push(member);
  return members;
}

/** The instruction, with the members of the bundle that it opens. */
export function withMembers(head: MachineInstr): MachineInstr[] {
  return [head, ...membersOf(head)];
}

/** It opens a bundle, or is a member of one. */
export function isBundled({ bundle, operation }: MachineInstr): boolean {
  return bundle !== undefined || operation.opensBundle;
}
