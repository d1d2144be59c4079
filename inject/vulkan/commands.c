/* Tracks command pools and command buffers from allocation to release. */
#include "inject/vulkan/commands.h"

/* A game may label every draw, so only this many labels inside render passes are timed. */
constexpr int PRIMARY_LABEL_BUDGET = 128;
constexpr int SECONDARY_LABEL_BUDGET = 8;

/* Vulkan requires external synchronization of a pool, which also protects its lists. */
typedef struct layer_pool {
    uint32_t queue_family;
    /* A reset visits only the buffers begun since the previous one, not the idle ones. */
    layer_command_buffer *begun, *idle;
} layer_pool;

/* Avoids the table's lock for consecutive commands in one command buffer. */
static PCLK_THREAD_LOCAL struct {
    VkCommandBuffer handle;
    layer_command_buffer *buffer;
    uint32_t generation;
} last_lookup;
static _Atomic uint32_t generation; /* changes whenever a record is freed */

static pclk_hash_key get_buffer_key(VkCommandBuffer handle)
{
    return (pclk_hash_key){(uintptr_t)handle, VK_OBJECT_TYPE_COMMAND_BUFFER};
}

static layer_command_buffer *find_buffer(layer_device *device, VkCommandBuffer handle)
{
    const uint32_t current = atomic_load_explicit(&generation, memory_order_relaxed);
    if (last_lookup.handle != handle || last_lookup.generation != current || !last_lookup.buffer)
        last_lookup = (typeof(last_lookup)){
            handle, layer_table_find(&device->commands, get_buffer_key(handle)), current};
    return last_lookup.buffer;
}

layer_command_buffer *layer_find_timed_buffer(layer_device *device, VkCommandBuffer handle)
{
    layer_command_buffer *buffer = find_buffer(device, handle);
    return buffer && buffer->state.is_timed ? buffer : nullptr;
}

static layer_pool *find_pool(layer_device *device, VkCommandPool handle)
{
    return layer_table_find(&device->commands, LAYER_KEY(COMMAND_POOL, handle));
}

static void discard_passes(layer_command_buffer *buffer)
{
    if (buffer->state.is_timed && buffer->state.timer)
        pclk_vk_commands_forget(buffer->state.timer, buffer->handle);
    buffer->state.is_timed = false;
}

/* Unlinks `buffer` from its list, if it is in one, and prepends it to `list` unless that is NULL.
 */
static void move_buffer(layer_command_buffer *buffer, layer_command_buffer **list)
{
    if (buffer->link)
        *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    buffer->link = list;
    buffer->next = list ? *list : nullptr;
    if (buffer->next)
        buffer->next->link = &buffer->next;
    if (list)
        *list = buffer;
}

static void remove_buffer(layer_command_buffer *buffer)
{
    discard_passes(buffer);
    move_buffer(buffer, nullptr);
    atomic_fetch_add_explicit(&generation, 1, memory_order_relaxed);
    layer_table_remove(&buffer->device->commands, get_buffer_key(buffer->handle));
}

void layer_clear_command_buffers(layer_device *device)
{
    atomic_fetch_add_explicit(&generation, 1, memory_order_relaxed);
    layer_table_clear(&device->commands);
}

/* --- Pools. The command buffers of a pool without a record are not timed. --- */

