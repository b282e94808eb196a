; Sums each row of 16 lanes with DPP. It assembles, and it has two faults that change its result.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

	.set v_offset, 0
	.set v_sum, 1

	.macro add_from_left control
	v_add_f32 v[v_sum], v[v_sum], v[v_sum] \control bound_ctrl:1
	.endm

	.text
	.globl row_sum
	.p2align 8
	.type row_sum,@function
row_sum:
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	v_lshlrev_b32 v[v_offset], 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v[v_sum], v[v_offset], s[4:5]
	.irp lanes, 1, 2, 4, 8
	add_from_left row_shr:\lanes
	.endr
	global_store_dword v[v_offset], v[v_sum], s[6:7]
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel row_sum
		.amdhsa_kernarg_size 16
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel
