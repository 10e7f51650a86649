// Redundant load and dead store elimination, on a simple form of memory SSA.
//
// The state of memory is a chain of the writes that may have come before. A load's result depends
// on the first of them that may alias it, so two loads of one address with the same such write are
// equal. A block with many ways in takes its dominator's chain, and adds all that lies between.
#include "opt/accesses.h"

#include "analysis/alias.h"
#include "base/bits.h"

enum { LONGEST_SEARCH = 24, MOST_BLOCKS_BETWEEN = 32, MOST_UNREAD_STORES = 8 };

typedef struct Write {
    IrPlace place;
    IrValue stored;    // if it is a plain store that has surely happened
    uint32_t previous; // write 0 is the function's start
} Write;

typedef struct EarlierLoad {
    IrValue load;
    uint32_t write;
} EarlierLoad;

typedef struct BlockMemory {
    uint32_t first_writer, writer_count; // in `writers`
    uint32_t last_write;                 // as it ends
    IrBlockId seen_from;
} BlockMemory;

typedef struct UnreadStore {
    IrValue store;
    uint32_t write;
} UnreadStore;

struct Accesses {
    Folder *folder;
    IndexVector writers;
    VECTOR(Write) writes;
    BlockMemory *blocks;
    EarlierLoad *loads; // by address, modulo the mask
    uint32_t load_mask;
    UnreadStore unread[MOST_UNREAD_STORES];
    unsigned unread_count;
};

Accesses *accesses_start(Folder *folder) {
    const IrFunction *function = folder->function;
    Accesses *accesses = NEW(folder->scratch, Accesses);
    accesses->folder = folder;
    accesses->blocks = NEW_ARRAY(folder->scratch, BlockMemory, function->blocks.count);
    accesses->load_mask = (uint32_t)low_mask(bit_length(function->insts.count / 2));
    accesses->loads = NEW_ARRAY(folder->scratch, EarlierLoad, accesses->load_mask + (size_t)1);
    PUSH(folder->scratch, accesses->writes, (Write){0});
    for (IrBlockId block = 1; block < function->blocks.count; block++) {
        uint32_t first = accesses->writers.count;
        IR_FOR_EACH_INST (value, function, block)
            if (ir_changes_memory(ir_inst(function, value)))
                PUSH(folder->scratch, accesses->writers, value);
        accesses->blocks[block] = (BlockMemory){first, accesses->writers.count - first};
    }
    return accesses;
}

static uint32_t *last_write(const Accesses *accesses) {
    return &accesses->blocks[accesses->folder->block].last_write;
}

static void add_write(Accesses *accesses, IrPlace place, IrValue stored) {
    PUSH(accesses->folder->scratch, accesses->writes,
         (Write){place, stored, *last_write(accesses)});
    *last_write(accesses) = accesses->writes.count - 1;
}

// False if there is too much to go through.
static bool add_writes_since(Accesses *accesses, IrBlockId dominator) {
    const IrFunction *function = accesses->folder->function;
    IrBlockId join = accesses->folder->block, between[MOST_BLOCKS_BETWEEN] = {join};
    uint32_t room = LONGEST_SEARCH;
    for (unsigned done = 0, count = 1; done < count; done++) {
        FOR_EACH (IrBlockId, from, ir_block(function, between[done])->preds) {
            BlockMemory *memory = &accesses->blocks[*from];
            if (*from == dominator || memory->seen_from == join)
                continue;
            if (count == MOST_BLOCKS_BETWEEN || memory->writer_count > room)
                return false;
            memory->seen_from = join;
            between[count++] = *from;
            room -= memory->writer_count;
            for (uint32_t i = 0; i < memory->writer_count; i++) {
                const IrInst *writer =
                    ir_inst(function, accesses->writers.items[memory->first_writer + i]);
                if (writer->op != IR_NOTHING)
                    add_write(accesses, ir_place_of(function, writer), 0);
            }
        }
    }
    return true;
}

