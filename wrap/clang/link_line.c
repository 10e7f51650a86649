#include "link_line.h"

#include "files/files.h"
#include "tool.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define MOST_BYTES ((size_t)UINT32_MAX)

typedef enum Meaning {
    IGNORED, // the code object works the same without it
    OUTPUT,
    FOLDER,
    LIBRARY,
    WHOLE_ARCHIVE,
    NO_WHOLE_ARCHIVE,
    SHARED,
    NO_UNDEFINED,
    OPTIMIZE,
    PLUGIN_OPTION,
    LLVM_FLAG
} Meaning;

typedef enum Form {
    ALONE,  // the whole word
    PREFIX, // the start of the word, whose rest is the value
    VALUE   // the same, or the whole word with the value in the next
} Form;

// By their names without dashes, since lld takes one or two. The first row that fits decides.
static const struct Flag {
    const char *name;
    Form form;
    Meaning meaning;
} flags[] = {
    {"shared", ALONE, SHARED},
    {"no-undefined", ALONE, NO_UNDEFINED},
    {"whole-archive", ALONE, WHOLE_ARCHIVE},
    {"no-whole-archive", ALONE, NO_WHOLE_ARCHIVE},
    {&OPTIMIZE_FLAG[2], ALONE, OPTIMIZE},
    {"plugin-opt", VALUE, PLUGIN_OPTION},
    {"plugin", VALUE, IGNORED}, // LLVMgold.so, which clang names if the host's linker is not lld
    {"mllvm", VALUE, LLVM_FLAG},
    {"flavor", VALUE, IGNORED},
    {"lto-CGO", PREFIX, IGNORED},
    {"lto-O", PREFIX, IGNORED},
    {"lto-partitions=", PREFIX, IGNORED},
    {"thinlto-", PREFIX, IGNORED},
    {"threads=", PREFIX, IGNORED},
    {"build-id", PREFIX, IGNORED},
    {"color-diagnostics", PREFIX, IGNORED},
    {"compress-debug-sections=", PREFIX, IGNORED},
    {"save-temps", ALONE, IGNORED},
    {"gc-sections", ALONE, IGNORED},
    {"no-gc-sections", ALONE, IGNORED},
    {"start-group", ALONE, IGNORED}, // every archive is searched until nothing more is needed
    {"end-group", ALONE, IGNORED},
    {"as-needed", ALONE, IGNORED},
    {"no-as-needed", ALONE, IGNORED},
    {"Bstatic", ALONE, IGNORED},
    {"Bdynamic", ALONE, IGNORED},
    {"s", ALONE, IGNORED}, // the loader needs none of the symbols that these would drop
    {"S", ALONE, IGNORED},
    {"x", ALONE, IGNORED},
    {"X", ALONE, IGNORED},
    {"strip-all", ALONE, IGNORED},
    {"strip-debug", ALONE, IGNORED},
    {"discard-", PREFIX, IGNORED},
    {"icf=", PREFIX, IGNORED},
    {"hash-style=", PREFIX, IGNORED},
    {"verbose", ALONE, IGNORED}, // these change only what lld prints
    {"trace", ALONE, IGNORED},
    {"demangle", ALONE, IGNORED},
    {"no-demangle", ALONE, IGNORED},
    {"no-color-diagnostics", ALONE, IGNORED},
    {"fatal-warnings", ALONE, IGNORED},
    {"no-fatal-warnings", ALONE, IGNORED},
    {"error-limit", VALUE, IGNORED},
    {"O", VALUE, IGNORED},
    {"m", VALUE, IGNORED},
    {"o", VALUE, OUTPUT},
    {"L", VALUE, FOLDER},
    {"l", VALUE, LIBRARY},
};

typedef struct Reader {
    Module *module;
    LinkLine line;
    const char **folders;
    size_t folder_count;
    const char *level; // of optimisation
    bool whole_archive, shared, no_undefined;
} Reader;

