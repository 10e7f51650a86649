// gfx1250's tensor loads and stores. Their sources are the groups of SGPRs that hold a descriptor.
#ifndef GFXC_ISA_CODEC_TENSOR_H
#define GFXC_ISA_CODEC_TENSOR_H

#include "isa/isa.h"

// A tensor of one or two dimensions needs only the first two groups.
enum { TENSOR_SHORT_GROUPS = 2, TENSOR_GROUPS = 4 };

unsigned isa_encode_tensor(const Target *target, const IsaInst *inst, uint32_t *words);
bool isa_begins_tensor(const Target *target, uint32_t word);
unsigned isa_decode_tensor(const IsaIndex *index, const uint32_t *words, size_t count,
                           IsaInst *inst);

#endif
