#include "inject/gl/share_groups.h"

#include "inject/activity.h"
#include "inject/gl/shaders.h"

#include <stdlib.h>

PCLK_THREAD_LOCAL group_member *share_groups_current;

/* The static functions below require `lock`. */
static pclk_mutex lock;
static pclk_hash_map members;

static pclk_hash_key get_key(const void *handle)
{
    return (pclk_hash_key){.id = (uintptr_t)handle};
}

static void release_member(group_member *member)
{
    if (!member || --member->reference_count)
        return;
    if (!--member->group->context_count) {
        shaders_clear_group(member->group);
        free(member->group);
    }
    shaders_clear_pipelines(member);
    free(member);
}

/* Returns NULL when out of memory; the context's compiles are then timed without names. */
static group_member *insert_member(window_system system, const void *display, const void *handle,
                                   const group_member *shared)
{
    group_member *member = calloc(1, sizeof *member);
    share_group *group = shared ? shared->group : calloc(1, sizeof *group);
    if (!member || !group || !pclk_hash_map_insert(&members, get_key(handle), member)) {
        free(member);
        if (!shared)
            free(group);
        return nullptr;
    }
    member->system = system;
    member->display = display;
    member->reference_count = 1;
    member->group = group;
    group->context_count++;
    return member;
}

void share_groups_add_context(window_system system, const void *display, const void *handle,
                              const void *shared_handle)
{
    if (!handle || !inject_activity_is_enabled())
        return;
    pclk_mutex_lock(&lock);
    /* XCloseDisplay destroys contexts without a hook, so the handle may have a stale record. */
    release_member(pclk_hash_map_remove(&members, get_key(handle)));
    insert_member(system, display, handle, pclk_hash_map_find(&members, get_key(shared_handle)));
    pclk_mutex_unlock(&lock);
}

void share_groups_switch_context(window_system system, const void *display, const void *handle)
{
    /* Releasing an EGL context leaves a GLX context current, and the reverse. */
    if (!handle && (!share_groups_current || share_groups_current->system != system))
        return;
    if (!inject_activity_is_enabled()) {
        share_groups_current = nullptr;
        return;
    }
    pclk_mutex_lock(&lock);
    group_member *member = pclk_hash_map_find(&members, get_key(handle));
    if (handle && !member)
        member = insert_member(system, display, handle, nullptr);
    if (member)
        member->reference_count++;
    release_member(share_groups_current);
    share_groups_current = member;
    pclk_mutex_unlock(&lock);
}

void share_groups_remove_context(const void *display, const void *handle)
{
    if (!inject_activity_is_enabled())
        return;
    pclk_mutex_lock(&lock);
    release_member(pclk_hash_map_remove(&members, get_key(handle)));
    for (size_t i = 0; !handle && i < members.capacity;) {
        const group_member *member = members.entries[i].value;
        /* A removal may move another entry to this index. */
        if (member && member->display == display)
            release_member(pclk_hash_map_remove(&members, members.entries[i].key));
        else
            i++;
    }
    pclk_mutex_unlock(&lock);
}
