/* Makes the library's allocations fail: heap blocks, mappings, threads and thread keys. The linker
 * redirects its calls, so those of a driver or the C library are unaffected. */
#ifndef PCLK_TESTS_FAULTS_ALLOCATION_FAULT_INJECTOR_H
#define PCLK_TESTS_FAULTS_ALLOCATION_FAULT_INJECTOR_H

/* Allocation number `first_index` fails, counting from 1 across all threads. With `is_persistent`,
 * so do all later ones. */
void fault_injector_start(long first_index, bool is_persistent);
/* Whether any failed. */
bool fault_injector_stop(void);

/* Blocks, mappings and threads that have not been released. */
long count_live_allocations(void);

#endif
