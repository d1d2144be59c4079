#include "inject/shader_identity.h"

#include "inject/activity.h"
#include "util/string_buffer.h"

#include <stdatomic.h>
#include <string.h>

uint64_t shader_identity_allocate_id(void)
{
    static _Atomic uint64_t latest_id;
    return ++latest_id;
}

shader_name shader_identity_get_name(const shader_identity *identity)
{
    shader_name name;
    if (identity->debug_name[0])
        memcpy(name.text, identity->debug_name, sizeof name.text);
    else
        pclk_format(name.text, sizeof name.text, "%08x", (unsigned)(identity->hash >> 32));
    return name;
}

bool shader_identity_set_name(shader_identity *identity, const char *name, size_t length)
{
    char text[INJECT_LABEL_SIZE];
    inject_copy_label(name ? name : "", length, text);
    const bool has_changed = strcmp(text, identity->debug_name) != 0;
    memcpy(identity->debug_name, text, strlen(text) + 1);
    identity->is_name_inherited = false;
    return has_changed;
}

void shader_identity_add_part(shader_identity *identity, const shader_identity *part,
                              bool is_main_part)
{
    identity->hash += part->hash;
    if (part->debug_name[0] &&
        (!identity->debug_name[0] || (identity->is_name_inherited && is_main_part))) {
        memcpy(identity->debug_name, part->debug_name, sizeof identity->debug_name);
        identity->is_name_inherited = true;
    }
}

void shader_identity_report_compile(const shader_identity *identity, int64_t begin_ns,
                                    bool is_continuation)
{
    const shader_name name = shader_identity_get_name(identity);
    inject_activity_end(begin_ns, &(inject_activity){.kind = PCLK_OPERATION_COMPILE,
                                                     .object = identity->activity_id,
                                                     .name = name.text,
                                                     .is_continuation = is_continuation});
}
