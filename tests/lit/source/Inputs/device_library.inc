// As much of a device library as printf needs when one lane calls it at a time.
#define LIBRARY extern "C" __device__ __attribute__((used))
using Word = unsigned long;

static __device__ void *hidden_argument(unsigned offset) {
    return ((void *const *)__builtin_amdgcn_implicitarg_ptr())[offset / 8];
}

LIBRARY __attribute__((address_space(1))) char *__printf_alloc(unsigned size) {
    auto buffer = (unsigned *)hidden_argument(72);
    return (__attribute__((address_space(1))) char *)(buffer + 2) +
           __atomic_fetch_add(buffer, size, __ATOMIC_RELAXED);
}

struct HostBuffer {
    struct {
        Word next, lanes;
        unsigned service, control;
    } *headers;
    Word (*payloads)[64][8];
    Word doorbell, free_stack, ready_stack, index_mask;
};

static __device__ __attribute__((noinline)) Word send(Word message, Word word, bool is_last) {
    auto buffer = (HostBuffer *)hidden_argument(80);
    Word packet = buffer->free_stack & buffer->index_mask, *slot = buffer->payloads[packet][0];
    slot[0] = message | 1 << 5 | is_last << 1;
    slot[1] = word;
    buffer->headers[packet] = {0, 1, 2, 1};
    __atomic_store_n(&buffer->ready_stack, packet, __ATOMIC_RELEASE);
    while (__atomic_load_n(&buffer->headers[packet].control, __ATOMIC_ACQUIRE))
        __builtin_amdgcn_s_sleep(1);
    return slot[0];
}

LIBRARY Word __ockl_printf_begin(Word version) {
    return send(1, version, false);
}

LIBRARY Word __ockl_printf_append_args(Word message, unsigned, Word first, Word, Word, Word, Word,
                                       Word, Word, unsigned is_last) {
    return send(message, first, is_last);
}

LIBRARY Word __ockl_printf_append_string_n(Word message, const char *text, Word size,
                                           unsigned is_last) {
    for (Word at = 0; at < size; at += 8) {
        Word word = 0;
        for (Word i = 0; i < 8 && at + i < size; i++)
            word |= Word(text[at + i]) << 8 * i;
        message = send(message, word, is_last && at + 8 >= size);
    }
    return message;
}
