// Reads the archives of ar, in GNU's and BSD's forms. Like ld.lld it ignores their index, and lets
// the members say what they define.
#include "linker/linker.h"

enum { HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_OFFSET = 48, SIZE_SIZE = 10 };

bool is_archive(String bytes) {
    return string_starts_with(bytes, "!<arch>\n") || string_starts_with(bytes, "!<thin>\n");
}

static _Noreturn void refuse_damage(Arena *arena) {
    diag_fail(arena->diag, NO_LOCATION, "the archive is damaged or cut short");
}

static String without_padding(String field, char padding) {
    while (field.length && field.data[field.length - 1] == padding)
        field.length--;
    return field;
}

static uint32_t read_decimal(Arena *arena, String digits, uint32_t most) {
    uint64_t number = 0;
    for (uint32_t i = 0; i < digits.length; i++) {
        number = number * 10 + (uint8_t)digits.data[i] - '0';
        if (digits.data[i] < '0' || digits.data[i] > '9' || number > most)
            refuse_damage(arena);
    }
    return (uint32_t)number;
}

// GNU's long names are in a table, and BSD's come before the member's bytes.
static void complete_name(Arena *arena, ArchiveMember *member, String long_names) {
    enum { LONGEST_NAME = 1024 };
    if (string_take(&member->name, "#1/")) {
        uint32_t length = read_decimal(arena, member->name, member->bytes.length);
        member->name = string_take_bytes(&member->bytes, length);
    } else if (string_take(&member->name, "/")) {
        string_take_bytes(&long_names, read_decimal(arena, member->name, long_names.length));
        long_names = string_take_bytes(&long_names, LONGEST_NAME);
        member->name = string_take_up_to(&long_names, '\n');
    }
    member->name = without_padding(without_padding(member->name, '\0'), '/');
}

ArchiveMembers read_archive(Arena *arena, String bytes) {
    if (!string_take(&bytes, "!<arch>\n"))
        diag_fail(arena->diag, NO_LOCATION,
                  "a thin archive is not supported: its members are in other files");
    ArchiveMembers members = {0};
    String long_names = STRING("");
    while (bytes.length) {
        String header = string_take_bytes(&bytes, HEADER_SIZE);
        if (header.length < HEADER_SIZE || memcmp(header.data + HEADER_SIZE - 2, "`\n", 2) != 0)
            refuse_damage(arena);
        String digits = without_padding((String){header.data + SIZE_OFFSET, SIZE_SIZE}, ' ');
        ArchiveMember member = {
            without_padding((String){header.data, NAME_SIZE}, ' '),
            string_take_bytes(&bytes, read_decimal(arena, digits, bytes.length))};
        string_take_bytes(&bytes, member.bytes.length % 2);
        if (string_is(member.name, "//")) {
            long_names = member.bytes;
        } else if (!string_is(member.name, "/") && !string_is(member.name, "/SYM64/")) {
            complete_name(arena, &member, long_names);
            if (!string_starts_with(member.name, "__.SYMDEF"))
                PUSH(arena, members, member);
        }
    }
    return members;
}
