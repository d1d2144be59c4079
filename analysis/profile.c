#include "analysis/profile.h"

#include "os/os.h"

constexpr uint32_t MAX_STACK_DEPTH = 1024;

typedef enum key_kind : uint32_t {
    KEY_FUNCTION_ID,
    KEY_STACK_ID,
    KEY_THREAD_NAME,
    KEY_MODULE_NAME,
    KEY_FUNCTION_NAME,
    KEY_CALL
} key_kind;

/* A thread, module or function. Those with equal names are one. */
typedef struct pclk_profile_name {
    key_kind kind;
    uint32_t index;
    const struct pclk_profile_name *module; /* of a function */
    char text[];
} profile_name;

typedef struct profile_stack {
    const struct profile_stack *caller;
    const profile_name *function;
    uint32_t depth;
} profile_stack;

/* A node of the call tree. A root is a thread. */
typedef struct pclk_profile_call {
    const struct pclk_profile_call *caller;
    const profile_name *name;
    uint32_t index, depth;
    uint64_t self_sample_count;
} profile_call;

/* --- Accumulating. The functions that return pointers return NULL when out of memory. --- */

static void *find_value(const pclk_profile *profile, key_kind kind, uint64_t id)
{
    return pclk_hash_map_find(&profile->index, (pclk_hash_key){id, kind});
}

static bool insert_value(pclk_profile *profile, key_kind kind, uint64_t id, void *value)
{
    return value && pclk_hash_map_insert(&profile->index, (pclk_hash_key){id, kind}, value);
}

static profile_name *intern_name(pclk_profile *profile, key_kind kind, const char *text,
                                 const profile_name *module)
{
    const uint64_t hash = pclk_hash_combine(pclk_hash_text(text), module ? module->index : 0);
    profile_name *name = find_value(profile, kind, hash);
    if (name)
        return name;
    const size_t size = strlen(text) + 1;
    name = pclk_arena_allocate(&profile->arena, 1, sizeof *name + size);
    if (!pclk_array_reserve(&profile->names, 1U) || !insert_value(profile, kind, hash, name))
        return nullptr;
    *name = (profile_name){kind, (uint32_t)profile->names.count, module};
    memcpy(name->text, text, size);
    return profile->names.items[profile->names.count++] = name;
}

static profile_call *intern_call(pclk_profile *profile, const profile_call *caller,
                                 const profile_name *name)
{
    const uint64_t id = (caller ? (uint64_t)(caller->index + 1) << 32 : 0) | name->index;
    profile_call *call = find_value(profile, KEY_CALL, id);
    if (call)
        return call;
    call = pclk_arena_allocate(&profile->arena, 1, sizeof *call);
    if (!pclk_array_reserve(&profile->calls, 1U) || !insert_value(profile, KEY_CALL, id, call))
        return nullptr;
    *call = (profile_call){caller, name, (uint32_t)profile->calls.count,
                           caller ? caller->depth + 1 : 0, 0};
    return profile->calls.items[profile->calls.count++] = call;
}

static bool store_definition(pclk_profile *profile, const pclk_item *item, size_t size)
{
    void *copy = pclk_arena_allocate(&profile->arena, 1, size);
    return copy && pclk_array_append(
                       &profile->definitions,
                       (pclk_item){.kind = item->kind, .head = memcpy(copy, item->head, size)});
}

static bool add_function(pclk_profile *profile, const pclk_item *item)
{
    const pclk_function_record *function = item->function;
    if (find_value(profile, KEY_FUNCTION_ID, function->id))
        return true;
    const profile_name *module = intern_name(profile, KEY_MODULE_NAME, function->module, nullptr);
    return module && store_definition(profile, item, sizeof *function) &&
           insert_value(profile, KEY_FUNCTION_ID, function->id,
                        intern_name(profile, KEY_FUNCTION_NAME, function->name, module));
}

static bool add_stack(pclk_profile *profile, const pclk_item *item)
{
    const pclk_stack_record *record = item->stack;
    const profile_name *function = find_value(profile, KEY_FUNCTION_ID, record->function_id);
    const profile_stack *caller = find_value(profile, KEY_STACK_ID, record->caller_id);
    if (!record->id || !function || (record->caller_id && !caller) ||
        (caller && caller->depth == MAX_STACK_DEPTH) ||
        find_value(profile, KEY_STACK_ID, record->id))
        return true;
    profile_stack *stack = pclk_arena_allocate(&profile->arena, 1, sizeof *stack);
    if (stack)
        *stack = (profile_stack){caller, function, caller ? caller->depth + 1 : 1};
    return store_definition(profile, item, sizeof *record) &&
           insert_value(profile, KEY_STACK_ID, record->id, stack);
}

