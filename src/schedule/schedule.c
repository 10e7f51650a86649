// The scheduler's plan for a function. Code that needs too many registers is first put in its
// leanest order. That decides how many waves fit, and the list scheduler may then use all the
// registers that so many waves can have. Needs virtual registers.
#include "schedule/schedule.h"
#include "schedule/graph.h"

// Tuples and coalesced phis never pack perfectly. At the last VGPR, the allocator spends more
// moves on closing the gaps.
enum {
    VGPR_MARGIN = 6,
    VGPRS_FOR_EACH_OF_MARGIN = 20,
    LAST_VGPR_MARGIN = 4,
    AGPR_MARGIN = 16,
    SGPR_MARGIN = 24,
    FIRST_PRESERVED_VGPR = 40
};

// Room for a few wide LDS reads in flight.
enum { FACTOR_VGPRS = 12 };

typedef VECTOR(Region) Regions;

static bool multiplies_matrices_in_a_loop(const MirFunction *function) {
    FOR_EACH (const MirBlock, block, function->blocks) {
        for (uint32_t i = 0; block->loop_depth && i < block->insts.count; i++)
            if (mir_is(block->insts.items[i], ISA_MATRIX))
                return true;
    }
    return false;
}

// A matrix loop that has no room to read factors ahead stalls on each of them. One wave fewer costs
// less than that, while enough are left to take turns.
static unsigned vgprs_to_take(const MirFunction *function, unsigned needed) {
    unsigned tight = mir_vgpr_goal(function, needed),
             roomy = mir_vgpr_goal(function, needed + FACTOR_VGPRS);
    bool pays = roomy > tight && function->is_entry &&
                mir_waves_with(function, roomy) >= timing_table(function->target)->enough_waves &&
                multiplies_matrices_in_a_loop(function);
    return pays ? roomy : tight;
}

int32_t vector_limit(const MirFunction *function, int32_t needed) {
    int32_t vgprs = (int32_t)mir_vgpr_limit(function), agprs = (int32_t)function->limit[BANK_AGPR];
    // The allocator will move accumulators to AGPRs, and only one wave fits however many it takes.
    if (needed > vgprs && agprs && target_has(function->target, FEATURE_UNIFIED_AGPRS))
        return MAX(vgprs + agprs - AGPR_MARGIN, vgprs);
    unsigned most = vgprs_to_take(function, (unsigned)needed);
    if (!function->is_entry && needed < FIRST_PRESERVED_VGPR) // more would have to be saved
        most = FIRST_PRESERVED_VGPR;
    if ((int32_t)most >= vgprs)
        return vgprs - LAST_VGPR_MARGIN;
    return (int32_t)(most - MAX(VGPR_MARGIN, most / VGPRS_FOR_EACH_OF_MARGIN));
}

static Measures measure(const MirFunction *function, bool is_exact, Arena *scratch) {
    if (!is_exact) {
        Liveness positions = find_positions(function, scratch);
        Life *lives = NEW_ARRAY(scratch, Life, function->units.count);
        return (Measures){positions, lives,
                          estimate_pressure(function, positions.block_start, lives, scratch)};
    }
    Liveness liveness = find_liveness(function, ALL_BANKS, scratch);
    return (Measures){liveness,
                      NULL,
                      {find_pressure(function, &liveness, BANK_SGPR, 0, NULL, scratch),
                       find_pressure(function, &liveness, BANK_VGPR, 0, NULL, scratch)}};
}

static bool meets_goals(const Measures *measures, const int32_t goals[FILE_COUNT]) {
    uint32_t count = measures->liveness.position_count;
    return highest(measures->pressure.scalar, count) <= goals[FILE_SCALAR] &&
           highest(measures->pressure.vector, count) <= goals[FILE_VECTOR];
}

// Nothing reads scc after a kernel's end. Anywhere else it is taken to be read.
static bool ends_program(MirInstVector insts, uint32_t at) {
    return at < insts.count && insts.items[at]->opcode == S_ENDPGM;
}

