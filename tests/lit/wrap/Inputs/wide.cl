// Twice the lanes that gfxc allows a vector.
typedef char Wide __attribute__((vector_size(2048), aligned(16)));

kernel void k(global Wide *to, global Wide *from) { *to = *from; }
