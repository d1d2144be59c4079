/* Tracks the process's Wayland connections, for a game that links passclock and whose surfaces
 * are therefore not tracked. A compositor sends key events only on the focused surface's
 * connection. */
#include "inject/keys/keys.h"
#include "inject/loader/hook_sets.h"

#include <unistd.h>

constexpr int MAX_DISPLAYS = 16;

static struct {
    _Atomic(void *) display; /* NULL marks a free slot */
    pclk_keys keys;
} slots[MAX_DISPLAYS];

static pclk_mutex lock;
static _Atomic pid_t polling_process; /* in a forked child, the lock may never be released */

static void *insert_display(void *display)
{
    /* wl_display_connect calls wl_display_connect_to_fd, so a display may be inserted twice. */
    for (int i = 0; i < MAX_DISPLAYS; i++)
        if (slots[i].display == display)
            return display;
    for (int i = 0; i < MAX_DISPLAYS; i++)
        if (atomic_compare_exchange_strong(&slots[i].display, &(void *){nullptr}, display))
            break;
    return display;
}

static void remove_display(const void *display)
{
    if (polling_process && polling_process != getpid())
        return;
    pclk_mutex_lock(&lock);
    for (int i = 0; i < MAX_DISPLAYS; i++) {
        if (slots[i].display != display)
            continue;
        pclk_keys_stop(&slots[i].keys);
        slots[i].keys = (pclk_keys){};
        slots[i].display = nullptr;
    }
    pclk_mutex_unlock(&lock);
}

void pclk_keys_poll_wayland_process(void)
{
    if (!polling_process)
        polling_process = getpid();
    if (!pclk_mutex_try_lock(&lock))
        return;
    for (int i = 0; i < MAX_DISPLAYS; i++) {
        slots[i].keys.wayland_display = slots[i].display;
        if (slots[i].keys.wayland_display)
            pclk_keys_poll(&slots[i].keys);
    }
    pclk_mutex_unlock(&lock);
}

HOOK_DEFINE(void *, wl_display_connect, (const char *name), return insert_display(real(name)))
HOOK_DEFINE(void *, wl_display_connect_to_fd, (int fd), return insert_display(real(fd)))
HOOK_DEFINE(void, wl_display_disconnect, (void *display), remove_display(display); real(display))

static const hook hooks[] = {HOOK_ENTRY(wl_display_connect), HOOK_ENTRY(wl_display_connect_to_fd),
                             HOOK_ENTRY(wl_display_disconnect)};

const hook_set wayland_hook_set = {.hooks = hooks,
                                   .hook_count = PCLK_LENGTH(hooks),
                                   .marker_functions =
                                       (const char *const[]){"wl_display_create_queue", nullptr}};
