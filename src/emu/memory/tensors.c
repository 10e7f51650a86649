// The tensor data mover: copies a tile of up to five dimensions between memory and LDS, as a
// descriptor in two or four groups of SGPRs says. It ignores exec.
//
// The descriptor's layout is that of AMD's simulator, rocjitsu.
#include "emu/check/lds_loads.h"
#include "emu/check/undefined.h"
#include "emu/memory/places.h"
#include "emu/memory/transfers.h"

enum { MAX_RANK = 5, GROUPS = 4, GROUP_DWORDS = 8 };

typedef struct Field {
    uint8_t group, first, width;
} Field;

static const Field IS_VALID = {0, 0, 2}, HAS_WIDE_INDICES = {0, 30, 1}, GATHERS = {0, 31, 1},
                   LDS_ADDRESS = {0, 32, 32}, GLOBAL_ADDRESS = {0, 64, 57};
static const Field LOG_ELEMENT_SIZE = {1, 16, 2}, ARRIVES = {1, 18, 1}, ITERATES = {1, 19, 1},
                   PADS = {1, 20, 1}, PAD_INTERVAL = {1, 22, 3}, PAD_AMOUNT = {1, 25, 7},
                   BARRIER_QWORD = {1, 32, 16};
// The innermost dimension comes first, and its stride is 1. All three count elements.
static const Field EXTENTS[MAX_RANK] = {
    {1, 48, 32}, {1, 80, 32}, {2, 0, 32}, {2, 32, 32}, {3, 48, 32}};
static const Field TILE[MAX_RANK] = {
    {1, 112, 16}, {1, 128, 16}, {1, 144, 16}, {2, 112, 16}, {3, 80, 16}};
static const Field STRIDES[MAX_RANK] = {[1] = {1, 160, 48}, {1, 208, 48}, {2, 64, 48}, {3, 0, 48}};
// An iterated transfer has these in the place of its fourth dimension.
static const Field LDS_STEP = {2, 32, 32}, GLOBAL_STEP = {2, 64, 48}, LAST_ITERATION = {2, 112, 16};

typedef struct Tensor {
    Wave *wave;
    uint32_t groups[GROUPS][GROUP_DWORDS];
    unsigned element_size;
    uint64_t extents[MAX_RANK], tile[MAX_RANK], strides[MAX_RANK];
    unsigned pad_interval,
        pad_amount; // in bytes of LDS: after each interval, the amount is skipped
} Tensor;

static uint64_t get(const Tensor *tensor, Field field) {
    uint64_t value = 0;
    for (unsigned i = 0; i < field.width; i++) {
        unsigned bit = field.first + i;
        value |= (uint64_t)(tensor->groups[field.group][bit / 32] >> bit % 32 & 1) << i;
    }
    return value;
}

// The outer dimensions whose tile is 0 are unused. A gather has two dimensions.
static void read_shape(Tensor *tensor) {
    unsigned rank = get(tensor, GATHERS) ? 2 : get(tensor, ITERATES) ? 3 : MAX_RANK;
    while (rank > 1 && !get(tensor, GATHERS) && !get(tensor, TILE[rank - 1]))
        rank--;
    for (unsigned i = 0; i < MAX_RANK; i++) {
        tensor->extents[i] = i < rank ? get(tensor, EXTENTS[i]) : 1;
        tensor->tile[i] = i < rank ? get(tensor, TILE[i]) : 1;
        tensor->strides[i] = i < rank ? get(tensor, STRIDES[i]) : 0;
    }
    tensor->element_size = 1u << get(tensor, LOG_ELEMENT_SIZE);
    tensor->pad_interval = UINT32_MAX;
    if (get(tensor, PADS) && tensor->wave->step->access.into_lds) {
        tensor->pad_interval = 8u << get(tensor, PAD_INTERVAL);
        tensor->pad_amount = 4 * ((unsigned)get(tensor, PAD_AMOUNT) + 1);
    }
}