void accesses_enter_block(Accesses *accesses) {
    IrBlockId dominator = accesses->folder->dominators.parent[accesses->folder->block];
    accesses->unread_count = 0;
    if (dominator == IR_NO_BLOCK)
        return;
    *last_write(accesses) = accesses->blocks[dominator].last_write;
    if (accesses->writers.count && !add_writes_since(accesses, dominator))
        add_write(accesses, (IrPlace){0}, 0);
}

static uint32_t find_write(const Accesses *accesses, const IrPlace *place) {
    uint32_t write = *last_write(accesses);
    for (unsigned steps = 0; steps < LONGEST_SEARCH; steps++) {
        if (ir_may_alias(accesses->folder->function, place, &accesses->writes.items[write].place))
            break;
        write = accesses->writes.items[write].previous;
    }
    return write;
}

static bool is_same_place(const IrPlace *a, const IrPlace *b) {
    return a->base == b->base && a->offset == b->offset;
}

static IrValue known_value(Accesses *accesses, IrValue value, const IrPlace *place) {
    Folder *folder = accesses->folder;
    IrInst load = *folded(folder, value);
    IrValue constant = fold_initializer(folder, place, load.type);
    if (!constant && load.access.space == SPACE_CONSTANT)
        constant = fold_launch_field(folder, &load);
    if (constant)
        return constant;
    uint32_t index =
        ir_is_invariant(folder->function, &load, place) ? 0 : find_write(accesses, place);
    const Write *write = &accesses->writes.items[index];
    if (write->stored && is_same_place(&write->place, place) &&
        folded(folder, write->stored)->type == load.type)
        return write->stored;
    EarlierLoad *slot = &accesses->loads[load.args[0] & accesses->load_mask];
    const IrInst *earlier = folded(folder, slot->load);
    if (earlier->args[0] == load.args[0] && earlier->type == load.type && slot->write == index &&
        ir_dominates(&folder->dominators, earlier->block, folder->block))
        return slot->load;
    *slot = (EarlierLoad){value, index};
    return 0;
}

static void note_read(Accesses *accesses, const IrPlace *place) {
    unsigned kept = 0;
    for (unsigned i = 0; i < accesses->unread_count; i++)
        if (!ir_may_alias(accesses->folder->function, place,
                          &accesses->writes.items[accesses->unread[i].write].place))
            accesses->unread[kept++] = accesses->unread[i];
    accesses->unread_count = kept;
}

static void note_store(Accesses *accesses, IrValue value, const IrPlace *place) {
    IrFunction *function = accesses->folder->function;
    unsigned kept = 0;
    for (unsigned i = accesses->unread_count == MOST_UNREAD_STORES; i < accesses->unread_count;
         i++) {
        const IrPlace *old = &accesses->writes.items[accesses->unread[i].write].place;
        IrInst *store = ir_inst(function, accesses->unread[i].store);
        if (is_same_place(old, place) && old->size <= place->size)
            *store = (IrInst){.op = IR_NOTHING, .block = store->block, .next = store->next};
        else
            accesses->unread[kept++] = accesses->unread[i];
    }
    add_write(accesses, *place, ir_inst(function, value)->args[1]);
    accesses->unread[kept++] = (UnreadStore){value, *last_write(accesses)};
    accesses->unread_count = kept;
}

IrValue accesses_visit(Accesses *accesses, IrValue value) {
    const IrInst *inst = folded(accesses->folder, value);
    IrPlace place = ir_place_of(accesses->folder->function, inst);
    if (!place.base) {
        accesses->unread_count = 0;
        if (ir_changes_memory(inst))
            add_write(accesses, place, 0);
    } else if (ir_is_lifetime_marker(inst->op)) {
        add_write(accesses, place, 0);
    } else if (inst->op == IR_STORE) {
        note_store(accesses, value, &place);
    } else {
        IrValue known = known_value(accesses, value, &place);
        if (known)
            return known;
        note_read(accesses, &place);
    }
    return 0;
}
