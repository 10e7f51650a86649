// Reads the YAML that metadata is written in: maps and lists, by indentation or in brackets, and
// scalars of one line. It has no anchors and no block scalars.
#ifndef GFXC_ASSEMBLER_YAML_H
#define GFXC_ASSEMBLER_YAML_H

#include "assembler/source/preprocess.h"

typedef enum YamlKind { YAML_SCALAR, YAML_LIST, YAML_MAP } YamlKind;

typedef struct YamlNode {
    uint8_t kind;   // YamlKind
    bool is_string; // by its tag
    Location location;
    String key; // within a map
    String text;
    VECTOR(struct YamlNode) children;
} YamlNode;

// The preprocessor knows where the text stands. No more than `deepest` maps and lists may nest.
YamlNode read_yaml(const Preprocessor *preprocessor, String text, unsigned deepest);

#endif