static profile_call *intern_path(pclk_profile *profile, profile_call *root,
                                 const profile_stack *stack)
{
    const profile_name *functions[MAX_STACK_DEPTH];
    size_t depth = 0;
    for (; stack; stack = stack->caller)
        functions[depth++] = stack->function;
    profile_call *call = root;
    while (call && depth > 0)
        call = intern_call(profile, call, functions[--depth]);
    return call;
}

static bool add_batch(pclk_profile *profile, const pclk_item *item)
{
    const pclk_stack_batch *batch = item->batch;
    const profile_name *thread = intern_name(profile, KEY_THREAD_NAME, batch->thread, nullptr);
    profile_call *root = thread ? intern_call(profile, nullptr, thread) : nullptr;
    if (!root)
        return false;
    for (uint32_t i = 0; i < batch->stack_count; i++) {
        const pclk_stack_samples *samples = &item->stack_samples[i];
        profile_call *call =
            intern_path(profile, root, find_value(profile, KEY_STACK_ID, samples->stack_id));
        if (!call)
            return false;
        call->self_sample_count += samples->sample_count;
    }
    /* The batches of all threads share their intervals. */
    const int64_t begin_ns = profile->duration_ns > 0
                                 ? PCLK_MAX(batch->begin_ns, profile->last_end_ns)
                                 : batch->begin_ns;
    if (batch->end_ns > begin_ns) {
        profile->duration_ns += (double)(batch->end_ns - begin_ns);
        profile->last_end_ns = batch->end_ns;
    }
    profile->period_ns = batch->period_ns;
    return true;
}

bool pclk_profile_add(pclk_profile *profile, const pclk_item *item)
{
    return item->kind == PCLK_ITEM_FUNCTION ? add_function(profile, item)
           : item->kind == PCLK_ITEM_STACK  ? add_stack(profile, item)
                                            : add_batch(profile, item);
}

void pclk_profile_clear(pclk_profile *profile)
{
    for (size_t i = 0; i < profile->calls.count; i++)
        profile->calls.items[i]->self_sample_count = 0;
    profile->duration_ns = 0;
}

void pclk_profile_free(pclk_profile *profile)
{
    pclk_arena_free(profile->arena);
    free(profile->index.entries);
    free(profile->definitions.items);
    free(profile->names.items);
    free(profile->calls.items);
}

/* --- Summarising --- */

typedef struct call_total {
    const profile_call *call;
    uint64_t sample_count;
} call_total;

typedef struct name_total {
    pclk_sampled_function function;
    const profile_call *last_leaf; /* counts a recursive function once for each stack */
} name_total;

typedef struct summary_builder {
    const pclk_profile *profile;
    pclk_profile_summary *summary;
    pclk_arena **arena;
    call_total *calls; /* by call index, and later sorted */
    name_total *names;
    uint32_t *next_positions; /* by call index: where its next callee goes in the preorder */
} summary_builder;

static void count_name(summary_builder *builder, const profile_name *name, const profile_call *leaf,
                       bool is_self)
{
    name_total *total = &builder->names[name->index];
    total->function.self_sample_count += is_self ? leaf->self_sample_count : 0;
    total->function.sample_count += total->last_leaf != leaf ? leaf->self_sample_count : 0;
    total->last_leaf = leaf;
}

static void count_samples(summary_builder *builder)
{
    const pclk_profile *profile = builder->profile;
    for (size_t i = 0; i < profile->calls.count; i++) {
        const profile_call *leaf = builder->calls[i].call = profile->calls.items[i];
        builder->summary->sample_count += leaf->self_sample_count;
        for (const profile_call *call = leaf; call && leaf->self_sample_count;
             call = call->caller) {
            builder->calls[call->index].sample_count += leaf->self_sample_count;
            count_name(builder, call->name, leaf, call == leaf);
            if (call->name->module)
                count_name(builder, call->name->module, leaf, call == leaf);
        }
    }
}

static void set_shares(const pclk_profile *profile, pclk_sampled_function *function)
{
    const double sample_share = (double)profile->period_ns / profile->duration_ns;
    function->share = (double)function->sample_count * sample_share;
    function->self_share = (double)function->self_sample_count * sample_share;
}

