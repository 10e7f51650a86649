static int triple(int x) { return 3 * x; }

kernel void k(global char *out, int x) { *out = triple(x); }
