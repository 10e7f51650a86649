; C = A * B for square matrices of floats in row order, whose size n is a multiple of 16.
; Launch it on an n by n grid, in workgroups of 16 by 16. Each workgroup makes one tile of C. It
; walks along A and down B a tile at a time, and keeps the two tiles at hand in LDS.
target triple = "amdgcn-amd-amdhsa"

@tile_a = internal addrspace(3) global [16 x [16 x float]] poison, align 16
@tile_b = internal addrspace(3) global [16 x [16 x float]] poison, align 16

define amdgpu_kernel void @matmul(ptr addrspace(1) noalias readonly %a,
                                  ptr addrspace(1) noalias readonly %b,
                                  ptr addrspace(1) noalias writeonly %c, i32 %n) #0 {
entry:
  %x = call range(i32 0, 16) i32 @llvm.amdgcn.workitem.id.x()
  %y = call range(i32 0, 16) i32 @llvm.amdgcn.workitem.id.y()
  %group_x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group_y = call i32 @llvm.amdgcn.workgroup.id.y()
  %left = shl i32 %group_x, 4
  %top = shl i32 %group_y, 4
  %column = add i32 %left, %x
  %row = add i32 %top, %y
  %row_start = mul i32 %row, %n
  %own_a = getelementptr inbounds [16 x float], ptr addrspace(3) @tile_a, i32 %y, i32 %x
  %own_b = getelementptr inbounds [16 x float], ptr addrspace(3) @tile_b, i32 %y, i32 %x
  br label %load_tiles

; Each work-item brings one element of each tile.
load_tiles:
  %start = phi i32 [ 0, %entry ], [ %next_start, %tile_done ]
  %sum_so_far = phi float [ 0.0, %entry ], [ %next_sum, %tile_done ]
  %a_column = add i32 %start, %x
  %a_index = add i32 %row_start, %a_column
  %a_address = getelementptr inbounds float, ptr addrspace(1) %a, i32 %a_index
  %a_element = load float, ptr addrspace(1) %a_address
  %b_row = add i32 %start, %y
  %b_row_start = mul i32 %b_row, %n
  %b_index = add i32 %b_row_start, %column
  %b_address = getelementptr inbounds float, ptr addrspace(1) %b, i32 %b_index
  %b_element = load float, ptr addrspace(1) %b_address
  store float %a_element, ptr addrspace(3) %own_a
  store float %b_element, ptr addrspace(3) %own_b
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %multiply

; A row of one tile times a column of the other.
multiply:
  %k = phi i32 [ 0, %load_tiles ], [ %next_k, %multiply ]
  %sum = phi float [ %sum_so_far, %load_tiles ], [ %next_sum, %multiply ]
  %from_a = getelementptr inbounds [16 x float], ptr addrspace(3) @tile_a, i32 %y, i32 %k
  %from_b = getelementptr inbounds [16 x float], ptr addrspace(3) @tile_b, i32 %k, i32 %x
  %factor_a = load float, ptr addrspace(3) %from_a
  %factor_b = load float, ptr addrspace(3) %from_b
  %next_sum = call float @llvm.fma.f32(float %factor_a, float %factor_b, float %sum)
  %next_k = add nuw i32 %k, 1
  %more_factors = icmp ult i32 %next_k, 16
  br i1 %more_factors, label %multiply, label %tile_done

; The tiles are overwritten only when every wave has finished with them.
tile_done:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next_start = add nuw i32 %start, 16
  %more_tiles = icmp ult i32 %next_start, %n
  br i1 %more_tiles, label %load_tiles, label %store_result

store_result:
  %c_index = add i32 %row_start, %column
  %c_address = getelementptr inbounds float, ptr addrspace(1) %c, i32 %c_index
  store float %next_sum, ptr addrspace(1) %c_address
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare void @llvm.amdgcn.s.barrier()
declare float @llvm.fma.f32(float, float, float)

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" }