static size_t count_words(char **words) {
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// Splits the text in place, by GNU's rules: quotes group, and a backslash takes the next character
// as it is. Returns where the next word goes.
static char **split_words(char *text, char **word) {
    static const char spaces[] = " \t\r\n";
    for (char *from = text + strspn(text, spaces); *from; from += strspn(from, spaces)) {
        char *to = *word++ = from;
        for (char quote = 0; *from && (quote || !strchr(spaces, *from)); from++) {
            if (*from == '\\' && from[1])
                *to++ = *++from;
            else if (*from == quote)
                quote = 0;
            else if (!quote && (*from == '"' || *from == '\''))
                quote = *from;
            else
                *to++ = *from;
        }
        from += *from != 0;
        *to = 0;
    }
    return word;
}

char **expand_response_files(char **words) {
    static const char mark[] = "\xef\xbb\xbf"; // of the byte order
    size_t count = count_words(words), most = count;
    char **texts = allocate(count + 1, sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        if (words[i][0] != '@')
            continue;
        size_t size;
        const char *data = read_file(words[i] + 1, INT32_MAX, &size);
        if (!data)
            fail(STATUS_ERROR, "cannot read %s: %s", words[i] + 1, strerror(errno));
        texts[i] = formatted("%.*s", (int)size, data);
        most += size;
    }
    char **expanded = allocate(most + 1, sizeof *expanded), **next = expanded;
    for (size_t i = 0; i < count; i++) {
        if (texts[i])
            next = split_words(texts[i] + (after(texts[i], mark) ? strlen(mark) : 0), next);
        else
            *next++ = words[i];
    }
    return expanded;
}

// Finds the flag at `**word` and its value, and moves on if that is the next word. Null if the flag
// is unknown or lacks its value.
static const struct Flag *match_flag(char ***word, const char **value) {
    bool two_dashes = (**word)[1] == '-';
    const char *name = **word + 1 + two_dashes;
    for (const struct Flag *flag = flags; flag < flags + sizeof flags / sizeof *flags; flag++) {
        const char *rest = after(name, flag->name);
        bool is_letter = !flag->name[1];
        if (!rest || (flag->form == ALONE && *rest) || (is_letter && two_dashes))
            continue;
        if (flag->form == VALUE && !*rest)
            *value = (*word)[1] ? *++*word : NULL;
        else
            *value = rest + (flag->form == VALUE && !is_letter && *rest == '=');
        return *value ? flag : NULL;
    }
    return NULL;
}

// Whether an option only guides LLVM's passes, or names a file for them to write beside the code.
static bool is_for_llvm_alone(const char *option) {
    static const char *const prefixes[] = {
        "save-temps",  "jobs=",           "dwo_dir=",         "opt-remarks-",
        "stats-file=", "sample-profile=", "cs-profile-path=", "unifiedlto"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (after(option, prefixes[i]))
            return true;
    return strcmp(option, "thinlto") == 0;
}

static void take_plugin_option(Reader *reader, const char *option) {
    Module *module = reader->module;
    const char *value;
    if ((value = after(option, "mcpu=")))
        module->cpu = value;
    else if ((value = after(option, "O")))
        reader->level = value;
    else if (option[0] == '-')
        module_take_llvm_flag(module, option);
    else if (!is_for_llvm_alone(option))
        module_refuse(module, "the linker's flag -plugin-opt=%s is not supported", option);
}

// The name of a library keeps its -l until all folders are known.
static void add_input(Reader *reader, const char *name) {
    reader->line.inputs[reader->line.input_count++] =
        (GfxcInput){.name = name, .flags = reader->whole_archive ? GFXC_INPUT_WHOLE_ARCHIVE : 0};
}

static void take_flag(Reader *reader, Meaning meaning, const char *value) {
    switch (meaning) {
    case IGNORED: break;
    case OUTPUT: reader->line.output = value; break;
    case FOLDER: reader->folders[reader->folder_count++] = value; break;
    case LIBRARY: add_input(reader, formatted("-l%s", value)); break;
    case WHOLE_ARCHIVE: reader->whole_archive = true; break;
    case NO_WHOLE_ARCHIVE: reader->whole_archive = false; break;
    case SHARED: reader->shared = true; break;
    case NO_UNDEFINED: reader->no_undefined = true; break;
    case OPTIMIZE: reader->module->optimize = true; break;
    case PLUGIN_OPTION: take_plugin_option(reader, value); break;
    case LLVM_FLAG: module_take_llvm_flag(reader->module, value); break;
    }
}

// -l:FILE names the file itself.
static const char *find_library(const Reader *reader, const char *name) {
    for (size_t i = 0; i < reader->folder_count; i++) {
        const char *path = name[0] == ':' ? formatted("%s/%s", reader->folders[i], name + 1)
                                          : formatted("%s/lib%s.a", reader->folders[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static void read_input(const Reader *reader, GfxcInput *input) {
    const char *library = after(input->name, "-l");
    const char *path = library ? find_library(reader, library) : input->name;
    if (!path)
        module_refuse(reader->module, "no folder of -L has the library %s", input->name);
    else if ((input->data = read_file(path, MOST_BYTES, &input->size)))
        input->name = path;
    else
        module_refuse(reader->module, "cannot read %s: %s", path, strerror(errno));
}

static const char *module_name(const LinkLine *line) {
    const char *path = line->input_count ? line->inputs[0].name : line->output;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return line->input_count > 1 ? formatted("%s and %zu more", name, line->input_count - 1) : name;
}

LinkLine read_link_line(char **words, Module *module) {
    size_t count = count_words(words);
    Reader reader = {.module = module,
                     .level = "2",
                     .line = {.output = "a.out", .inputs = allocate(count + 1, sizeof(GfxcInput))},
                     .folders = allocate(count + 1, sizeof(char *))};
    for (char **word = words; *word; word++) {
        const char *value;
        const struct Flag *flag;
        if ((*word)[0] != '-')
            add_input(&reader, *word);
        else if ((flag = match_flag(&word, &value)))
            take_flag(&reader, flag->meaning, value);
        else
            module_refuse(module, "the linker's flag %s is not supported", *word);
    }
    if (!reader.shared)
        module_refuse(module, "a link without -shared is not supported");
    module_set(module, "O", reader.level);
    // As in lld's link-time optimisation, calls between the inputs are inlined.
    if (reader.line.input_count > 1 && strcmp(reader.level, "0") != 0)
        module_set(module, "optimize", NULL);
    module_set(module, reader.no_undefined ? "no-undefined" : "allow-undefined", NULL);
    for (size_t i = 0; i < reader.line.input_count; i++)
        read_input(&reader, &reader.line.inputs[i]);
    module->name = module_name(&reader.line);
    return reader.line;
}
