/* What identifies a shader, program or pipeline in either API, and its name in reports. */
#ifndef PCLK_INJECT_SHADER_IDENTITY_H
#define PCLK_INJECT_SHADER_IDENTITY_H

#include "inject/labels.h"

typedef struct shader_identity {
    /* Of code and specialisation, never of a handle, so it is equal in every run. That of a program
     * or pipeline is the sum of its stages' hashes, which depends on neither their order nor their
     * division into libraries. 0 if there is no code. */
    uint64_t hash;
    uint64_t activity_id; /* its inject_activity.object, or 0; objects may have equal hashes */
    char debug_name[INJECT_LABEL_SIZE]; /* "" if it has none */
    bool is_name_inherited;             /* `debug_name` is that of a stage or library */
} shader_identity;

typedef struct shader_name {
    char text[INJECT_LABEL_SIZE];
} shader_name;

/* Returns a new value for `activity_id`. */
uint64_t shader_identity_allocate_id(void);

/* The debug name, or else eight hexadecimal digits of the hash. */
shader_name shader_identity_get_name(const shader_identity *identity);

/* Copies up to `length` bytes of `name`, which may be NULL. Returns whether the name changed. */
bool shader_identity_set_name(shader_identity *identity, const char *name, size_t length);

/* Adds a stage or library. Unless `identity` has a name of its own, it takes that of `part` if it
 * has none yet or if `is_main_part`, which holds for a fragment shader. */
void shader_identity_add_part(shader_identity *identity, const shader_identity *part,
                              bool is_main_part);

/* Reports a compile of `identity` that began at `begin_ns`; see inject_activity_end. */
void shader_identity_report_compile(const shader_identity *identity, int64_t begin_ns,
                                    bool is_continuation);

#endif
