// Executes image instructions.
#include "emu/memory/images.h"

#include "emu/check/undefined.h"
#include "emu/execute/floats.h"
#include "emu/timing/sample.h"

enum { CHANNELS = 4, ALPHA = 3, LAST_AXIS = AXES - 1, SUBTEXELS = 256 };

typedef struct Texel {
    double channels[CHANNELS];
} Texel;

typedef struct Point {
    int64_t at[AXES];
} Point;

// One instruction's work.
typedef struct Job {
    Wave *wave;
    const IsaInst *inst;
    const Image *image;
    unsigned traits; // ImageTrait
    const uint32_t *sampler;
    unsigned leading; // dwords before the coordinates
    unsigned axes;    // that have a coordinate
    bool has_layer;   // after those
    int lane;
    uint32_t address[IMAGE_MAX_ADDRESS]; // the lane's
} Job;

static bool is_inside(const Image *image, Point point) {
    for (unsigned axis = 0; axis < AXES; axis++)
        if (point.at[axis] < 0 || point.at[axis] >= image->sizes[axis])
            return false;
    return true;
}

static uint64_t channel_address(const Image *image, Point point, unsigned channel) {
    uint64_t row = (uint64_t)(point.at[LAST_AXIS] * image->sizes[1] + point.at[1]);
    uint64_t pixel = row * image->pitch + (uint64_t)point.at[0];
    return image->address + (pixel * image->format.channels + channel) * image->format.channel.size;
}

static void record_pixel(const Job *job, Point point) {
    const Image *image = job->image;
    Place place = {SPACE_GLOBAL, channel_address(image, point, 0),
                   image->format.channels * image->format.channel.size};
    emu_sample_place(job->wave, job->lane, place, false);
}

static unsigned selector_of(const Image *image, unsigned channel) {
    return image->format.selectors >> 3 * channel & 7;
}

static Texel read_pixel(const Job *job, Point point) {
    ElementFormat format = job->image->format;
    Texel pixel = {0};
    record_pixel(job, point);
    for (unsigned i = 0; i < format.channels; i++) {
        uint32_t bits = 0;
        emu_load_global(job->wave, job->lane, channel_address(job->image, point, i), &bits,
                        format.channel.size);
        pixel.channels[i] = emu_channel_value(format.channel, bits);
    }
    return pixel;
}

// `outside` stands for the pixels that the image lacks.
static Texel fetch(const Job *job, Point point, Texel outside) {
    Texel texel, pixel = is_inside(job->image, point) ? read_pixel(job, point) : outside;
    for (unsigned i = 0; i < CHANNELS; i++) {
        unsigned selector = selector_of(job->image, i);
        texel.channels[i] = selector >= SELECT_FIRST ? pixel.channels[selector - SELECT_FIRST]
                                                     : selector == SELECT_ONE;
    }
    return texel;
}

static void put_channels(const Job *job, Texel texel, unsigned wanted, Channel kind) {
    bool are_halves = job->inst->fields.control & IMAGE_HALVES;
    unsigned count = 0;
    FOR_EACH_LANE (channel, wanted) {
        uint32_t bits = emu_register_bits(kind, are_halves, texel.channels[channel]);
        uint32_t *dword = &wave_row(job->wave, job->inst->defs, count >> are_halves)[job->lane];
        *dword = !are_halves ? bits : count % 2 ? *dword | bits << 16 : bits & UINT16_MAX;
        count++;
    }
}

// The bits of a coordinate, of the layer, or of the level.
static uint32_t position(const Job *job, unsigned index) {
    const uint32_t *parts = job->address + job->leading;
    return job->inst->fields.control & IMAGE_NARROW
               ? (uint16_t)(parts[index / 2] >> 16 * (index % 2))
               : parts[index];
}

static void require_first_level(const Job *job, uint32_t level) {
    if (level)
        emu_fault(job->wave, job->lane, "the image has no level %u", level);
}

// Of a load or a store.
static Point addressed_point(const Job *job) {
    Point point = {0};
    for (unsigned axis = 0; axis < job->axes; axis++)
        point.at[axis] = position(job, axis);
    if (job->has_layer)
        point.at[LAST_AXIS] = position(job, job->axes);
    if (job->traits & IMAGE_HAS_LEVEL)
        require_first_level(job, position(job, job->axes + job->has_layer));
    return point;
}

static void load(const Job *job) {
    put_channels(job, fetch(job, addressed_point(job), (Texel){0}),
                 job->inst->fields.control & IMAGE_CHANNELS, job->image->format.channel);
}

// The width, the height, the depth and the count of levels.
static void measure(const Job *job) {
    const uint32_t *sizes = job->image->sizes;
    if (job->image->dimension == DIMENSION_1D_ARRAY)
        emu_fault(job->wave, NO_LANE, "the emulator cannot measure an array of 1D images");
    require_first_level(job, position(job, 0));
    put_channels(job, (Texel){{sizes[0], sizes[1], sizes[LAST_AXIS], 1}},
                 job->inst->fields.control & IMAGE_CHANNELS, (Channel){CHANNEL_UINT, 4});
}

