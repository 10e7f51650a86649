// The layouts of memory instructions and of s_waitcnt, and the offsets that they can hold.
#include "isa/codec/layout.h"

#include "base/bits.h"

// clang-format off
// Whether it has AGPRs for data, and whether it has gfx942's scope and scratch bits.
#define GFX9_LAYOUTS(agprs, gfx942) { \
    [MEMORY_SMEM] = {0xc0000000, {18, 8}, {32, 21}, {6, 7}, {{0, 6}, {57, 7}, {6, 7}}, \
                     .glc = {16, 1}, .has_offset = {17, 1}, .has_soffset = {14, 1}}, \
    [MEMORY_DS] = {0xd8000000, {17, 8}, {0, 16}, {56, 8}, {{32, 8}, {40, 8}, {48, 8}}, \
                   .gds = {16, 1}, .agpr = {25, agprs}}, \
    [MEMORY_FLAT] = {0xdc000000, {18, 7}, {0, 13}, {56, 8}, {{32, 8}, {40, 8}, {48, 7}}, \
                     .glc = {16, 1}, .slc = {17, 1}, .scc = {25, gfx942}, .segment = {14, 2}, \
                     .agpr = {55, agprs}, .has_vaddr = {13, gfx942}, .lds = {13, !(gfx942)}}, \
    [MEMORY_MUBUF] = {0xe0000000, {18, 7}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}}, \
                      .glc = {14, 1}, .slc = {17, 1}, .scc = {15, gfx942}, .offen = {12, 1}, \
                      .idxen = {13, 1}, .lds = {16, 1}, .agpr = {55, agprs}}, \
    [MEMORY_MTBUF] = {0xe8000000, {15, 4}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}}, \
                      .glc = {14, 1}, .slc = {54, 1}, .scc = {53, gfx942}, .offen = {12, 1}, \
                      .idxen = {13, 1}, .agpr = {55, agprs}, .format = {19, 7}}}

static const MemoryLayout gfx9_layouts[][MEMORY_KIND_COUNT] = {
    [GEN_GFX9] = GFX9_LAYOUTS(0, 0), [GEN_GFX90A] = GFX9_LAYOUTS(1, 0),
    [GEN_GFX942] = GFX9_LAYOUTS(1, 1)};

static const MemoryLayout gfx10_layouts[MEMORY_KIND_COUNT] = {
    [MEMORY_SMEM] = {0xf4000000, {18, 8}, {32, 21}, {6, 7}, {{0, 6}, {57, 7}, {6, 7}},
                     .glc = {16, 1}, .dlc = {14, 1}},
    [MEMORY_DS] = {0xd8000000, {18, 8}, {0, 16}, {56, 8}, {{32, 8}, {40, 8}, {48, 8}},
                   .gds = {17, 1}},
    [MEMORY_FLAT] = {0xdc000000, {18, 7}, {0, 12}, {56, 8}, {{32, 8}, {40, 8}, {48, 7}},
                     .glc = {16, 1}, .slc = {17, 1}, .dlc = {12, 1}, .segment = {14, 2},
                     .lds = {13, 1}},
    [MEMORY_MUBUF] = {0xe0000000, {18, 8}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}},
                      .glc = {14, 1}, .slc = {54, 1}, .dlc = {15, 1}, .offen = {12, 1},
                      .idxen = {13, 1}, .lds = {16, 1}},
    [MEMORY_MTBUF] = {0xe8000000, {16, 3}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}},
                      .glc = {14, 1}, .slc = {54, 1}, .dlc = {15, 1}, .offen = {12, 1},
                      .idxen = {13, 1}, .format = {19, 7}, .opcode_high = {53, 1}}};

static const MemoryLayout gfx11_layouts[MEMORY_KIND_COUNT] = {
    [MEMORY_SMEM] = {0xf4000000, {18, 8}, {32, 21}, {6, 7}, {{0, 6}, {57, 7}},
                     .glc = {14, 1}, .dlc = {13, 1}},
    [MEMORY_DS] = {0xd8000000, {18, 8}, {0, 16}, {56, 8}, {{32, 8}, {40, 8}, {48, 8}},
                   .gds = {17, 1}},
    [MEMORY_FLAT] = {0xdc000000, {18, 7}, {0, 13}, {56, 8}, {{32, 8}, {40, 8}, {48, 7}},
                     .glc = {14, 1}, .slc = {15, 1}, .dlc = {13, 1}, .segment = {16, 2},
                     .has_vaddr = {55, 1}},
    [MEMORY_MUBUF] = {0xe0000000, {18, 8}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}},
                      .glc = {14, 1}, .slc = {12, 1}, .dlc = {13, 1}, .offen = {54, 1},
                      .idxen = {55, 1}},
    [MEMORY_MTBUF] = {0xe8000000, {15, 4}, {0, 12}, {40, 8}, {{32, 8}, {40, 8}, {56, 8}, {48, 5}},
                      .glc = {14, 1}, .slc = {12, 1}, .dlc = {13, 1}, .offen = {54, 1},
                      .idxen = {55, 1}, .format = {19, 7}}};

