#include "cli/stacks/publish.h"

#include "os/os.h"

typedef struct report_builder {
    const call_tree *tree;
    pclk_stall_report *report;
    uint32_t function_ids[PCLK_STALL_MAX_FUNCTIONS]; /* of the report's functions */
} report_builder;

static void describe_function(const call_tree *tree, uint32_t function_id,
                              pclk_stack_function *function)
{
    const code_location location = tree->functions.items[function_id - 1].location;
    module_describe_function(location.module, location.address, function);
}

static void add_stack(report_builder *builder, uint32_t stack_id, pclk_stall_activity *activity)
{
    pclk_stall_report *report = builder->report;
    while (stack_id && activity->depth < PCLK_STALL_MAX_DEPTH) {
        const call_node *node = &builder->tree->nodes.items[stack_id - 1];
        stack_id = node->caller_stack_id;
        uint32_t index = 0;
        while (index < report->function_count && builder->function_ids[index] != node->function_id)
            index++;
        if (index == PCLK_STALL_MAX_FUNCTIONS)
            return;
        if (index == report->function_count) {
            describe_function(builder->tree, node->function_id, &report->functions[index]);
            /* A statically linked passclock is recognisable only by name. */
            if (strncmp(report->functions[index].name, "pclk_", 5) == 0)
                continue;
            builder->function_ids[report->function_count++] = node->function_id;
        }
        activity->stack[activity->depth++] = (uint8_t)index;
    }
}

static void add_thread(report_builder *builder, const thread_dependency *link,
                       const time_breakdown *breakdown)
{
    pclk_stall_thread *entry = &builder->report->threads[builder->report->thread_count++];
    entry->tid = link->thread->tid;
    entry->evidence = link->evidence;
    memcpy(entry->name, link->thread->name, sizeof entry->name);
    entry->begin_ns = link->wait.begin_ns;
    entry->end_ns = link->wait.end_ns;
    for (size_t i = 0; i < PCLK_ACTIVITY_COUNT; i++) {
        entry->activities[i].total_ns = breakdown->total_ns[i];
        entry->activities[i].observed_ns = breakdown->observed_ns[i];
        if (breakdown->total_ns[i])
            add_stack(builder, breakdown->stack_ids[i], &entry->activities[i]);
    }
}

static bool has_thread(const pclk_stall_report *report, int32_t tid)
{
    for (uint32_t i = 0; i < report->thread_count; i++) {
        if (report->threads[i].tid == tid)
            return true;
    }
    return false;
}

void publish_stall_report(thread_set *set, uint64_t frame_index, int32_t tid, time_range range)
{
    timeline_list timelines = {};
    if (!pclk_array_reserve(&timelines, set->threads.count))
        return;
    for (size_t i = 0; i < set->threads.count; i++)
        timelines.items[timelines.count++] = &set->threads.items[i]->timeline;
    const watched_thread *frame_thread = threads_find(set, tid);
    const thread_timeline unsampled_thread = {.tid = tid};
    thread_dependency link = {frame_thread ? &frame_thread->timeline : &unsampled_thread,
                              PCLK_EVIDENCE_NONE, range};

    pclk_stacks_message message = {.type = PCLK_STACKS_STALL_REPORT,
                                   .stall.frame_index = frame_index};
    report_builder builder = {.tree = &set->tree, .report = &message.stall};
    while (link.thread && message.stall.thread_count < PCLK_STALL_MAX_THREADS &&
           !has_thread(&message.stall, link.thread->tid)) {
        const time_breakdown breakdown = compute_breakdown(link.thread, &set->tree, link.wait);
        add_thread(&builder, &link, &breakdown);
        link = find_dependency(&timelines, &set->tree, link.thread, link.wait, &breakdown);
    }
    free(timelines.items);
    pclk_channel_send(set->channel, &message,
                      offsetof(pclk_stacks_message, stall.functions) +
                          message.stall.function_count * sizeof(pclk_stack_function));
}

/* Defines the stack and its callers, where that is still needed. False if the queue is full. */
static bool define_stack(thread_set *set, uint32_t stack_id, pclk_stacks_message *message)
{
    const uint32_t epoch = message->sampling_epoch;
    call_node *node = stack_id ? &set->tree.nodes.items[stack_id - 1] : nullptr;
    if (!node || node->sent_epoch == epoch)
        return true;
    if (!define_stack(set, node->caller_stack_id, message))
        return false;
    constexpr size_t HEADER_SIZE = offsetof(pclk_stacks_message, stack);
    call_function *function = &set->tree.functions.items[node->function_id - 1];
    if (function->sent_epoch != epoch) {
        message->type = PCLK_STACKS_FUNCTION_DEFINITION;
        message->function.function_id = node->function_id;
        describe_function(&set->tree, node->function_id, &message->function.function);
        if (!pclk_channel_send(set->channel, message, HEADER_SIZE + sizeof message->function))
            return false;
        function->sent_epoch = epoch;
    }
    message->type = PCLK_STACKS_STACK_DEFINITION;
    message->stack = (pclk_stack_definition){stack_id, node->function_id, node->caller_stack_id};
    if (!pclk_channel_send(set->channel, message, HEADER_SIZE + sizeof message->stack))
        return false;
    node->sent_epoch = epoch;
    return true;
}

void publish_sample_batches(thread_set *set, uint32_t sampling_epoch, time_range range)
{
    pclk_stacks_message message = {.sampling_epoch = sampling_epoch};
    for (size_t i = 0; i < set->threads.count; i++) {
        const thread_timeline *timeline = &set->threads.items[i]->timeline;
        stack_counts *counts = &set->threads.items[i]->continuous_counts;
        while (counts->count) {
            pclk_sample_batch batch = {range.begin_ns, range.end_ns, timeline->tid, {}, 0, {}};
            memcpy(batch.thread_name, timeline->name, sizeof batch.thread_name);
            while (counts->count && batch.stack_count < PCLK_SAMPLE_BATCH_CAPACITY) {
                const pclk_stack_count count = counts->items[--counts->count];
                if (define_stack(set, count.stack_id, &message))
                    batch.stacks[batch.stack_count++] = count;
            }
            message.type = PCLK_STACKS_SAMPLE_BATCH;
            message.batch = batch;
            pclk_channel_send(set->channel, &message,
                              offsetof(pclk_stacks_message, batch.stacks) +
                                  batch.stack_count * sizeof(pclk_stack_count));
        }
    }
}
