__attribute__((device)) static int triple(int x) { return 3 * x; }

extern "C" __attribute__((global)) void kernel(char *out, int x) { *out = triple(x); }
