#include "base/lines.h"

const LineMark *lines_find(const SourceLines *lines, Location location, const LineMark *hint) {
    const LineMark *first = lines->marks.items;
    uint32_t count = lines->marks.count;
    if (!count || location < first->location)
        return NULL;
    if (hint && hint->location <= location &&
        (hint == first + count - 1 || location < hint[1].location))
        return hint;
    for (; count > 1; count -= count / 2)
        first += first[count / 2].location <= location ? count / 2 : 0;
    return first;
}