// Those of fewer than three instructions are not worth a graph.
static Regions find_regions(const MirFunction *function, const Measures *measures, Arena *scratch) {
    Regions regions = {0};
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        MirInstVector insts = function->blocks.items[block].insts;
        for (uint32_t first = 0, end = 0; first < insts.count; first = end + 1) {
            for (end = first; end < insts.count && !ends_region(function, insts.items[end]);)
                end++;
            uint32_t before = measures->liveness.block_start[block] + first;
            if (end - first > 2)
                PUSH(scratch, regions,
                     (Region){
                         insts.items + first,
                         end - first,
                         before + 1,
                         {measures->pressure.scalar + before, measures->pressure.vector + before},
                         !ends_program(insts, end),
                         function->blocks.items[block].loop_depth > 0});
        }
    }
    return regions;
}

// Registers past the goal cost nothing more until they cost another wave.
static int32_t raised_goal(const MirFunction *function, int32_t goal, int32_t unavoidable) {
    if (unavoidable <= goal || !function->is_entry)
        return goal;
    unsigned most = mir_vgpr_goal(function, (unsigned)unavoidable);
    return MAX(goal, (int32_t)most - VGPR_MARGIN - FACTOR_VGPRS);
}

// A loop's leanest order leaves its loads little room, which one more wave in five does not repay.
static bool is_lean_enough(const MirFunction *function, const Region *region, int32_t goal) {
    int32_t peak = highest(region->pressure[FILE_VECTOR], region->count) + VGPR_MARGIN;
    return region->is_in_loop && function->is_entry && peak <= (int32_t)mir_vgpr_limit(function) &&
           5 * mir_waves_with(function, (unsigned)peak) >
               4 * mir_waves_with(function, (unsigned)goal);
}

// No order changes what is live at the ends of a region, or does better than its leanest.
static void relieve_pressure(Graph *graph, Regions regions, int32_t goals[FILE_COUNT]) {
    int32_t *goal = &goals[FILE_VECTOR];
    FOR_EACH (const Region, region, regions) {
        const int32_t *pressure = region->pressure[FILE_VECTOR];
        *goal = raised_goal(graph->function, *goal, MAX(pressure[0], pressure[region->count]));
    }
    FOR_EACH (const Region, region, regions) {
        if (is_lean_enough(graph->function, region, *goal))
            *goal = MAX(*goal, highest(region->pressure[FILE_VECTOR], region->count));
        order_for_pressure(graph, region, goals);
        *goal = raised_goal(graph->function, *goal,
                            highest(region->pressure[FILE_VECTOR], region->count));
    }
}

void machine_schedule(MirFunction *function, Arena *scratch) {
    int32_t goals[FILE_COUNT] = {(int32_t)function->limit[BANK_SGPR] - SGPR_MARGIN / 2,
                                 (int32_t)function->vgpr_target - VGPR_MARGIN / 2};
    // The estimate leaves out physical registers, of which a kernel that makes no call names few.
    bool is_exact = !function->is_entry || function->has_calls;
    Measures measures = measure(function, is_exact, scratch);
    bool is_lean = meets_goals(&measures, goals);
    function->is_lean = is_lean && !function->has_calls;
    if (!is_lean &&
        ((function->blocks.count > 1 && sink_to_later_blocks(function, scratch)) || !is_exact)) {
        arena_reset(scratch);
        measures = measure(function, true, scratch);
    }
    Regions regions = find_regions(function, &measures, scratch);
    Graph graph = graph_start(function, &measures, scratch);
    if (!is_lean)
        relieve_pressure(&graph, regions, goals);
    uint32_t longest = 0;
    FOR_EACH (const Region, region, regions)
        longest = MAX(longest, region->count);
    const int32_t limits[FILE_COUNT] = {
        function->is_entry ? (int32_t)function->limit[BANK_SGPR] - SGPR_MARGIN
                           : REG_RETURN_ADDRESS - 4,
        vector_limit(function,
                     highest(measures.pressure.vector, measures.liveness.position_count))};
    ListScheduler *scheduler = list_scheduler_start(&graph, longest, limits);
    FOR_EACH (const Region, region, regions)
        order_for_time(scheduler, region);
}
