// Transfers for which each lane gives an address in memory and one in LDS.
//
// A multicast load is an ordinary one here: each workgroup in its mask must make the same request,
// and gets its own answer.
#include "emu/memory/transfers.h"
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"
#include "emu/check/undefined.h"
#include "emu/memory/access.h"
#include "emu/timing/sample.h"

static void load_piece(Wave *wave, int lane, uint64_t global, uint32_t lds, unsigned size) {
    uint8_t data[LINE_SIZE], undefined[LINE_SIZE] = {0};
    unsigned present = emu_load_global(wave, lane, global, data, size);
    memset(undefined + present, 0xff, size - present);
    emu_transfer_into_lds(wave, lane, lds, data, undefined, size);
}

static void store_piece(Wave *wave, int lane, uint64_t global, uint32_t lds, unsigned size) {
    const uint8_t *data = emu_transfer_from_lds(wave, lane, lds, size);
    const uint8_t *undefined = data + wave->machine->lds_size;
    for (unsigned i = 0; i < size; i++)
        if (undefined[i])
            emu_suspect(wave, lane, SUSPECT_UNDEFINED,
                        "undefined value: it stores the byte at offset %u of LDS", lds + i);
    memcpy(emu_global_for_store(wave, lane, global, size), data, size);
}

void emu_transfer(Wave *wave, int lane, uint64_t global, uint32_t lds, unsigned size) {
    for (unsigned done = 0; done < size; done += LINE_SIZE) {
        unsigned piece = MIN(size - done, LINE_SIZE);
        emu_sample_place(wave, lane, (Place){SPACE_GLOBAL, global + done, piece}, false);
        (wave->step->access.into_lds ? load_piece : store_piece)(wave, lane, global + done,
                                                                 lds + done, piece);
    }
}

void emu_arrive_on_completion(Wave *wave, int lane, uint32_t address) {
    uint64_t state;
    if (address % sizeof state)
        emu_fault(wave, lane, "the barrier at offset %u of LDS is not aligned to 8 bytes", address);
    uint8_t *bytes = emu_lds_bytes(wave, lane, address, sizeof state);
    memcpy(&state, bytes + wave->machine->lds_size, sizeof state);
    if (state)
        emu_suspect(wave, lane, SUSPECT_UNDEFINED,
                    "undefined value: nothing has set up the barrier at offset %u of LDS", address);
    memcpy(&state, bytes, sizeof state);
    state = emu_atomic_result(&(Access){.bytes = sizeof state, .atomic = ATOMIC_BARRIER_ARRIVE},
                              (FloatMode){0}, state, 1, 0);
    memcpy(bytes, &state, sizeof state);
    emu_touch_lds(wave, lane, address, sizeof state, TOUCH_ATOMIC);
    emu_release(wave, address);
    emu_note_arrival(wave, address);
}

// The offset is added to both addresses. Hardware drops a lane whose address is outside the
// workgroup's LDS, and a kernel may mask a lane so. That is taken to be meant only if no LDS is as
// large.
static void transfer_for_lanes(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    uint64_t lanes = wave_exec(wave);
    if (lanes)
        emu_require_defined(wave, step, 0, "its address");
    FOR_EACH_LANE (lane, lanes) {
        uint32_t lds = wave_row(wave, &inst->srcs[1], 0)[lane] + (uint32_t)inst->fields.immediate;
        if (step->access.into_lds && lds >= wave->machine->target.processor->lds_size)
            continue;
        emu_sample_place(wave, (int)lane, (Place){SPACE_LDS, lds, step->access.bytes}, false);
        emu_transfer(wave, (int)lane, emu_place_of(wave, (int)lane, step, false).address, lds,
                     step->access.bytes);
    }
}

static void arrive_for_lanes(Wave *wave, const Step *step) {
    if (wave_exec(wave))
        emu_require_defined(wave, step, 0, "its address");
    FOR_EACH_LANE (lane, wave_exec(wave))
        emu_arrive_on_completion(wave, (int)lane,
                                 (uint32_t)emu_place_of(wave, (int)lane, step, false).address);
}

bool emu_prepare_transfer(Step *step) {
    if (!(step->flags & ISA_ASYNC))
        return false;
    step->tracking = TRACK_ITSELF;
    if (step_opcode(step) == DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64) {
        step->execute = arrive_for_lanes;
        return true;
    }
    if (step_format(step) == FORMAT_TENSOR) {
        bool loads = step->flags & ISA_TO_LDS;
        step->access =
            (Access){.kind = loads ? ACCESS_LOAD : ACCESS_STORE, .bytes = 4, .into_lds = loads};
        step->execute = emu_transfer_tensor;
        return true;
    }
    step->execute = transfer_for_lanes;
    return emu_classify_access(step_opcode(step), &step->access);
}
