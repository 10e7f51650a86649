// The emulator's API, on a code object that is built here, whole and damaged.
#include "base/arena.h"
#include "gfxc/emulator.h"

#include <elf.h>
#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MACHINE_GFX942 = 0x4c, MACHINE_GFX1100 = 0x41, LANES = 64 };

// For gfx942: adds its second argument to each float of its first.
static const uint32_t add_code[] = {
    0xc00a0000, 0x00000000, // s_load_dwordx4 s[0:3], s[0:1], 0x0
    0x24000082,             // v_lshlrev_b32_e32 v0, 2, v0
    0xbf8cc07f,             // s_waitcnt lgkmcnt(0)
    0xdc508000, 0x01000000, // global_load_dword v1, v0, s[0:1]
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0x02020202,             // v_add_f32_e32 v1, s2, v1
    0xdc708000, 0x00000100, // global_store_dword v0, v1, s[0:1]
    0xbf810000,             // s_endpgm
};

typedef struct CodeObject {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Shdr sections[3];
    Elf64_Sym symbols[2];
    char names[8];
    _Alignas(64) uint32_t descriptor[16];
    _Alignas(256) uint32_t code[64];
} CodeObject;

static CodeObject add_object(void) {
    enum {
        LDS = 0,
        SCRATCH = 1,
        KERNARG = 2,
        ENTRY = 4,
        RESOURCES3 = 11,
        RESOURCES1,
        RESOURCES2,
        INPUTS
    };
    CodeObject object = {
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 64, 4},
                   .e_type = ET_DYN,
                   .e_machine = EM_AMDGPU,
                   .e_flags = MACHINE_GFX942,
                   .e_phoff = offsetof(CodeObject, segment),
                   .e_phnum = 1,
                   .e_shoff = offsetof(CodeObject, sections),
                   .e_shnum = 3},
        .segment = {PT_LOAD, PF_R | PF_X, .p_filesz = sizeof object, .p_memsz = sizeof object},
        .sections = {{0},
                     {.sh_type = SHT_DYNSYM,
                      .sh_offset = offsetof(CodeObject, symbols),
                      .sh_size = sizeof object.symbols,
                      .sh_link = 2},
                     {.sh_type = SHT_STRTAB,
                      .sh_offset = offsetof(CodeObject, names),
                      .sh_size = sizeof object.names}},
        .symbols = {{0},
                    {.st_name = 1, .st_shndx = 1, .st_value = offsetof(CodeObject, descriptor)}},
        .names = "\0add.kd",
        .descriptor = {[LDS] = 256,
                       [SCRATCH] = 64,
                       [KERNARG] = 12,
                       [ENTRY] = offsetof(CodeObject, code) - offsetof(CodeObject, descriptor),
                       [RESOURCES3] = 49,         // 200 VGPRs
                       [RESOURCES1] = 0xac031f,   // 256 with the AGPRs, 104 SGPRs, the usual mode
                       [RESOURCES2] = 2 << 1 | 1, // two user SGPRs, and scratch
                       [INPUTS] = 1 << 3}};       // the arguments' address
    memcpy(object.code, add_code, sizeof add_code);
    return object;
}

typedef struct Fixture {
    GfxcEmulator *emulator;
    float values[LANES], addend;
    GfxcArgument arguments[2];
    GfxcLaunch launch;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    fixture->emulator = gfxc_emulator_create();
    fixture->addend = 1;
    fixture->arguments[0] =
        (GfxcArgument){GFXC_ARGUMENT_BUFFER, fixture->values, sizeof fixture->values};
    fixture->arguments[1] = (GfxcArgument){GFXC_ARGUMENT_VALUE, &fixture->addend, sizeof(float)};
    fixture->launch = (GfxcLaunch){.struct_size = sizeof(GfxcLaunch),
                                   .dimensions = 1,
                                   .grid = {LANES},
                                   .block = {LANES},
                                   .arguments = fixture->arguments,
                                   .argument_count = 2,
                                   .instruction_limit = 100};
    CodeObject object = add_object();
    return gfxc_emulator_load(fixture->emulator, &object, sizeof object);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    gfxc_emulator_destroy(fixture->emulator);
    test_free(fixture);
    return 0;
}

static GfxcRunStatus run(Fixture *fixture) {
    return gfxc_emulator_run(fixture->emulator, &fixture->launch, NULL);
}