static int compare_functions(const void *left, const void *right)
{
    const pclk_sampled_function *a = left, *b = right;
    if (a->self_sample_count != b->self_sample_count)
        return a->self_sample_count < b->self_sample_count ? 1 : -1;
    if (a->sample_count != b->sample_count)
        return a->sample_count < b->sample_count ? 1 : -1;
    return strcmp(a->name, b->name);
}

static bool list_names(summary_builder *builder)
{
    const pclk_profile *profile = builder->profile;
    pclk_profile_summary *summary = builder->summary;
    for (size_t i = 0; i < profile->names.count; i++) {
        const profile_name *name = profile->names.items[i];
        pclk_sampled_function *function = &builder->names[i].function;
        if (!function->sample_count)
            continue;
        const size_t size = strlen(name->text) + 1;
        char *text = pclk_arena_allocate(builder->arena, size, 1);
        if (!text)
            return false;
        function->name = memcpy(text, name->text, size);
        /* A module has a lower index than its functions. */
        function->module = name->module ? builder->names[name->module->index].function.name
                           : name->kind == KEY_MODULE_NAME ? text
                                                           : "";
        set_shares(profile, function);
        if (name->kind == KEY_FUNCTION_NAME)
            summary->functions[summary->function_count++] = *function;
        else if (name->kind == KEY_MODULE_NAME)
            summary->modules[summary->module_count++] = *function;
    }
    qsort(summary->functions, summary->function_count, sizeof *summary->functions,
          compare_functions);
    qsort(summary->modules, summary->module_count, sizeof *summary->modules, compare_functions);
    return true;
}

/* A caller has at least the samples of a callee and a lower index, so it sorts first. */
static int compare_calls(const void *left, const void *right)
{
    const call_total *a = left, *b = right;
    if (a->sample_count != b->sample_count)
        return a->sample_count < b->sample_count ? 1 : -1;
    return (a->call->index > b->call->index) - (a->call->index < b->call->index);
}

static void list_calls(summary_builder *builder)
{
    const size_t count = builder->profile->calls.count;
    /* Until a call is positioned, its element holds the size of its subtree. */
    uint32_t *positions = builder->next_positions;
    for (size_t i = count; i-- > 0;) {
        const profile_call *caller = builder->calls[i].call->caller;
        positions[i] += builder->calls[i].sample_count > 0;
        *(caller ? &positions[caller->index] : &builder->summary->call_count) += positions[i];
    }
    qsort(builder->calls, count, sizeof *builder->calls, compare_calls);
    uint32_t next_root_position = 0;
    for (size_t i = 0; i < count && builder->calls[i].sample_count > 0; i++) {
        const profile_call *call = builder->calls[i].call;
        uint32_t *next = call->caller ? &positions[call->caller->index] : &next_root_position;
        const uint32_t position = *next;
        *next += positions[call->index];
        positions[call->index] = position + 1;
        pclk_sampled_call *result = &builder->summary->calls[position];
        *result = (pclk_sampled_call){builder->names[call->name->index].function, call->depth};
        result->function.sample_count = builder->calls[i].sample_count;
        result->function.self_sample_count = call->self_sample_count;
        set_shares(builder->profile, &result->function);
    }
}

bool pclk_profile_summarise(const pclk_profile *profile, pclk_profile_summary *summary,
                            pclk_arena **arena)
{
    *summary = (pclk_profile_summary){};
    if (profile->duration_ns <= 0)
        return true;
    const size_t call_count = profile->calls.count, name_count = profile->names.count;
    pclk_arena *scratch = nullptr;
    summary_builder builder = {
        .profile = profile,
        .summary = summary,
        .arena = arena,
        .calls = pclk_arena_allocate(&scratch, call_count, sizeof *builder.calls),
        .names = pclk_arena_allocate(&scratch, name_count, sizeof *builder.names),
        .next_positions = pclk_arena_allocate(&scratch, call_count, sizeof(uint32_t))};
    summary->sample_period_ms = (double)profile->period_ns / 1e6;
    summary->calls = pclk_arena_allocate(arena, call_count, sizeof *summary->calls);
    summary->functions = pclk_arena_allocate(arena, name_count, sizeof *summary->functions);
    summary->modules = pclk_arena_allocate(arena, name_count, sizeof *summary->modules);
    bool has_memory = builder.calls && builder.names && builder.next_positions && summary->calls &&
                      summary->functions && summary->modules;
    if (has_memory) {
        count_samples(&builder);
        has_memory = list_names(&builder);
    }
    if (has_memory)
        list_calls(&builder);
    else
        *summary = (pclk_profile_summary){};
    pclk_arena_free(scratch);
    return has_memory;
}
