/* The side of stall reports and stack sampling that runs in `passclock run`. One thread serves
 * every process that calls pclk_stacks_connect with the same directory. It takes no signals and
 * waits for no children. */
#ifndef PCLK_CLI_STACKS_WATCHER_H
#define PCLK_CLI_STACKS_WATCHER_H

typedef struct stack_watcher stack_watcher;

/* Creates the socket "stacks" in `run_directory`, which must be private to the user. Call it before
 * the game starts. Returns NULL, with errno set, on failure. */
stack_watcher *stack_watcher_start(const char *run_directory);
/* Stops all sampling and frees `watcher`, which may be NULL. */
void stack_watcher_stop(stack_watcher *watcher);

#endif
