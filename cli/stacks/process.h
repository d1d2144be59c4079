/* Follows one game process's frames, and decides when to sample it and when to report. */
#ifndef PCLK_CLI_STACKS_PROCESS_H
#define PCLK_CLI_STACKS_PROCESS_H

#include <stdint.h>

typedef struct watched_process watched_process;

/* Maps the channel in `memory_fd`, which the caller closes. Returns NULL if it is not a channel of
 * this version, or if the process has another monotonic clock. */
watched_process *process_attach(int32_t pid, int memory_fd);
void process_detach(watched_process *process);
int32_t process_get_pid(const watched_process *process);
/* Does what is due. Returns when to call it again, or -1 if the process has exited. */
int64_t process_update(watched_process *process);

#endif