VkResult layer_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkCommandPool *out_handle)
{
    layer_device *device = layer_get_device(handle);
    const VkResult result = device->next.CreateCommandPool(handle, info, allocator, out_handle);
    const uint32_t family = info->queueFamilyIndex;
    const bool is_timed = device->timer && family < 32 && device->timed_families >> family & 1;
    const bool is_linked = !device->is_intercepted && device->instance->reports_draws;
    if (result == VK_SUCCESS && (is_timed || is_linked) &&
        !(info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        layer_table_insert(&device->commands, LAYER_KEY(COMMAND_POOL, *out_handle),
                           &(layer_pool){.queue_family = family}, sizeof(layer_pool));
    return result;
}

VkResult layer_ResetCommandPool(VkDevice handle, VkCommandPool pool_handle,
                                VkCommandPoolResetFlags flags)
{
    layer_device *device = layer_get_device(handle);
    for (layer_pool *pool = find_pool(device, pool_handle); pool && pool->begun;) {
        discard_passes(pool->begun);
        move_buffer(pool->begun, &pool->idle);
    }
    return device->next.ResetCommandPool(handle, pool_handle, flags);
}

void layer_DestroyCommandPool(VkDevice handle, VkCommandPool object,
                              const VkAllocationCallbacks *allocator)
{
    layer_device *device = layer_get_device(handle);
    layer_pool *pool = find_pool(device, object);
    while (pool && (pool->begun || pool->idle))
        remove_buffer(pool->begun ? pool->begun : pool->idle);
    layer_table_remove(&device->commands, LAYER_KEY(COMMAND_POOL, object));
    device->next.DestroyCommandPool(handle, object, allocator);
}

/* --- Buffers --- */

VkResult layer_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                      VkCommandBuffer *buffers)
{
    layer_device *device = layer_get_device(handle);
    const VkResult result = device->next.AllocateCommandBuffers(handle, info, buffers);
    layer_pool *pool = result == VK_SUCCESS ? find_pool(device, info->commandPool) : nullptr;
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++) {
        const bool is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        const layer_command_buffer record = {
            .handle = buffers[i], .device = device, .pool = pool, .is_secondary = is_secondary};
        layer_command_buffer *buffer = layer_table_insert(
            &device->commands, get_buffer_key(buffers[i]), &record, sizeof record);
        if (buffer)
            move_buffer(buffer, &pool->idle);
    }
    return result;
}

void layer_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                              const VkCommandBuffer *buffers)
{
    layer_device *device = layer_get_device(handle);
    for (uint32_t i = 0; i < count; i++) {
        layer_command_buffer *buffer = find_buffer(device, buffers[i]);
        if (buffer)
            remove_buffer(buffer);
    }
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

VkResult layer_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    layer_device *device = layer_get_device(handle);
    layer_command_buffer *buffer = find_buffer(device, handle);
    if (buffer)
        discard_passes(buffer);
    return device->next.ResetCommandBuffer(handle, flags);
}

static unsigned get_timer_flags(const layer_command_buffer *buffer, VkCommandBufferUsageFlags usage)
{
    unsigned flags = buffer->is_secondary ? PCLK_VK_SECONDARY : 0;
    if (!(usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
        flags |= PCLK_VK_REUSABLE;
    if (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)
        flags |= PCLK_VK_SIMULTANEOUS;
    return flags;
}

/* True before the first present too, since a game may record once and resubmit every frame. */
static bool may_be_measured(void)
{
    return inject_is_enabled() && !inject_is_measuring(INJECT_API_GL);
}

VkResult layer_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    layer_device *device = layer_get_device(handle);
    const VkResult result = device->next.BeginCommandBuffer(handle, info);
    layer_command_buffer *buffer = find_buffer(device, handle);
    if (!buffer)
        return result;
    pclk_vk *timer = may_be_measured() ? device->timer : nullptr;
    if (result != VK_SUCCESS || !timer)
        discard_passes(buffer);
    if (result != VK_SUCCESS || !(timer || (device->instance->reports_draws && inject_is_linked())))
        return result;
    move_buffer(buffer, &buffer->pool->begun);
    if (timer)
        pclk_vk_commands_begin(timer, handle, buffer->pool->queue_family,
                               get_timer_flags(buffer, info->flags));
    buffer->state = (layer_command_state){
        .timer = timer,
        .label_budget = buffer->is_secondary ? SECONDARY_LABEL_BUDGET : PRIMARY_LABEL_BUDGET};
    inject_clear_pass_history(&buffer->history);
    if (device->instance->reports_draws)
        layer_begin_draws(buffer, info);
    buffer->state.is_timed = timer || buffer->state.is_detailed;
    if (buffer->state.is_timed && buffer->is_secondary &&
        info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
        layer_continue_rendering(buffer, info);
    return result;
}

VkResult layer_EndCommandBuffer(VkCommandBuffer handle)
{
    layer_device *device = layer_get_device(handle);
    layer_command_buffer *buffer = layer_find_timed_buffer(device, handle);
    if (buffer)
        layer_end_open_passes(buffer);
    return device->next.EndCommandBuffer(handle);
}
