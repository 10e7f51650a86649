// Links relocatable objects as ld.lld -shared does, and chooses the members of archives. The driver
// compiles the files that hold IR, between the two.
#ifndef GFXC_LINKER_LINKER_H
#define GFXC_LINKER_LINKER_H

#include "base/string_map.h"
#include "object/object.h"

// archive.c

typedef struct ArchiveMember {
    String name, bytes;
} ArchiveMember;
typedef VECTOR(ArchiveMember) ArchiveMembers;

bool is_archive(String bytes);
ArchiveMembers read_archive(Arena *arena, String bytes);

// read_object.c

bool is_elf(String bytes);
// A module of whole sections, which points into the bytes. Every symbol gets the location.
ObjectModule read_object(Arena *arena, String bytes, Location location);

// resolve.c

typedef struct LinkFile {
    const char *name;
    ObjectModule object; // of IR, only the names, kinds and bindings of its symbols
    bool is_ir;
    bool is_compiled; // it is the code of all the IR
    bool is_lazy;     // it is linked only if it defines a name that is needed
} LinkFile;

// All that the files say of a name that is not local.
typedef struct LinkName {
    uint32_t file, symbol; // the definition that prevails, or else the first use
    uint32_t lazy_file;    // the first that could define it, plus one
    uint8_t strength;      // of that definition; 0 if there is none
    uint8_t visibility;    // the most hidden that any file gives it
    bool is_mentioned, is_needed;
} LinkName;

typedef struct Resolution {
    Arena *arena;
    LinkFile *files;
    IndexVector order; // the files that are linked
    VECTOR(LinkName) names;
    StringMap numbers; // of names, plus one
} Resolution;

// Drops the sections of repeated COMDAT groups from the files. `earlier` is null, or the resolution
// that chose the IR.
Resolution resolve_files(Arena *arena, LinkFile *files, uint32_t count, const Resolution *earlier);
// Null if no file has it.
const LinkName *resolved_name(const Resolution *resolution, String name);

// printf_formats.c

// Refuses objects whose formats would be mistaken for each other's.
void check_printf_formats(const Resolution *resolution);

// merge.c

// One module, for object_write, of all the resolved files. None of them is IR.
ObjectModule merge_objects(const Resolution *resolution);

#endif
