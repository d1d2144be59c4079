#include "tests/engines/simulation.h"

#include "cpu/thread_monitor.h"
#include "tests/support/support.h"

constexpr int FRAME_COUNT = 150;
constexpr int MAX_ACTORS = 10;
constexpr int MAX_STEPS = 16;
constexpr int FRAME_THREAD_ID = 1;
constexpr int64_t POLL_SLEEP_NS = 500'000;
constexpr int64_t MAX_TIMER_DELAY_NS = 100'000;

typedef enum semaphore {
    LOGIC_DONE,
    LOGIC_SLOTS,
    JOBS_QUEUED,
    JOBS_DONE,
    SUBMITTED,
    RENDERED,
    FREE_IMAGES,
    SEMAPHORE_COUNT
} semaphore;

typedef enum operation {
    COMPUTE,
    RENDER_ON_GPU,
    READ,
    SLEEP,
    WAIT_FOR_DEADLINE, /* `ms` after the previous deadline, or now if that has passed */
    WAIT_FOR_REFRESH,  /* the next multiple of `ms` */
    POST,
    ACQUIRE,
    END_FRAME
} operation;

typedef struct step {
    operation operation;
    double ms;
    semaphore semaphore;
    wait_style style;
    pclk_activity activity;
} step;

/* A thread, or hardware if it has no name. It repeats its steps. Each has a core of its own. */
typedef struct actor {
    const char *name;
    step steps[MAX_STEPS];
    int step_count, next_step;
    int64_t resume_ns, deadline_ns, cpu_ns, block_count;
    bool is_acquiring, has_deadline;
    pclk_wait_kind wait; /* PCLK_WAIT_NONE while it runs */
    bool wait_has_timeout;
    pclk_activity activity;
} actor;

typedef struct simulation {
    const engine *config;
    uint64_t seed;
    int64_t now_ns;
    actor actors[MAX_ACTORS]; /* an actor's thread ID is its index plus 1 */
    int actor_count;
    int semaphores[SEMAPHORE_COUNT];
    int frame_count, gpu_frame_count;
    pclk_frame frames[FRAME_COUNT + 1];
    uint32_t wait_counts[FRAME_COUNT + 1];
    int64_t gpu_ns[FRAME_COUNT + 1];
    pclk_thread_monitor *monitor; /* both are NULL when nothing observes the engine */
    pclk_analyser *analyser;
} simulation;

/* The reader's functions have no context argument. */
static simulation state;

/* --- The engine --- */

static actor *add_actor(const char *name)
{
    assert_true(state.actor_count < MAX_ACTORS);
    state.actors[state.actor_count].name = name;
    return &state.actors[state.actor_count++];
}

#define ADD_STEP(self, ...) ((self)->steps[(self)->step_count++] = (step){.operation = __VA_ARGS__})

static void add_limiter(actor *self, const engine *config, limiter_location location)
{
    if (config->limit_hz > 0 && config->limiter == location)
        ADD_STEP(self, WAIT_FOR_DEADLINE, .ms = 1000 / config->limit_hz,
                 .style = config->limiter_wait,
                 .activity = config->is_limiter_marked ? PCLK_ACTIVITY_WAIT : PCLK_ACTIVITY_WORK);
}

static void add_render_thread(const engine *config)
{
    actor *self = add_actor("render");
    if (config->logic_ms > 0)
        ADD_STEP(self, ACQUIRE, .semaphore = LOGIC_DONE, .style = config->thread_wait);
    for (int i = 0; config->job_ms > 0 && i < 2; i++)
        ADD_STEP(self, POST, .semaphore = JOBS_QUEUED);
    for (int i = 0; config->job_ms > 0 && i < 2; i++)
        ADD_STEP(self, ACQUIRE, .semaphore = JOBS_DONE, .style = config->thread_wait);
    if (config->read_ms > 0)
        ADD_STEP(self, READ, .ms = config->read_ms);
    ADD_STEP(self, COMPUTE, .ms = config->render_ms);
    ADD_STEP(self, POST, .semaphore = SUBMITTED);
    ADD_STEP(self, ACQUIRE, .semaphore = FREE_IMAGES, .activity = PCLK_ACTIVITY_PRESENT,
             .style = config->present_spins ? WAIT_SPINNING : WAIT_BLOCKING);
    ADD_STEP(self, POST, .semaphore = LOGIC_SLOTS);
    ADD_STEP(self, END_FRAME);
    add_limiter(self, config, LIMITER_ON_RENDER_THREAD);
}

