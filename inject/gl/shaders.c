#include "inject/gl/shaders.h"

#include "inject/activity.h"
#include "util/array.h"

/* A shader or a program; GL gives them one namespace. */
typedef struct shader_object {
    GLuint name;
    uint32_t reference_count; /* its name, and each program that it is attached to */
    shader_identity identity;
    GLenum type;
    PCLK_ARRAY(shader_code) codes; /* only while shaders are saved */
    bool was_linked;
    PCLK_ARRAY(struct shader_object *) attached;
    uint32_t first_linked_count;
    uint64_t first_linked_ids[MAX_LINKED_SHADERS];
} shader_object;

static pclk_hash_key get_key(GLuint name)
{
    return (pclk_hash_key){.id = name};
}

/* --- Records --- */

static share_group *lock_group(void)
{
    /* In a forked child the lock may never be released. */
    if (!share_groups_current || !inject_activity_is_enabled())
        return nullptr;
    pclk_mutex_lock(&share_groups_current->group->lock);
    return share_groups_current->group;
}

static void unlock_group(share_group *const *group)
{
    if (*group)
        pclk_mutex_unlock(&(*group)->lock);
}

/* `group` is NULL without a context. */
#define LOCK_GROUP_IN_SCOPE(group) \
    [[gnu::cleanup(unlock_group)]] share_group *const group = lock_group()

static shader_object *find_object(const share_group *group, GLuint name)
{
    return group ? pclk_hash_map_find(&group->shaders, get_key(name)) : nullptr;
}

/* Inserts a zeroed record of `size` bytes. Returns NULL when out of memory. */
static void *insert_record(pclk_hash_map *map, GLuint name, size_t size)
{
    void *record = calloc(1, size);
    if (record && pclk_hash_map_insert(map, get_key(name), record))
        return record;
    free(record);
    return nullptr;
}

static shader_object *find_or_insert_object(share_group *group, GLuint name)
{
    shader_object *object = find_object(group, name);
    if (object || !group || !name)
        return object;
    object = insert_record(&group->shaders, name, sizeof *object);
    if (object)
        *object = (shader_object){name, .reference_count = 1};
    return object;
}

static void clear_codes(shader_object *object)
{
    while (object->codes.count)
        free(object->codes.items[--object->codes.count].bytes);
}

static void release_object(shader_object *object)
{
    if (!object || --object->reference_count)
        return;
    for (size_t i = 0; i < object->attached.count; i++)
        release_object(object->attached.items[i]);
    free((void *)object->attached.items);
    clear_codes(object);
    free(object->codes.items);
    free(object);
}

void shaders_clear_group(share_group *group)
{
    for (size_t i = 0; i < group->shaders.capacity; i++)
        release_object(group->shaders.entries[i].value);
    free(group->shaders.entries);
}

shader_identity shaders_get_identity(GLuint object)
{
    LOCK_GROUP_IN_SCOPE(group);
    const shader_object *record = find_object(group, object);
    return record ? record->identity : (shader_identity){};
}

void shaders_create_shader(GLuint shader, GLenum type)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *record = find_or_insert_object(group, shader);
    if (record)
        record->type = type;
}

void shaders_delete(GLuint object)
{
    LOCK_GROUP_IN_SCOPE(group);
    if (group)
        release_object(pclk_hash_map_remove(&group->shaders, get_key(object)));
}

bool shaders_set_label(GLuint object, const GLchar *label, GLsizei length)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *record = find_or_insert_object(group, object);
    if (group)
        group->generation++;
    return record && shader_identity_set_name(&record->identity, label,
                                              length < 0 ? SIZE_MAX : (size_t)length);
}

/* --- Code --- */

uint64_t shaders_hash_binary(const void *binary, GLsizei length)
{
    return binary && length > 0 ? pclk_hash_combine(0, pclk_hash_bytes(binary, (size_t)length)) : 0;
}

uint64_t shaders_hash_source(GLsizei count, const GLchar *const *strings, const GLint *lengths)
{
    uint64_t hash = 0;
    for (GLsizei i = 0; strings && i < count && strings[i]; i++)
        hash = pclk_hash_combine(hash, lengths && lengths[i] >= 0
                                           ? pclk_hash_bytes(strings[i], (size_t)lengths[i])
                                           : pclk_hash_text(strings[i]));
    return hash;
}

void shaders_set_hash(GLuint object, uint64_t hash)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *record = find_or_insert_object(group, object);
    if (!group || !record)
        return;
    group->generation++;
    record->identity.hash = hash;
    record->identity.activity_id = shader_identity_allocate_id();
    record->was_linked = false;
    record->first_linked_count = 0;
}

void shaders_specialize(GLuint shader, const GLchar *entry_point, GLuint count,
                        const GLuint *indices, const GLuint *values)
{
    uint64_t specialization_hash = entry_point ? pclk_hash_text(entry_point) : 0;
    for (GLuint i = 0; indices && values && i < count; i++)
        specialization_hash += pclk_hash_combine(0, (uint64_t)indices[i] << 32 | values[i]);
    shaders_set_hash(shader,
                     pclk_hash_combine(shaders_get_identity(shader).hash, specialization_hash));
}

