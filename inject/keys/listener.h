/* The internal interface of the X11 and Wayland listeners. */
#ifndef PCLK_INJECT_KEYS_LISTENER_H
#define PCLK_INJECT_KEYS_LISTENER_H

#include "inject/keys/keys.h"

#include <stddef.h>

/* The register functions return NULL, with a diagnostic, on failure. */
void *pclk_keys_register_x11(void *xlib_display, uint32_t window);
void pclk_keys_unregister_x11(void *registration);
void *pclk_keys_register_wayland(void *display);
void pclk_keys_unregister_wayland(void *registration);
void pclk_keys_dispatch_wayland(void *registration);

/* A library's symbols are a struct of pointers, declared and named from one X-macro list. */
#define PCLK_KEYS_SYMBOL_FIELD(name) typeof(name) *(name);
#define PCLK_KEYS_SYMBOL_NAME(name) #name,

/* Loads `library`, and stores in `table` the address of each of the NULL-terminated `names`.
 * Reports a failure. */
bool pclk_keys_load_library(const char *library, const char *const *names, void *table);

void pclk_keys_report_failure(const char *reason);

/* `keysym` is the unmodified keysym, `keycode` the XKB code, and `modifiers` PCLK_KEY_ flags. */
void pclk_keys_deliver_press(uint32_t keysym, uint32_t keycode, unsigned modifiers);

#endif
