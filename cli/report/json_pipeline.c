#include "cli/report/json_pipeline.h"

#include "os/os.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

/* More workers would only wait for the callback. */
constexpr int MAX_WORKERS = 8;
/* Each worker holds one batch, so a core needs several to stay busy while batches are consumed. */
constexpr int WORKERS_PER_CORE = 3;
/* A larger batch is parsed by the caller, so that only one parser grows for long lines. */
constexpr size_t MAX_WORKER_BYTES = 2 * JSON_BATCH_BYTES;

/* The thread owns the batch from the post of `submitted` to the post of `parsed`. */
typedef struct parse_worker {
    pthread_t thread;
    sem_t submitted, parsed;
    bool has_batch; /* accessed only by the calling thread */
    json_line_parser *parser;
    const json_value *lines;
    const char *error;
    size_t length; /* 0 stops the thread */
    char text[MAX_WORKER_BYTES];
} parse_worker;

struct json_pipeline {
    json_batch_callback *on_batch;
    void *user;
    json_line_parser *parser;
    parse_worker *workers[MAX_WORKERS]; /* a ring; each starts on first use */
    int worker_count, next_index;
};

static void wait_for_semaphore(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR) {
    }
}

static void *run_worker(void *user)
{
    parse_worker *worker = user;
    for (;;) {
        wait_for_semaphore(&worker->submitted);
        if (worker->length == 0)
            return nullptr;
        worker->lines = json_line_parse(worker->parser, (json_string){worker->text, worker->length},
                                        &worker->error);
        sem_post(&worker->parsed);
    }
}

static void free_worker(parse_worker *worker)
{
    sem_destroy(&worker->submitted);
    sem_destroy(&worker->parsed);
    json_line_parser_destroy(worker->parser);
    free(worker);
}

static parse_worker *start_worker(void)
{
    parse_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return nullptr;
    sem_init(&worker->submitted, 0, 0);
    sem_init(&worker->parsed, 0, 0);
    worker->parser = json_line_parser_create();
    if (worker->parser && pthread_create(&worker->thread, nullptr, run_worker, worker) == 0)
        return worker;
    free_worker(worker);
    return nullptr;
}

static void stop_worker(parse_worker *worker)
{
    if (worker->has_batch)
        wait_for_semaphore(&worker->parsed);
    worker->length = 0;
    sem_post(&worker->submitted);
    pthread_join(worker->thread, nullptr);
    free_worker(worker);
}

static int choose_worker_count(void)
{
    cpu_set_t cores;
    const int core_count =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
    return core_count > 1 ? PCLK_MIN(WORKERS_PER_CORE * core_count, MAX_WORKERS) : 0;
}

json_pipeline *json_pipeline_create(json_batch_callback *on_batch, void *user)
{
    json_pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return nullptr;
    *pipeline = (json_pipeline){.on_batch = on_batch,
                                .user = user,
                                .parser = json_line_parser_create(),
                                .worker_count = choose_worker_count()};
    if (pipeline->parser)
        return pipeline;
    free(pipeline);
    return nullptr;
}

void json_pipeline_destroy(json_pipeline *pipeline)
{
    if (!pipeline)
        return;
    for (int i = 0; i < pipeline->worker_count; i++) {
        if (pipeline->workers[i])
            stop_worker(pipeline->workers[i]);
    }
    json_line_parser_destroy(pipeline->parser);
    free(pipeline);
}

static bool consume_batch(const json_pipeline *pipeline, parse_worker *worker)
{
    if (!worker || !worker->has_batch)
        return true;
    wait_for_semaphore(&worker->parsed);
    worker->has_batch = false;
    return pipeline->on_batch(pipeline->user, worker->lines, worker->error);
}

bool json_pipeline_flush(json_pipeline *pipeline, json_string text)
{
    for (int i = 0; i < pipeline->worker_count; i++) {
        const int index = (pipeline->next_index + i) % pipeline->worker_count;
        if (!consume_batch(pipeline, pipeline->workers[index]))
            return false;
    }
    const char *error = nullptr;
    const json_value *lines = json_line_parse(pipeline->parser, text, &error);
    return pipeline->on_batch(pipeline->user, lines, error);
}

bool json_pipeline_submit(json_pipeline *pipeline, json_string text)
{
    if (pipeline->worker_count == 0 || text.length == 0 || text.length > MAX_WORKER_BYTES)
        return json_pipeline_flush(pipeline, text);
    parse_worker *worker = pipeline->workers[pipeline->next_index];
    if (!worker && !(worker = pipeline->workers[pipeline->next_index] = start_worker()))
        return json_pipeline_flush(pipeline, text);
    if (!consume_batch(pipeline, worker))
        return false;
    memcpy(worker->text, text.bytes, text.length);
    worker->length = text.length;
    worker->has_batch = true;
    sem_post(&worker->submitted);
    pipeline->next_index = (pipeline->next_index + 1) % pipeline->worker_count;
    return true;
}