/* Takes ownership of `code.bytes`. `object` may be NULL. */
static void append_code(shader_object *object, shader_code code)
{
    if (!object || !code.bytes || !pclk_array_append(&object->codes, code))
        free(code.bytes);
}

static void copy_codes(shader_object *program, const shader_object *shader)
{
    for (size_t i = 0; i < shader->codes.count; i++) {
        shader_code copy = shader->codes.items[i];
        copy.bytes = malloc(copy.size + 1);
        if (copy.bytes)
            memcpy(copy.bytes, shader->codes.items[i].bytes, copy.size);
        append_code(program, copy);
    }
}

void shaders_set_code(GLuint object, shader_code code)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *record = find_object(group, object);
    if (record) {
        clear_codes(record);
        code.type = code.type ? code.type : record->type;
    }
    append_code(record, code);
}

void shaders_visit_code(GLuint program, shader_code_visitor *visit, uint64_t hash)
{
    LOCK_GROUP_IN_SCOPE(group);
    const shader_object *record = find_object(group, program);
    for (size_t i = 0; record && i < record->codes.count; i++) {
        const shader_code *codes = record->codes.items;
        uint32_t index = 0;
        for (size_t j = 0; j < i; j++)
            index += codes[j].type == codes[i].type;
        visit(&codes[i], index, hash);
    }
}

/* --- Programs --- */

static size_t find_attachment_index(const shader_object *program, GLuint shader)
{
    size_t index = 0;
    while (index < program->attached.count && program->attached.items[index]->name != shader)
        index++;
    return index;
}

void shaders_attach(GLuint program, GLuint shader)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *parent = find_or_insert_object(group, program);
    shader_object *child = find_object(group, shader);
    /* GL rejects a repeat, and a program as `shader`, which could make a reference cycle. */
    if (parent && child && child != parent && !child->attached.count &&
        find_attachment_index(parent, shader) == parent->attached.count &&
        pclk_array_append(&parent->attached, child))
        child->reference_count++;
}

void shaders_detach(GLuint program, GLuint shader)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *parent = find_object(group, program);
    const size_t index = parent ? find_attachment_index(parent, shader) : 0;
    if (!parent || index == parent->attached.count)
        return;
    release_object(parent->attached.items[index]);
    parent->attached.items[index] = parent->attached.items[--parent->attached.count];
}

void shaders_link(GLuint program)
{
    LOCK_GROUP_IN_SCOPE(group);
    shader_object *parent = find_object(group, program);
    if (!parent)
        return;
    group->generation++;
    parent->identity.hash = 0;
    parent->identity.activity_id = shader_identity_allocate_id();
    parent->first_linked_count = 0;
    clear_codes(parent);
    for (size_t i = 0; i < parent->attached.count; i++) {
        shader_object *child = parent->attached.items[i];
        shader_identity_add_part(&parent->identity, &child->identity,
                                 child->type == GL_FRAGMENT_SHADER);
        if (!child->was_linked && parent->first_linked_count < MAX_LINKED_SHADERS)
            parent->first_linked_ids[parent->first_linked_count++] = child->identity.activity_id;
        child->was_linked = true;
        copy_codes(parent, child);
    }
}

uint32_t shaders_list_first_linked(GLuint program, uint64_t ids[MAX_LINKED_SHADERS])
{
    LOCK_GROUP_IN_SCOPE(group);
    const shader_object *record = find_object(group, program);
    if (!record)
        return 0;
    memcpy(ids, record->first_linked_ids, sizeof record->first_linked_ids);
    return record->first_linked_count;
}

/* --- Program pipelines, which contexts do not share --- */

const GLuint *shaders_get_pipeline_stages(void)
{
    const group_member *member = share_groups_current;
    return member ? pclk_hash_map_find(&member->pipelines, get_key(member->pipeline)) : nullptr;
}

void shaders_set_pipeline_stages(GLuint pipeline, GLbitfield stages, GLuint program)
{
    if (!share_groups_current || !pipeline)
        return;
    pclk_hash_map *pipelines = &share_groups_current->pipelines;
    GLuint *programs = pclk_hash_map_find(pipelines, get_key(pipeline));
    if (!programs)
        programs = insert_record(pipelines, pipeline, SHADER_STAGE_COUNT * sizeof *programs);
    for (int stage = 0; programs && stage < SHADER_STAGE_COUNT; stage++)
        if (stages >> stage & 1)
            programs[stage] = program;
}

void shaders_delete_pipelines(GLsizei count, const GLuint *pipelines)
{
    for (GLsizei i = 0; share_groups_current && pipelines && i < count; i++)
        free(pclk_hash_map_remove(&share_groups_current->pipelines, get_key(pipelines[i])));
}

void shaders_clear_pipelines(group_member *member)
{
    for (size_t i = 0; i < member->pipelines.capacity; i++)
        free(member->pipelines.entries[i].value);
    free(member->pipelines.entries);
}