static void add_other_threads(const engine *config)
{
    if (config->logic_ms > 0) {
        actor *logic = add_actor("logic");
        state.semaphores[LOGIC_SLOTS] = config->logic_queue_size;
        if (config->logic_queue_size > 0)
            ADD_STEP(logic, ACQUIRE, .semaphore = LOGIC_SLOTS);
        if (config->logic_read_ms > 0)
            ADD_STEP(logic, READ, .ms = config->logic_read_ms);
        ADD_STEP(logic, COMPUTE, .ms = config->logic_ms);
        ADD_STEP(logic, POST, .semaphore = LOGIC_DONE);
        add_limiter(logic, config, LIMITER_ON_LOGIC_THREAD);
    }
    for (int i = 0; config->job_ms > 0 && i < 2; i++) {
        actor *worker = add_actor("job");
        ADD_STEP(worker, ACQUIRE, .semaphore = JOBS_QUEUED);
        ADD_STEP(worker, COMPUTE, .ms = config->job_ms);
        ADD_STEP(worker, POST, .semaphore = JOBS_DONE);
    }
    if (config->has_idle_spinner) {
        actor *spinner = add_actor("idle");
        ADD_STEP(spinner, COMPUTE, .ms = 100);
    }
    if (config->has_shader_compiler) {
        actor *compiler = add_actor("dxvk-shader-n");
        ADD_STEP(compiler, COMPUTE, .ms = 12);
        ADD_STEP(compiler, READ, .ms = 0.2);
    }
    if (config->has_audio_thread) {
        actor *audio = add_actor("audio");
        ADD_STEP(audio, COMPUTE, .ms = 0.3);
        ADD_STEP(audio, SLEEP, .ms = 5);
    }
}

static void add_gpu_and_display(const engine *config)
{
    state.semaphores[FREE_IMAGES] = (config->frames_in_flight ? config->frames_in_flight : 2) - 1;
    actor *gpu = add_actor(config->has_software_gpu ? "llvmpipe-0" : nullptr);
    ADD_STEP(gpu, ACQUIRE, .semaphore = SUBMITTED);
    ADD_STEP(gpu, RENDER_ON_GPU, .ms = config->gpu_ms);
    ADD_STEP(gpu, POST, .semaphore = config->refresh_hz > 0 ? RENDERED : FREE_IMAGES);
    if (config->refresh_hz <= 0)
        return;
    actor *display = add_actor(nullptr);
    const double refresh_ms = 1000 / config->refresh_hz;
    ADD_STEP(display, ACQUIRE, .semaphore = RENDERED);
    ADD_STEP(display, config->has_variable_refresh ? WAIT_FOR_DEADLINE : WAIT_FOR_REFRESH,
             .ms = refresh_ms);
    ADD_STEP(display, POST, .semaphore = FREE_IMAGES);
    for (int i = 1; i < config->swap_interval; i++)
        ADD_STEP(display, WAIT_FOR_REFRESH, .ms = refresh_ms);
}

/* --- What passclock measures on the frame thread --- */

static pclk_frame *get_open_frame(void)
{
    return &state.frames[state.frame_count];
}

static void open_frame(void)
{
    const engine *config = state.config;
    pclk_frame *frame = get_open_frame();
    *frame = pclk_frame_make((uint64_t)state.frame_count, state.now_ns, 0);
    frame->work_ns = frame->present_ns = frame->present_cpu_ns = frame->wait_ns = 0;
    frame->pacing = (pclk_pacing){
        .present_mode = config->refresh_hz > 0 ? PCLK_PRESENT_VSYNC : PCLK_PRESENT_IMMEDIATE,
        .refresh_hz = config->is_refresh_unknown ? 0 : (float)config->refresh_hz,
        .cap_hz = config->is_cap_declared ? (float)config->limit_hz : 0};
}

static void record_frame(pclk_frame *frame, pclk_nodes *nodes)
{
    pclk_sample samples[256];
    const pclk_sample *thread_samples =
        pclk_thread_monitor_make_samples(state.monitor, frame->frame_ns, &frame->sample_count);
    memcpy(samples, thread_samples, frame->sample_count * sizeof *samples);
    if (state.wait_counts[frame->index])
        samples[frame->sample_count++] = (pclk_sample){.node = PCLK_PHASE_WAIT,
                                                       .calls = state.wait_counts[frame->index],
                                                       .value = frame->wait_ns};
    /* The newest GPU result stands in for this frame's, which may still be in flight. */
    if (!state.config->is_gpu_unmeasured && state.gpu_frame_count > 0) {
        const bool is_upper_bound = state.config->gpu_time_includes_stall;
        frame->gpu_ns = state.gpu_ns[state.gpu_frame_count - 1];
        if (is_upper_bound) {
            frame->gpu_ns = PCLK_MIN(frame->gpu_ns + frame->work_ns, frame->frame_ns);
            frame->flags |= PCLK_FRAME_GPU_CPU_FED;
        }
        samples[frame->sample_count++] =
            (pclk_sample){.node = pclk_node_intern(nodes, PCLK_NODE_PASS, 0, "scene"),
                          .flags = is_upper_bound ? PCLK_SAMPLE_CPU_FED : 0,
                          .calls = 1,
                          .value = frame->gpu_ns};
    }
    assert_true(pclk_analyser_add(
        state.analyser, &(pclk_item){.kind = PCLK_ITEM_FRAME, .frame = frame, .samples = samples}));
}

