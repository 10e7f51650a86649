; Each kind of rewrite, and for each a near miss that the fault planted in faults.py gets wrong.

define i32 @dots(i32 %x, i32 %y, i32 %sum) {
  %x0 = and i32 %x, 255
  %y0 = and i32 %y, 255
  %x1 = lshr i32 %x, 24
  %y1 = lshr i32 %y, 24
  %nine_bits = lshr i32 %x, 23
  %p0 = mul i32 %x0, %y0
  %p1 = mul i32 %x1, %y1
  %p2 = mul i32 %nine_bits, %y0
  %s0 = add i32 %sum, %p0
  %s1 = add i32 %s0, %p1
  %s2 = add i32 %s1, %p2
  ret i32 %s2
}

define i32 @bytes(i32 %x) {
  %masked = and i32 %x, u0xff0fffff
  %swapped = call i32 @llvm.bswap.i32(i32 %masked)
  ret i32 %swapped
}

define i8 @addresses(ptr addrspace(1) %base, i32 %index) {
  %may_wrap = add i32 %index, 4
  %exact = add nuw i32 %index, 8
  %wide0 = zext i32 %may_wrap to i64
  %wide1 = zext i32 %exact to i64
  %scaled = mul i64 %wide1, 12
  %p0 = getelementptr i8, ptr addrspace(1) %base, i64 %wide0
  %p1 = getelementptr i8, ptr addrspace(1) %base, i64 %scaled
  %a = load i8, ptr addrspace(1) %p0
  %b = load i8, ptr addrspace(1) %p1
  %sum = add i8 %a, %b
  ret i8 %sum
}

define void @merges(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %out) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %out4 = getelementptr i8, ptr addrspace(3) %out, i32 4
  %a = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %q
  %b = load i32, ptr addrspace(1) %p4
  store i32 %a, ptr addrspace(3) %out, align 8
  %c = load i32, ptr addrspace(1) %p8
  %sum = add i32 %b, %c
  store i32 %sum, ptr addrspace(3) %out4
  ret void
}

define i32 @narrowing(i32 %x, i32 %y, i32 %z) {
  %p = mul i32 %x, %y
  %q = mul i32 %x, %z
  %low24 = and i32 %p, u0xffffff
  %low25 = and i32 %q, u0x1ffffff
  %both = sub i32 %low24, %low25
  ret i32 %both
}

define i32 @rotation(i32 %x) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = and i32 %lane, -16
  %next = add i32 %lane, 3
  %place = and i32 %next, 15
  %source = or i32 %row, %place
  %address = shl i32 %source, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %x)
  ret i32 %moved
}

define <4 x i32> @divisions(i32 %x) {
  %a = udiv i32 %x, 7
  %b = sdiv i32 %x, -7
  %c = urem i32 %x, 641
  %d = srem i32 %x, 1000003
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  ret <4 x i32> %v3
}

define i64 @long_division(i64 %x) {
  %quotient = udiv i64 %x, 7
  ret i64 %quotient
}

define i64 @expansion(i64 %a, i64 %b) {
  %sum = call i64 @llvm.uadd.sat.i64(i64 %a, i64 %b)
  ret i64 %sum
}