static void assert_message(const Fixture *fixture, const char *part) {
    assert_non_null(strstr(gfxc_emulator_message(fixture->emulator), part));
}

static void runs_again_after_a_fault(void **state) {
    Fixture *fixture = *state;
    assert_string_equal(gfxc_emulator_kernel_name(fixture->emulator, 0), "add");
    assert_null(gfxc_emulator_kernel_name(fixture->emulator, 1));
    fixture->arguments[0].kind = GFXC_ARGUMENT_CONST_BUFFER;
    assert_int_equal(run(fixture), GFXC_RUN_FAULT);
    assert_message(fixture, "read-only");
    fixture->arguments[0].kind = GFXC_ARGUMENT_BUFFER;
    assert_int_equal(run(fixture), GFXC_RUN_OK);
    assert_int_equal(run(fixture), GFXC_RUN_OK);
    assert_string_equal(gfxc_emulator_message(fixture->emulator), "");
    assert_true(fixture->values[0] == 2 && fixture->values[LANES - 1] == 2);
}

static void points_into_a_buffer(void **state) {
    Fixture *fixture = *state;
    float values[LANES + 1] = {0};
    GfxcArgument buffer = {GFXC_ARGUMENT_BUFFER, values, sizeof values};
    fixture->arguments[0] = (GfxcArgument){GFXC_ARGUMENT_POINTER, &buffer, sizeof *values};
    assert_int_equal(run(fixture), GFXC_RUN_OK);
    assert_true(values[0] == 0 && values[1] == 1 && values[LANES] == 1);
    fixture->arguments[0].size = sizeof values + 1;
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "not within a buffer");
}

static void warns_of_an_undefined_value_unless_strict(void **state) {
    enum { ADDITION = 7, FROM_S2 = 2, FROM_S9 = 9 };
    Fixture *fixture = *state;
    assert_int_equal(run(fixture), GFXC_RUN_OK);
    assert_string_equal(gfxc_emulator_warning(fixture->emulator), "");
    CodeObject object = add_object();
    object.code[ADDITION] += FROM_S9 - FROM_S2;
    assert_int_equal(gfxc_emulator_load(fixture->emulator, &object, sizeof object), GFXC_RUN_OK);
    assert_int_equal(run(fixture), GFXC_RUN_OK);
    assert_non_null(strstr(gfxc_emulator_warning(fixture->emulator), "comes from s9"));
    memset(fixture->values, 0, sizeof fixture->values);
    fixture->launch.strict = 1;
    assert_int_equal(run(fixture), GFXC_RUN_FAULT);
    assert_message(fixture, "comes from s9");
}

static void refuses_a_wrong_image(void **state) {
    Fixture *fixture = *state;
    GfxcImage image = {sizeof image, fixture->values, sizeof fixture->values, LANES / 4, 1, 3};
    fixture->arguments[0] = (GfxcArgument){GFXC_ARGUMENT_IMAGE};
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "no data");
    fixture->arguments[0].data = &image;
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "1, 2 or 4 channels");
    image.channels = 4;
    image.height = 2;
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "needs 512 bytes");
}

static void leaves_memory_past_a_buffer_alone(void **state) {
    Fixture *fixture = *state;
    fixture->arguments[0].size -= sizeof(float);
    assert_int_equal(run(fixture), GFXC_RUN_FAULT);
    assert_message(fixture, "lane 63: writes 4 bytes at offset 252");
    assert_true(fixture->values[LANES - 2] == 1 && fixture->values[LANES - 1] == 0);
}

static void takes_the_structs_of_an_earlier_version(void **state) {
    Fixture *fixture = *state;
    GfxcRunStats stats = {.struct_size = offsetof(GfxcRunStats, waves), .waves = 99};
    fixture->launch.struct_size = offsetof(GfxcLaunch, instruction_limit);
    fixture->launch.instruction_limit = 1;
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, &stats), GFXC_RUN_OK);
    assert_int_equal(stats.instructions, 6);
    assert_int_equal(stats.waves, 99);
    fixture->launch.struct_size = 0;
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "struct_size");
}

static void counts_clocks_on_request(void **state) {
    Fixture *fixture = *state;
    GfxcRunStats stats = {.struct_size = sizeof stats, .clocks = -1};
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, &stats), GFXC_RUN_OK);
    assert_true(stats.clocks == 0);
    fixture->launch.count_clocks = 1;
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, &stats), GFXC_RUN_OK);
    assert_true(stats.clocks > 0);
    stats = (GfxcRunStats){.struct_size = offsetof(GfxcRunStats, clocks), .clocks = -1};
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, &stats), GFXC_RUN_OK);
    assert_true(stats.clocks == -1);
}