static void advance_time(int64_t ns)
{
    for (actor *self = state.actors; self < state.actors + state.actor_count; self++)
        self->cpu_ns += self->wait == PCLK_WAIT_NONE ? ns : 0;
    const actor *frame_thread = &state.actors[FRAME_THREAD_ID - 1];
    const int64_t cpu_ns = frame_thread->wait == PCLK_WAIT_NONE ? ns : 0;
    pclk_frame *frame = get_open_frame();
    frame->frame_ns += ns;
    frame->work_ns += frame_thread->activity == PCLK_ACTIVITY_WORK ? cpu_ns : 0;
    frame->wait_ns += frame_thread->activity == PCLK_ACTIVITY_WAIT ? ns : 0;
    frame->present_ns += frame_thread->activity == PCLK_ACTIVITY_PRESENT ? ns : 0;
    frame->present_cpu_ns += frame_thread->activity == PCLK_ACTIVITY_PRESENT ? cpu_ns : 0;
    state.now_ns += ns;
}

/* --- The scheduler --- */

static void suspend_until(actor *self, int64_t resume_ns, pclk_wait_kind wait)
{
    self->resume_ns = resume_ns;
    self->wait = wait;
    self->block_count += wait != PCLK_WAIT_NONE;
    state.wait_counts[state.frame_count] += self->activity == PCLK_ACTIVITY_WAIT;
}

static int64_t add_jitter(double ms)
{
    const double jitter = state.config->jitter > 0 ? state.config->jitter : 0.05;
    return MS(ms * (1 + jitter * (2 * random_unit(&state.seed) - 1)));
}

/* This and wait_for_deadline return whether the step is complete. */
static bool acquire_semaphore(actor *self, const step *current)
{
    if (state.semaphores[current->semaphore] > 0) {
        state.semaphores[current->semaphore]--;
        self->is_acquiring = false;
        return true;
    }
    if (current->style == WAIT_POLLING) {
        suspend_until(self, state.now_ns + POLL_SLEEP_NS, PCLK_WAIT_SLEEP);
    } else if (!self->is_acquiring) {
        self->is_acquiring = true;
        suspend_until(self, INT64_MAX,
                      current->style == WAIT_SPINNING ? PCLK_WAIT_NONE : PCLK_WAIT_FUTEX);
    }
    return false;
}

static bool wait_for_deadline(actor *self, const step *current)
{
    if (!self->has_deadline)
        self->deadline_ns = PCLK_MAX(self->deadline_ns + MS(current->ms), state.now_ns);
    self->has_deadline = state.now_ns < self->deadline_ns;
    if (!self->has_deadline)
        return true;
    const int64_t delay_ns = random_below(&state.seed, MAX_TIMER_DELAY_NS);
    if (current->style == WAIT_SPINNING)
        suspend_until(self, self->deadline_ns, PCLK_WAIT_NONE);
    else if (current->style == WAIT_POLLING)
        suspend_until(self, state.now_ns + POLL_SLEEP_NS + delay_ns, PCLK_WAIT_SLEEP);
    else
        suspend_until(self, self->deadline_ns + delay_ns,
                      current->style == WAIT_TIMED ? PCLK_WAIT_FUTEX : PCLK_WAIT_SLEEP);
    return false;
}

static bool execute_step(actor *self, const step *current, pclk_nodes *nodes)
{
    self->activity = current->activity;
    self->wait_has_timeout = current->style == WAIT_TIMED;
    switch (current->operation) {
    case COMPUTE:
        suspend_until(self, state.now_ns + add_jitter(current->ms), PCLK_WAIT_NONE);
        break;
    case RENDER_ON_GPU:
        suspend_until(self, state.now_ns + add_jitter(current->ms), PCLK_WAIT_NONE);
        state.gpu_ns[state.gpu_frame_count++] = self->resume_ns - state.now_ns;
        break;
    case READ:
    case SLEEP:
        suspend_until(self, state.now_ns + MS(current->ms),
                      current->operation == READ ? PCLK_WAIT_IO : PCLK_WAIT_SLEEP);
        break;
    case WAIT_FOR_REFRESH:
        suspend_until(self, (state.now_ns / MS(current->ms) + 1) * MS(current->ms),
                      PCLK_WAIT_SLEEP);
        break;
    case WAIT_FOR_DEADLINE:
        return wait_for_deadline(self, current);
    case ACQUIRE:
        return acquire_semaphore(self, current);
    case POST:
        state.semaphores[current->semaphore]++;
        break;
    case END_FRAME:
        if (state.analyser)
            record_frame(get_open_frame(), nodes);
        state.frame_count++;
        open_frame();
        break;
    }
    return true;
}