static double stored_value(const Job *job, unsigned index) {
    const IsaOperand *data = &job->inst->srcs[IMAGE_SRC_DATA];
    bool are_halves = job->inst->fields.control & IMAGE_HALVES;
    unsigned width = are_halves ? 16 : 32, dword = index * width / 32, shift = index * width % 32;
    unsigned slot = machine_slot(job->wave->machine, data->reg) + dword;
    if (wave_undefined_bits(job->wave, slot, (unsigned)job->lane) >> shift & low_mask(width))
        emu_report_undefined(job->wave, job->lane, slot, "what it stores");
    uint64_t bits = wave_row(job->wave, data, dword)[job->lane] >> shift & low_mask(width);
    return emu_register_value(job->image->format.channel, are_halves, (uint32_t)bits);
}

// A channel that dmask leaves out gets 0, or from gfx12 on the first one's value.
static double stored_channel(const Job *job, unsigned channel) {
    unsigned given = job->inst->fields.control & IMAGE_CHANNELS;
    if (given >> channel & 1)
        return stored_value(job, population(given & low_mask(channel)));
    return job->wave->machine->target.generation >= GEN_GFX12 ? stored_value(job, 0) : 0;
}

// Each channel in memory gets the first one that a load would fill from it.
static void store(const Job *job) {
    const Image *image = job->image;
    Channel kind = image->format.channel;
    Point point = addressed_point(job);
    if (!is_inside(image, point))
        return;
    record_pixel(job, point);
    for (unsigned i = 0; i < image->format.channels; i++) {
        unsigned source = 0;
        while (source < CHANNELS && selector_of(image, source) != SELECT_FIRST + i)
            source++;
        double value = source < CHANNELS ? stored_channel(job, source) : 0;
        memcpy(
            emu_global_for_store(job->wave, job->lane, channel_address(image, point, i), kind.size),
            &(uint32_t){emu_channel_bits(kind, value)}, kind.size);
    }
}

// A texel's number stays outside the image if it is to get the border's colour.
static int64_t across_edge(const Job *job, int64_t texel, unsigned axis) {
    int64_t size = job->image->sizes[axis];
    int64_t folded = (texel % (2 * size) + 2 * size) % (2 * size);
    switch (job->sampler[0] >> axis * SAMPLER_AXIS_SHIFT & 7) {
    case EDGE_REPEAT: return folded % size;
    case EDGE_MIRROR: return MIN(folded, 2 * size - 1 - folded);
    case EDGE_CLAMP: return MIN(MAX(texel, 0), size - 1);
    case EDGE_BORDER: return texel;
    default: emu_fault(job->wave, NO_LANE, "the emulator does not support this sampler's edges");
    }
}

static Texel border_colour(const Job *job) {
    static const Texel colours[] = {{{0}}, {{[ALPHA] = 1}}, {{1, 1, 1, 1}}};
    unsigned kind = job->sampler[3] >> SAMPLER_BORDER_SHIFT;
    if (kind >= COUNT_OF(colours))
        emu_fault(job->wave, NO_LANE, "the emulator does not support a table of border colours");
    return colours[kind];
}

// A comparison is the set of outcomes for which it gives 1.
static Texel tap(const Job *job, Point point) {
    enum { LESS = 1, EQUAL = 2, GREATER = 4 };
    for (unsigned axis = 0; axis < job->axes; axis++)
        point.at[axis] = across_edge(job, point.at[axis], axis);
    Texel texel = fetch(job, point, border_colour(job));
    if (!(job->traits & IMAGE_HAS_REFERENCE))
        return texel;
    double reference =
        single_of_bits(job->address[population(job->traits & (IMAGE_HAS_REFERENCE - 1))]);
    unsigned outcome = reference < texel.channels[0]    ? LESS
                       : reference == texel.channels[0] ? EQUAL
                                                        : GREATER;
    texel.channels[0] = (job->sampler[0] >> SAMPLER_COMPARISON_SHIFT & outcome) != 0;
    return texel;
}

static double float_position(const Job *job, unsigned index) {
    FloatMode mode = {.format =
                          job->inst->fields.control & IMAGE_NARROW ? FLOAT_HALF : FLOAT_SINGLE};
    return emu_float_widen(mode, position(job, index));
}

static int64_t nearest_layer(const Job *job) {
    double last = job->image->sizes[LAST_AXIS] - 1;
    return job->has_layer ? (int64_t)rint(fmin(fmax(float_position(job, job->axes), 0), last)) : 0;
}

// In texels, with eight bits of fraction.
static double coordinate(const Job *job, unsigned axis) {
    enum { OFFSET_BITS = 6 };
    const double farthest = 0x1p40;
    double value = float_position(job, axis);
    if (!(job->sampler[0] & SAMPLER_UNNORMALIZED) &&
        !(job->inst->fields.control & IMAGE_UNNORMALIZED))
        value *= job->image->sizes[axis];
    value = isnan(value) ? 0 : fmin(fmax(value, -farthest), farthest) * SUBTEXELS;
    value = (job->sampler[0] & SAMPLER_TRUNCATES ? floor(value) : rint(value)) / SUBTEXELS;
    return job->traits & IMAGE_HAS_OFFSET
               ? value + (double)sign_extend(job->address[0] >> 8 * axis, OFFSET_BITS)
               : value;
}

