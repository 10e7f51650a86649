// What attributes, metadata and the other words round an instruction mean, in text and bitcode.
#ifndef GFXC_READ_ANNOTATIONS_H
#define GFXC_READ_ANNOTATIONS_H

#include "ir/ir.h"

typedef struct Range {
    uint64_t low, high; // equal if nothing is known
} Range;

// One that wraps round says nothing.
Range range_between(uint64_t low, uint64_t high, unsigned width);
void add_range(IrFunction *function, IrValue value, Range range);
// Narrows the range of the value that an llvm.assume at the end of `block` compares with a
// constant.
void add_assumption(IrFunction *function, IrBlockId block, IrValue condition);

// These four return false for one that is not supported.
bool convention_named(String name, uint8_t *convention);
bool convention_numbered(uint64_t number, uint8_t *convention);
bool predicate_numbered(uint64_t number, IrOp *op, unsigned *predicate); // of an icmp or an fcmp
bool set_scope(IrAccess *access, String name);

// A second ordering, cmpxchg's for failure, joins the first.
void add_ordering(IrAccess *access, IrOrdering ordering);
// For metadata whose name says it all, such as !nontemporal. Other names change nothing.
void set_access_flag(IrAccess *access, String name);
void exclude_spaces(IrAccess *access, Range spaces); // !noalias.addrspace
uint32_t half_ulps(uint32_t float_bits);             // !fpmath
// A tag of !mmra gives a set of address spaces, and a fence orders the union of its tags' sets.
unsigned fence_tag_spaces(String prefix, String space);
void limit_fence(IrAccess *access, unsigned spaces);

String spell_type_hint(Arena *arena, const IrTypeInfo *info, bool is_unsigned); // !vec_type_hint
// For the metadata of a function that has a string for each parameter, as !kernel_arg_name has.
bool is_argument_info(String name);
void set_argument_info(Arena *arena, IrFunction *function, uint32_t index, String name,
                       String value);
// LLVM 23's denormal_fpenv becomes the two attributes that it replaced. The modes are in its
// numbering, two bits each: of results and of inputs, then the same for float.
void spell_denormals(Arena *arena, unsigned modes, IrAttribute attributes[2]);
// !absolute_symbol. It places an LDS variable, and only describes any other symbol.
void set_absolute_address(IrModule *module, uint32_t index, Range addresses);

// Whether gfxc reads the module flag, whose value is then a number.
bool is_obeyed_flag(String key);
void set_module_flag(IrModule *module, String key, uint32_t value);

// Why an attribute of a function, a call or a variable is refused; null if it is not.
const char *problem_with_attribute(Arena *arena, IrAttribute attribute);
// The same for one of a parameter.
const char *problem_with_param_attribute(Arena *arena, String key);

enum { MOST_LOOP_PROPERTIES = 32 }; // later ones are ignored

// One property of an !llvm.loop, which goes on the loop's back edge. `number` is its operand, or 0.
void set_loop_property(IrInst *back_edge, String name, uint32_t number);

// The names of a !tbaa access type and of its ancestors, up to the root.
typedef struct TypePath {
    String names[8];
    unsigned count;
} TypePath;

// The access's IR_TYPE_CLASS, which is 0 for a type that may alias any other.
uint16_t type_class_of(const TypePath *path);

// A list of alias scopes as it is read. The count may pass the room for them.
typedef struct ScopeDraft {
    uint32_t items[IR_MAX_SCOPES], count;
} ScopeDraft;

bool is_scope_list(String metadata_name);
void add_scope(ScopeDraft *draft, uint32_t scope);
void add_alias_scopes(IrFunction *function, IrValue value, bool excludes, const ScopeDraft *draft);

#endif
