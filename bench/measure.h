/* Support code for the benchmark programs. Each takes NAME=VALUE arguments and prints NAME VALUE
 * lines, which bench/run collects over several rounds. */
#ifndef PCLK_BENCH_MEASURE_H
#define PCLK_BENCH_MEASURE_H

#include "os/os.h"

#ifdef __cplusplus
extern "C" {
#endif

#define REQUIRE(condition) ((condition) ? (void)0 : exit_with_error(#condition))
[[noreturn]] void exit_with_error(const char *expression);

void init_settings(char **argv);
const char *get_text_setting(const char *name, const char *default_value);
int get_int_setting(const char *name, int default_value);

void report_value(const char *name, double value);

double get_wall_ns(void);
/* The CPU time of the calling thread, or of the whole process. */
double get_thread_cpu_ns(void);
double get_process_cpu_ns(void);
/* The CPU time of the threads that passclock started. */
double get_passclock_threads_cpu_ns(void);
double get_resident_mib(void);

/* Sorts the values. */
double compute_median(double *values, size_t count);

/* Performs `count` pairs of raw clock reads. One pair is the lower bound for a timed scope. */
void read_clock_pairs(int count);

typedef struct workload {
    void (*run)(int count);
    int count;                   /* operations per frame */
    void (*advance_frame)(void); /* ends a frame and begins the next */
    int thread_count;            /* each calls `run`, and the first also calls `advance_frame` */
} workload;

/* Alternates the workload with raw clock reads. Reports nanoseconds per operation, including the
 * frame calls: "caller" on the calling thread, and "all" with the profiler's threads too. The
 * references are "floor", two raw clock reads, and "cpu_clock", one read of the thread's CPU clock.
 */
void measure_workload(const workload *work);

#ifdef __cplusplus
}
#endif

#endif