// With one level, the level of detail could only choose between the two filters.
static bool filters_linearly(const Job *job) {
    unsigned filter = job->sampler[2] >> SAMPLER_MAGNIFY_SHIFT & 3;
    if (filter > 1 || filter != (job->sampler[2] >> SAMPLER_MINIFY_SHIFT & 3))
        emu_fault(job->wave, NO_LANE, "the emulator supports only one filter, nearest or linear");
    if (filter && channel_is_integer(job->image->format.channel))
        emu_fault(job->wave, NO_LANE, "an image of integers cannot be filtered");
    return filter;
}

// The corners of a cube, of which a square has the first four. Those are in the order of a gather.
static const uint8_t corners[][AXES] = {{0, 1},    {1, 1},    {1, 0},    {0, 0},
                                        {0, 1, 1}, {1, 1, 1}, {1, 0, 1}, {0, 0, 1}};

// Moves the point to a corner of the cell round `exact`, and returns that corner's weight.
static double move_to_corner(const Job *job, Point *point, const double exact[AXES],
                             unsigned corner) {
    double weight = 1;
    for (unsigned axis = 0; axis < job->axes; axis++) {
        point->at[axis] += corners[corner][axis];
        weight *= 1 - fabs((double)point->at[axis] - exact[axis]);
    }
    return weight;
}

static void sample(const Job *job) {
    unsigned wanted = job->inst->fields.control & IMAGE_CHANNELS;
    bool gathers = job->traits & IMAGE_GATHERS, blends = gathers || filters_linearly(job);
    if (gathers && job->axes != 2)
        emu_fault(job->wave, NO_LANE, "only a 2D image can be gathered from");
    double exact[AXES] = {0};
    Point first = {{[LAST_AXIS] = nearest_layer(job)}};
    for (unsigned axis = 0; axis < job->axes; axis++) {
        exact[axis] = coordinate(job, axis) - blends / 2.0;
        first.at[axis] = (int64_t)floor(exact[axis]);
    }
    Texel result = blends ? (Texel){0} : tap(job, first);
    for (unsigned i = 0; blends && i < 1u << job->axes; i++) {
        Point point = first;
        double weight = move_to_corner(job, &point, exact, i);
        Texel texel = tap(job, point);
        if (gathers)
            result.channels[i] = texel.channels[trailing_zeros(wanted)];
        for (unsigned channel = 0; !gathers && weight != 0 && channel < CHANNELS; channel++)
            result.channels[channel] += weight * texel.channels[channel];
    }
    put_channels(job, result, gathers ? IMAGE_CHANNELS : wanted, job->image->format.channel);
}

static void execute(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    if (!wave_exec(wave))
        return;
    // A narrow address may have a half to spare.
    unsigned spared = inst->fields.control & IMAGE_NARROW ? 1 << IMAGE_SRC_ADDRESS : 0;
    emu_require_defined(wave, step, 1 << IMAGE_SRC_DATA | spared, "its address");
    static const uint8_t axes[DIMENSION_2D_MSAA_ARRAY + 1] = {[DIMENSION_1D] = 1,
                                                              [DIMENSION_1D_ARRAY] = 1,
                                                              [DIMENSION_2D] = 2,
                                                              [DIMENSION_2D_ARRAY] = 2,
                                                              [DIMENSION_3D] = 3};
    ImageDimension dimension = isa_image_dimension(inst);
    if (!axes[dimension])
        emu_fault(wave, NO_LANE, "the emulator supports no cubes and no multisampled images");
    Image image = emu_read_image_resource(wave, inst);
    Job job = {wave,
               inst,
               &image,
               isa_image_traits(inst->opcode),
               wave->scalars + inst->srcs[IMAGE_SRC_SAMPLER].reg,
               isa_image_leading_dwords(inst),
               axes[dimension],
               dimension == DIMENSION_1D_ARRAY || dimension == DIMENSION_2D_ARRAY};
    IsaOperand runs[IMAGE_MAX_RUNS];
    unsigned run_count = isa_image_address_runs(&wave->machine->target, inst, runs);
    FOR_EACH_LANE (lane, wave_exec(wave)) {
        job.lane = (int)lane;
        for (unsigned run = 0, count = 0; run < run_count; run++)
            for (unsigned i = 0; i < runs[run].size; i++)
                job.address[count++] = wave_row(wave, &runs[run], i)[lane];
        if (step->access.kind == ACCESS_STORE)
            store(&job);
        else if (isa_uses_sampler(inst->opcode))
            sample(&job);
        else if (inst->opcode == IMAGE_GET_RESINFO)
            measure(&job);
        else
            load(&job);
    }
}

bool emu_prepare_image(Step *step) {
    step->access.kind = step->flags & ISA_STORES ? ACCESS_STORE : ACCESS_LOAD;
    step->execute = execute;
    return true;
}