// The three bits of a temporal hint stand in for glc, slc and dlc.
#define GFX12_CACHE .glc = {52, 1}, .slc = {53, 1}, .dlc = {54, 1}, .scope = {50, 2}
#define GFX12_LAYOUTS(extra) { \
    [MEMORY_SMEM] = {0xf4000000, {13, 6}, {32, 24}, {6, 7}, {{0, 6}, {57, 7}}, \
                     .glc = {23, 1}, .slc = {24, 1}, .scope = {21, 2}, \
                     .non_volatile = {20, extra}, .scaled = {56, extra}}, \
    [MEMORY_DS] = {0xd8000000, {18, 8}, {0, 16}, {56, 8}, {{32, 8}, {40, 8}, {48, 8}}}, \
    [MEMORY_FLAT] = {0xec000000, {14, 8}, {8, 24}, {32, 8}, {{0, 8}, {55, 8}, {0, 7}}, \
                     GFX12_CACHE, .segment = {24, 2}, .has_vaddr = {49, 1}, \
                     .non_volatile = {7, extra}, .scaled = {48, extra}, .has_third_dword = true}, \
    [MEMORY_MUBUF] = {0xc4000000, {14, 8}, {8, 24}, {32, 8}, {{0, 8}, {32, 8}, {0, 7}, {43, 5}}, \
                      GFX12_CACHE, .offen = {62, 1}, .idxen = {63, 1}, .format = {55, 7}, \
                      .non_volatile = {7, extra}, .has_third_dword = true}}

static const MemoryLayout gfx12_layouts[MEMORY_KIND_COUNT] = GFX12_LAYOUTS(0);
static const MemoryLayout gfx1250_layouts[MEMORY_KIND_COUNT] = GFX12_LAYOUTS(1);
// clang-format on

// A generation needs its layouts here before any of its processors gets a row.
const MemoryLayout *isa_memory_layout(const Target *target, MemoryKind kind) {
    if (target->generation >= GEN_GFX12)
        return target->generation == GEN_GFX12 ? &gfx12_layouts[kind] : &gfx1250_layouts[kind];
    if (target->generation == GEN_GFX10)
        return &gfx10_layouts[kind];
    return target->generation == GEN_GFX11 ? &gfx11_layouts[kind]
                                           : &gfx9_layouts[target->generation][kind];
}

bool isa_offset_fits(const Target *target, IsaFormat format, int64_t offset) {
    int64_t range = INT64_C(1) << isa_memory_layout(target, memory_kind(format))->offset.width;
    switch (format) {
    case FORMAT_DS: return offset >= 0 && offset < range;
    case FORMAT_MUBUF:
        return offset >= 0 && offset < (target->generation < GEN_GFX12 ? range : range / 2);
    case FORMAT_GLOBAL: return offset >= -range / 2 && offset < range / 2;
    // gfx9 faults on a negative offset from an SGPR.
    case FORMAT_SCRATCH:
        return offset >= (target->generation < GEN_GFX10 ? 0 : -range / 2) && offset < range / 2;
    // A scalar offset may be negative only if its sum with soffset isn't, and never for a buffer.
    case FORMAT_SMEM: return offset >= 0 && offset < range / 2;
    case FORMAT_FLAT:
        return offset >= 0 &&
               offset < (target_has(target, FEATURE_FLAT_OFFSET_BUG) ? 1 : range / 2);
    default: return false;
    }
}

typedef struct WaitLayout {
    Field vm, vm_high, exp, lgkm;
} WaitLayout;

static WaitLayout wait_layout(const Target *target) {
    if (target->generation >= GEN_GFX11)
        return (WaitLayout){{10, 6}, {0, 0}, {0, 3}, {4, 6}};
    return (WaitLayout){{0, 4}, {14, 2}, {4, 3}, {8, target->generation == GEN_GFX10 ? 6 : 4}};
}

IsaWaitCounts isa_wait_decode(const Target *target, uint16_t immediate) {
    WaitLayout layout = wait_layout(target);
    unsigned vm = field_get(layout.vm, immediate) | field_get(layout.vm_high, immediate)
                                                        << layout.vm.width;
    return (IsaWaitCounts){(uint8_t)vm, (uint8_t)field_get(layout.exp, immediate),
                           (uint8_t)field_get(layout.lgkm, immediate)};
}

IsaWaitCounts isa_wait_maximum(const Target *target) {
    return isa_wait_decode(target, UINT16_MAX);
}

uint16_t isa_wait_encode(const Target *target, IsaWaitCounts counts) {
    WaitLayout layout = wait_layout(target);
    IsaWaitCounts maximum = isa_wait_maximum(target);
    unsigned vm = MIN(counts.vm, maximum.vm);
    return (uint16_t)(field_put(layout.vm, vm) | field_put(layout.vm_high, vm >> layout.vm.width) |
                      field_put(layout.exp, MIN(counts.exp, maximum.exp)) |
                      field_put(layout.lgkm, MIN(counts.lgkm, maximum.lgkm)));
}
