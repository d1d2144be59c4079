#include "bench/measure.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int MIN_BLOCK_OPERATIONS = 10000; /* between two reads of the CPU clock */
constexpr int TOTAL_OPERATIONS = 5000000;
constexpr int MAX_BLOCKS = TOTAL_OPERATIONS / MIN_BLOCK_OPERATIONS;
constexpr int FRAME_WEIGHT = 20; /* a frame takes about as long as this many scopes */
constexpr int MAX_THREADS = 64;
constexpr int CPU_CLOCK_READS_PER_BLOCK = 200;

static char **arguments;

void exit_with_error(const char *expression)
{
    fprintf(stderr, "requirement failed: %s\n", expression);
    exit(EXIT_FAILURE);
}

void init_settings(char **argv)
{
    arguments = argv + 1;
}

const char *get_text_setting(const char *name, const char *default_value)
{
    const size_t length = strlen(name);
    for (char **argument = arguments; *argument; argument++) {
        if (strncmp(*argument, name, length) == 0 && (*argument)[length] == '=')
            return *argument + length + 1;
    }
    return default_value;
}

int get_int_setting(const char *name, int default_value)
{
    const char *text = get_text_setting(name, nullptr);
    return text ? (int)strtol(text, nullptr, 10) : default_value;
}

void report_value(const char *name, double value)
{
    printf("%s %f\n", name, value);
    fflush(stdout);
}

static double read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double get_wall_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

double get_thread_cpu_ns(void)
{
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

double get_process_cpu_ns(void)
{
    return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void read_task_file(const char *task, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", task, name);
    FILE *file = fopen(path, "r");
    REQUIRE(file != nullptr);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static double get_task_cpu_ns(const char *task)
{
    char times[96];
    read_task_file(task, "schedstat", times, sizeof times);
    return strtod(times, nullptr);
}

/* Selects threads by name, which excludes those of a software driver. */
double get_passclock_threads_cpu_ns(void)
{
    glob_t tasks;
    REQUIRE(glob("/proc/self/task/*", 0, nullptr, &tasks) == 0);
    double ns = 0;
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char name[32];
        read_task_file(tasks.gl_pathv[i], "comm", name, sizeof name);
        if (strncmp(name, "passclock", strlen("passclock")) == 0)
            ns += get_task_cpu_ns(tasks.gl_pathv[i]);
    }
    globfree(&tasks);
    return ns;
}

/* smaps counts the pages, while statm may lag by hundreds of KiB. */
double get_resident_mib(void)
{
    char text[2048];
    read_task_file("/proc/self", "smaps_rollup", text, sizeof text);
    return strtod(strstr(text, "Rss:") + strlen("Rss:"), nullptr) / 1024;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double compute_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

void read_clock_pairs(int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++) {
        const int64_t begin_time = pclk_os_read_counter();
        sum += pclk_os_read_counter() - begin_time;
    }
    __asm__ volatile("" : : "g"(sum));
}

static double measure_cpu_clock_read_ns(void)
{
    const double start_ns = get_thread_cpu_ns();
    double end_ns = start_ns;
    for (int i = 0; i < CPU_CLOCK_READS_PER_BLOCK; i++)
        end_ns = get_thread_cpu_ns();
    return (end_ns - start_ns) / CPU_CLOCK_READS_PER_BLOCK;
}

typedef struct worker {
    const workload *work;
    bool advances_frames;
    pthread_t thread;
    double cost_ns, floor_ns, cpu_clock_ns; /* medians per operation */
    double operation_count, cpu_ns;
} worker;

static void *run_worker(void *argument)
{
    worker *self = argument;
    const workload *work = self->work;
    const int frame_count = (MIN_BLOCK_OPERATIONS + work->count - 1) / work->count,
              count = frame_count * work->count;
    const size_t block_count =
        (size_t)PCLK_MAX(TOTAL_OPERATIONS / (count + FRAME_WEIGHT * frame_count), 1);
    double costs_ns[MAX_BLOCKS], floors_ns[MAX_BLOCKS], cpu_clock_reads_ns[MAX_BLOCKS];
    const double start_ns = get_thread_cpu_ns();
    for (size_t block = 0; block < block_count; block++) {
        const double begin_time = get_thread_cpu_ns();
        for (int frame = 0; frame < frame_count; frame++) {
            work->run(work->count);
            if (self->advances_frames)
                work->advance_frame();
        }
        const double end_time = get_thread_cpu_ns();
        read_clock_pairs(count);
        floors_ns[block] = (get_thread_cpu_ns() - end_time) / count;
        costs_ns[block] = (end_time - begin_time) / count;
        cpu_clock_reads_ns[block] = measure_cpu_clock_read_ns();
    }
    self->cost_ns = compute_median(costs_ns, block_count);
    self->floor_ns = compute_median(floors_ns, block_count);
    self->cpu_clock_ns = compute_median(cpu_clock_reads_ns, block_count);
    self->operation_count = (double)block_count * count;
    self->cpu_ns = get_thread_cpu_ns() - start_ns;
    return nullptr;
}

void measure_workload(const workload *work)
{
    REQUIRE(work->count > 0 && work->thread_count > 0 && work->thread_count <= MAX_THREADS);
    worker workers[MAX_THREADS];
    work->advance_frame();
    const double start_ns = get_process_cpu_ns();
    for (int i = 0; i < work->thread_count; i++) {
        workers[i] = (worker){.work = work, .advances_frames = i == 0};
        REQUIRE(i == 0 ||
                pthread_create(&workers[i].thread, nullptr, run_worker, &workers[i]) == 0);
    }
    run_worker(&workers[0]);

    worker sum = {};
    for (int i = 0; i < work->thread_count; i++) {
        REQUIRE(i == 0 || pthread_join(workers[i].thread, nullptr) == 0);
        sum.cost_ns += workers[i].cost_ns / work->thread_count;
        sum.floor_ns += workers[i].floor_ns / work->thread_count;
        sum.operation_count += workers[i].operation_count;
        sum.cpu_ns += workers[i].cpu_ns;
    }
    const double background_ns = get_process_cpu_ns() - start_ns - sum.cpu_ns;
    report_value("floor", sum.floor_ns);
    report_value("cpu_clock", workers[0].cpu_clock_ns);
    report_value("caller", sum.cost_ns);
    report_value("all", sum.cost_ns + PCLK_MAX(background_ns, 0) / sum.operation_count);
}