static void ignores_and_keeps_the_hosts_rounding(void **state) {
    Fixture *fixture = *state;
    fixture->values[0] = 0x1p-30f;
    fesetround(FE_UPWARD);
    GfxcRunStatus status = run(fixture);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(status, GFXC_RUN_OK);
    assert_int_equal(rounding, FE_UPWARD);
    assert_true(fixture->values[0] == 1);
}

static void refuses_a_file_that_is_cut_short(void **state) {
    Fixture *fixture = *state;
    CodeObject object = add_object();
    for (size_t size = 0; size < sizeof object; size++)
        assert_int_equal(gfxc_emulator_load(fixture->emulator, &object, size), GFXC_RUN_ERROR);
    assert_int_equal(run(fixture), GFXC_RUN_ERROR);
    assert_message(fixture, "no code object is loaded");
}

// Counts how a code object ends. Under the sanitizers, any stray access stops the test.
static void try_object(Fixture *fixture, const CodeObject *object, unsigned *outcomes) {
    GfxcRunStatus status = gfxc_emulator_load(fixture->emulator, object, sizeof *object);
    status = status ? status : run(fixture);
    assert_int_equal(status != GFXC_RUN_OK, *gfxc_emulator_message(fixture->emulator) != '\0');
    outcomes[status]++;
}

static void survives_any_damaged_byte(void **state) {
    unsigned outcomes[4] = {0};
    for (size_t i = 0; i < offsetof(CodeObject, code) + sizeof add_code; i++) {
        CodeObject object = add_object();
        ((uint8_t *)&object)[i] ^= 0xc1;
        try_object(*state, &object, outcomes);
    }
    assert_true(outcomes[GFXC_RUN_OK] && outcomes[GFXC_RUN_ERROR] && outcomes[GFXC_RUN_FAULT]);
}

static void survives_random_instructions(void **state) {
    enum { TRIALS = 20000, END_GFX942 = 0xbf81, END_GFX1100 = 0xbfb0 };
    unsigned outcomes[4] = {0};
    uint64_t random = 1;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        CodeObject object = add_object();
        object.header.e_flags = trial & 1 ? MACHINE_GFX1100 : MACHINE_GFX942;
        for (unsigned i = 0; i < 4; i++) {
            random = random * UINT64_C(6364136223846793005) + 1;
            object.code[i] = i > 1 ? (uint32_t)(trial & 1 ? END_GFX1100 : END_GFX942) << 16
                                   : (uint32_t)(random >> 32);
        }
        if (trial & 2) { // a long encoding, with even registers and few modifiers
            object.code[0] = (object.code[0] | 0xc0000000) & ~0xff01u;
            object.code[1] &= 0x07fbfdfe;
        }
        try_object(*state, &object, outcomes);
    }
    assert_true(outcomes[GFXC_RUN_OK] > TRIALS / 100 && outcomes[GFXC_RUN_FAULT] > TRIALS / 100);
}

static int cancel(void *context, const GfxcProgress *progress) {
    *(GfxcProgress *)context = *progress;
    return 1;
}

static void stops_when_progress_says_so(void **state) {
    enum { GROUPS = 1000000 };
    Fixture *fixture = *state;
    GfxcProgress seen = {0};
    GfxcLaunch *launch = &fixture->launch;
    launch->grid[0] = GROUPS * LANES;
    launch->instruction_limit = 0;
    launch->progress = cancel;
    launch->progress_context = &seen;
    assert_int_equal(gfxc_emulator_run(fixture->emulator, launch, NULL), GFXC_RUN_ERROR);
    assert_string_equal(gfxc_emulator_message(fixture->emulator), "the launch was cancelled");
    assert_int_equal(seen.workgroups, GROUPS);
    assert_in_range(seen.finished_workgroups, 1, GROUPS / 100);
    assert_in_range(fixture->values[0], seen.finished_workgroups, seen.finished_workgroups + 1);
}

// All that a runtime would prepare, in one allocation at HOST_ADDRESS.
typedef struct Prepared {
    CodeObject image;
    struct {
        uint16_t header, dimensions, block[4];
        uint32_t grid[3], scratch_size, lds_size;
        uint64_t descriptor, kernarg, unused[2];
    } packet;
    uint64_t values_address;
    float addend, unused, values[LANES];
    uint64_t size; // of what kernels may use
} Prepared;
#define HOST_ADDRESS UINT64_C(0x7f1200000000)

