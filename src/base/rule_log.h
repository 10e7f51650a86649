// Counts the rewrites that fire in one function, for --report.
#ifndef GFXC_BASE_RULE_LOG_H
#define GFXC_BASE_RULE_LOG_H

#include "base/arena.h"

typedef struct FiredRule {
    const char *text; // a string literal
    uint32_t count;
} FiredRule;

typedef struct RuleLog {
    Arena *arena;
    VECTOR(FiredRule) rules; // in the order that they first fired
} RuleLog;

// Either may be null. Returns whether there is a rule.
static inline bool log_rule(RuleLog *log, const char *text) {
    if (!log || !text)
        return text != NULL;
    uint32_t at = 0;
    while (at < log->rules.count && strcmp(log->rules.items[at].text, text) != 0)
        at++;
    if (at == log->rules.count)
        PUSH(log->arena, log->rules, (FiredRule){text, 0});
    log->rules.items[at].count++;
    return true;
}

#endif