/* Executes one step of each actor that is ready, and returns whether any completed or suspended. */
static bool execute_ready_steps(pclk_nodes *nodes)
{
    bool has_progress = false;
    for (actor *self = state.actors; self < state.actors + state.actor_count; self++) {
        const step *current = &self->steps[self->next_step];
        if (self->is_acquiring && state.semaphores[current->semaphore] > 0)
            self->resume_ns = state.now_ns;
        if (self->resume_ns > state.now_ns)
            continue;
        has_progress = true;
        if (execute_step(self, current, nodes))
            self->next_step = (self->next_step + 1) % self->step_count;
    }
    return has_progress;
}

static void run_engine(const engine *config, pclk_nodes *nodes)
{
    state.config = config;
    add_render_thread(config);
    add_other_threads(config);
    add_gpu_and_display(config);
    open_frame();
    int64_t poll_ns = state.monitor ? 0 : INT64_MAX;
    while (state.frame_count < FRAME_COUNT) {
        if (execute_ready_steps(nodes))
            continue;
        if (state.now_ns >= poll_ns)
            poll_ns += pclk_thread_monitor_poll(
                state.monitor, &(pclk_monitor_input){
                                   state.now_ns, (uint64_t)state.frame_count + 1, FRAME_THREAD_ID,
                                   state.actors[0].activity != PCLK_ACTIVITY_WORK});
        int64_t next_ns = poll_ns;
        for (int i = 0; i < state.actor_count; i++)
            next_ns = PCLK_MIN(next_ns, state.actors[i].resume_ns);
        advance_time(next_ns - state.now_ns);
    }
}

/* --- The simulated procfs --- */

static int enumerate_threads(int32_t, pclk_thread_visitor *visit, void *context)
{
    for (int i = 0; i < state.actor_count; i++) {
        if (state.actors[i].name)
            visit(context, i + 1);
    }
    return 0;
}

static int read_times(pclk_thread_id id, pclk_thread_times *times)
{
    *times = (pclk_thread_times){.running_ns = state.actors[id.tid - 1].cpu_ns};
    return 0;
}

static int read_status(pclk_thread_id id, pclk_thread_status *status)
{
    *status = (pclk_thread_status){};
    pclk_copy_text(status->name, sizeof status->name, state.actors[id.tid - 1].name);
    return 0;
}

static int read_details(pclk_thread_id id, pclk_thread_details *details)
{
    *details = (pclk_thread_details){
        .namespace_tid = id.tid, .voluntary_switch_count = state.actors[id.tid - 1].block_count};
    return 0;
}

static int read_wait(pclk_thread_id id, size_t, pclk_thread_wait *wait)
{
    const actor *self = &state.actors[id.tid - 1];
    *wait = (pclk_thread_wait){.kind = self->wait, .futex_has_timeout = self->wait_has_timeout};
    return 0;
}

static int64_t read_process_cpu_ns(void)
{
    int64_t cpu_ns = 0;
    for (int i = 0; i < state.actor_count; i++)
        cpu_ns += state.actors[i].name ? state.actors[i].cpu_ns : 0;
    return cpu_ns;
}

double simulate_frame_ms(const engine *config)
{
    state = (simulation){};
    run_engine(config, nullptr);
    return (double)state.now_ns / 1e6 / FRAME_COUNT;
}

pclk_summary *simulate_capture(const engine *config, pclk_nodes *nodes, uint64_t seed)
{
    static const pclk_thread_reader reader = {enumerate_threads, read_times, read_status,
                                              read_details,      read_wait,  read_process_cpu_ns};
    const pclk_threads threads = {.nodes = nodes};
    state = (simulation){.seed = seed,
                         .monitor = pclk_thread_monitor_create(&threads, &reader),
                         .analyser = pclk_analyser_create(nodes)};
    assert_true(state.monitor && state.analyser);
    run_engine(config, nodes);
    pclk_thread_monitor_destroy(state.monitor);
    pclk_summary *summary = pclk_analyser_finish(state.analyser, PCLK_MAIN_LATEST);
    assert_non_null(summary);
    return summary;
}