static int find_prepared(void *context, uint64_t address, GfxcMemory *memory) {
    Prepared *prepared = context;
    *memory = (GfxcMemory){HOST_ADDRESS, prepared->size, prepared, true};
    return address - HOST_ADDRESS < sizeof *prepared;
}

static void runs_a_hosts_packet(void **state) {
    GfxcEmulator *emulator = ((Fixture *)*state)->emulator;
    Prepared prepared = {.image = add_object(),
                         .packet = {.dimensions = 1,
                                    .block = {LANES, 1, 1},
                                    .grid = {LANES, 1, 1},
                                    .descriptor = HOST_ADDRESS + offsetof(CodeObject, descriptor),
                                    .kernarg = HOST_ADDRESS + offsetof(Prepared, values_address)},
                         .values_address = HOST_ADDRESS + offsetof(Prepared, values),
                         .addend = 3,
                         .size = offsetof(Prepared, size)};
    GfxcHost host = {sizeof host, HOST_ADDRESS + offsetof(Prepared, packet), .context = &prepared,
                     .find_memory = find_prepared};
    GfxcLaunch launch = {sizeof launch, .host = &host};
    GfxcMemory image = {HOST_ADDRESS, sizeof(CodeObject), &prepared.image};
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_ERROR); // not attached

    assert_int_equal(gfxc_emulator_attach(emulator, &prepared.image, image.size, &image), 0);
    assert_string_equal(gfxc_emulator_kernel_at(emulator, prepared.packet.descriptor), "add");
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_OK);
    assert_int_equal(gfxc_emulator_attach_bare(emulator, "gfx942", &image), GFXC_RUN_OK);
    assert_null(gfxc_emulator_kernel_at(emulator, prepared.packet.descriptor));
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_OK);
    assert_true(prepared.values[LANES - 1] == 6);

    prepared.size--;
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_FAULT);
    assert_int_equal(gfxc_emulator_fault_kind(emulator), GFXC_FAULT_ADDRESS);
    prepared.packet.descriptor += sizeof prepared;
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_ERROR);
    assert_int_equal(gfxc_emulator_fault_kind(emulator), GFXC_FAULT_NONE);
    host.packet = 0;
    assert_int_equal(gfxc_emulator_run(emulator, &launch, NULL), GFXC_RUN_ERROR);
    assert_string_equal(gfxc_emulator_message(emulator), "the packet at 0x0 is in no buffer");
    image.size--;
    assert_int_equal(gfxc_emulator_attach(emulator, &prepared.image, sizeof(CodeObject), &image),
                     GFXC_RUN_ERROR);
}

static void checks_again_after_an_unchecked_launch(void **state) {
    enum { LOAD_WAIT = 6 };
    Fixture *fixture = *state;
    CodeObject object = add_object();
    object.code[LOAD_WAIT] = 0xbf800000; // s_nop 0
    assert_int_equal(gfxc_emulator_load(fixture->emulator, &object, sizeof object), GFXC_RUN_OK);
    fixture->launch.unchecked = 1;
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, NULL), GFXC_RUN_OK);
    assert_true(fixture->values[0] == 1);
    fixture->launch.unchecked = 0;
    assert_int_equal(gfxc_emulator_run(fixture->emulator, &fixture->launch, NULL), GFXC_RUN_FAULT);
    assert_int_equal(gfxc_emulator_fault_kind(fixture->emulator), GFXC_FAULT_OTHER);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(runs_again_after_a_fault),
                                       TEST(points_into_a_buffer),
                                       TEST(warns_of_an_undefined_value_unless_strict),
                                       TEST(refuses_a_wrong_image),
                                       TEST(counts_clocks_on_request),
                                       TEST(leaves_memory_past_a_buffer_alone),
                                       TEST(takes_the_structs_of_an_earlier_version),
                                       TEST(ignores_and_keeps_the_hosts_rounding),
                                       TEST(stops_when_progress_says_so),
                                       TEST(runs_a_hosts_packet),
                                       TEST(checks_again_after_an_unchecked_launch),
                                       TEST(refuses_a_file_that_is_cut_short),
                                       TEST(survives_any_damaged_byte),
                                       TEST(survives_random_instructions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
