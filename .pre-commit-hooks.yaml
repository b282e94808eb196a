- id: amdgpu-mir-check
  name: amdgpu-mir check
  description: Reports hazards, missing waits and verifier errors in AMDGPU MIR and assembly.
  entry: amdgpu-mir check
  language: node
  files: \.(mir|amdgcn)$
- id: amdgpu-mir-fix
  name: amdgpu-mir fix
  description: Inserts the missing waits and NOPs in AMDGPU MIR and assembly.
  entry: amdgpu-mir fix
  language: node
  files: \.(mir|amdgcn)$
