/* Declarations shared by the host and its modules. None of them links passclock. */
#ifndef PCLK_TESTS_PRELOAD_LOADING_MODULE_H
#define PCLK_TESTS_PRELOAD_LOADING_MODULE_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s: %s is false\n", __FILE__, #condition), exit(1)))

/* Stores dlsym's result in the function pointer `function`. */
#define LOAD_FUNCTION(function, handle, name) \
    memcpy(&(function), &(void *){dlsym(handle, name)}, sizeof(function))

typedef unsigned swap_function(void *display, void *surface);

/* Every module's entry point. `is_linked` is false when the host loaded it with dlopen. */
void run_module(bool is_linked);

#endif
