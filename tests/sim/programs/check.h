// Each program does the case that its argument names, and then prints "right", or says what was
// wrong and exits with 1.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <hip/hip_runtime.h>
#include <initializer_list>

#define EXPECT(got, wanted)                                                                        \
    do {                                                                                           \
        if (double seen = (got); seen != (wanted)) {                                               \
            printf("line %d: %s is %g\n", __LINE__, #got, seen);                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)
#define OK(call) EXPECT(call, hipSuccess)

template <class T> T *allocate(size_t count) {
    T *memory;
    OK(hipMalloc(&memory, count * sizeof(T)));
    OK(hipMemset(memory, 0, count * sizeof(T)));
    return memory;
}

template <class T> T fetch(const T *from) {
    T value;
    OK(hipGetLastError());
    OK(hipMemcpy(&value, from, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

struct Case {
    const char *name;
    void (*run)();
};
#define CASE(name) {#name, name}

inline int run_cases(char **names, std::initializer_list<Case> cases) {
    for (; *names; names++) {
        const Case *found = cases.begin();
        while (found != cases.end() && strcmp(found->name, *names) != 0)
            found++;
        EXPECT(found != cases.end(), true);
        found->run();
        OK(hipDeviceSynchronize());
    }
    puts("right");
    return 0;
}