// `offset` counts the bytes of the tile before the row, without padding. The first `inside` bytes
// are in the tensor. A load fills the rest with zeros, and a store leaves them out.
static void transfer_row(const Tensor *tensor, uint64_t global, uint64_t offset, unsigned inside) {
    static const uint8_t zeros[256];
    Wave *wave = tensor->wave;
    uint64_t base = tensor->groups[LDS_ADDRESS.group][LDS_ADDRESS.first / 32];
    unsigned size = (unsigned)tensor->tile[0] * tensor->element_size;
    for (unsigned done = 0, piece; done < size; done += piece, offset += piece) {
        uint64_t lds = base + offset + offset / tensor->pad_interval * tensor->pad_amount;
        piece = done < inside ? inside - done : MIN(size - done, (unsigned)sizeof zeros);
        piece = (unsigned)MIN(piece, tensor->pad_interval - offset % tensor->pad_interval);
        emu_lds_bytes(wave, NO_LANE, lds, piece); // which also ends a tile that is too large
        if (done < inside)
            emu_transfer(wave, NO_LANE, global + done, (uint32_t)lds, piece);
        else if (wave->step->access.into_lds)
            emu_transfer_into_lds(wave, NO_LANE, (uint32_t)lds, zeros, NULL, piece);
    }
}

// A gather, or a scatter, has a list of rows in the last two groups.
static uint64_t gathered_row(const Tensor *tensor, uint64_t number) {
    enum { GROUP_BITS = 128 };
    unsigned width = get(tensor, HAS_WIDE_INDICES) ? 32 : 16;
    if (number >= 2 * GROUP_BITS / width)
        emu_fault(tensor->wave, NO_LANE, "the descriptor gathers more than %u rows",
                  2 * GROUP_BITS / width);
    unsigned first = (unsigned)number * width;
    return get(tensor,
               (Field){(uint8_t)(2 + first / GROUP_BITS), first % GROUP_BITS, (uint8_t)width});
}

// `start` and `offset` count elements, of the tensor and of LDS.
static void transfer_tile(const Tensor *tensor, uint64_t start, uint64_t offset) {
    const uint64_t *tile = tensor->tile;
    uint64_t base = get(tensor, GLOBAL_ADDRESS), rows = tile[1] * tile[2] * tile[3] * tile[4];
    bool gathers = get(tensor, GATHERS);
    for (uint64_t row = 0; row < rows; row++, offset += tile[0]) {
        uint64_t element = start, inside = MIN(tile[0], tensor->extents[0]), rest = row;
        for (unsigned i = 1; i < MAX_RANK; rest /= tile[i++]) {
            uint64_t index = i == 1 && gathers ? gathered_row(tensor, row) : rest % tile[i];
            inside = index < tensor->extents[i] ? inside : 0;
            element += index * tensor->strides[i];
        }
        transfer_row(tensor, base + element * tensor->element_size, offset * tensor->element_size,
                     (unsigned)inside * tensor->element_size);
    }
}

void emu_transfer_tensor(Wave *wave, const Step *step) {
    Tensor tensor = {wave};
    emu_require_defined(wave, step, 0, "its descriptor");
    for (unsigned group = 0; group < GROUPS; group++)
        for (unsigned i = 0; i < step->inst[0].srcs[group].size; i++)
            tensor.groups[group][i] =
                (uint32_t)operand_bits(wave, 0, &step->inst[0].srcs[group], i, 1);
    if (!get(&tensor, IS_VALID))
        return;
    read_shape(&tensor);
    bool iterates = get(&tensor, ITERATES) && !get(&tensor, GATHERS);
    uint64_t iterations = iterates ? get(&tensor, LAST_ITERATION) + 1 : 1;
    for (uint64_t i = 0; i < iterations && tensor.tile[0]; i++)
        transfer_tile(&tensor, i * get(&tensor, GLOBAL_STEP), i * get(&tensor, LDS_STEP));
    if (get(&tensor, ARRIVES))
        emu_arrive_on_completion(wave, NO_LANE, 8 * (uint32_t)get(&tensor, BARRIER_QWORD));
}
