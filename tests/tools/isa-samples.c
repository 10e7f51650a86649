// isa-samples CPU FEATURES COUNT: writes COUNT samples of each row in each of its forms, as
// assembly with the bytes that gfxc gives them in a comment.
#include "../unit/isa_samples.h"

#include <stdio.h>
#include <stdlib.h>

static void write_sample(const Sampler *sampler, Buffer *line) {
    uint32_t words[ISA_MAX_WORDS];
    unsigned count = isa_encode(sampler->target, sampler->inst, words);
    line->count = 0;
    isa_print(line, sampler->target, sampler->inst, STRING(""));
    printf("%.*s ; encoding: [", STRING_ARGS(buffer_contents(line)));
    for (unsigned i = 0; i < 4 * count; i++)
        printf("%s0x%02x", i ? "," : "", words[i / 4] >> (i % 4 * 8) & 255);
    puts("]");
}

int main(int count, char **arguments) {
    static Diag diag;
    const Processor *processor = count == 4 ? processor_named(string_from(arguments[1])) : NULL;
    if (!processor)
        return 2;
    Target target = target_default(processor);
    if (target_apply_features(&target, string_from(arguments[2])))
        return 2;
    if (setjmp(diag.escape))
        return 1;
    Arena arena = {.diag = &diag};
    Buffer line = {.arena = &arena};
    Sampler sampler = {&target};
    for (unsigned opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++) {
        for (IsaForm form = FORM_PLAIN; form <= FORM_DUAL_Y; form++) {
            if (!isa_has_form(&target, opcode, form) || !first_sample(&sampler, opcode, form))
                continue;
            for (long left = strtol(arguments[3], NULL, 10); left > 0; left--) {
                write_sample(&sampler, &line);
                next_sample(&sampler);
            }
        }
    }
    arena_free(&arena);
    return 0;
}
