#include "inject/gl/modules.h"

#include "inject/loader/elf_module.h"
#include "os/os.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

constexpr int MAX_GAME_MODULES = 16;

static struct {
    pclk_mutex insert_lock;
    _Atomic uint32_t count;
    elf_segment segments[MAX_GAME_MODULES];
} game;

bool modules_is_game(const void *caller)
{
    const uint32_t count = atomic_load_explicit(&game.count, memory_order_acquire);
    for (uint32_t i = 0; i < count; i++)
        if ((uintptr_t)caller >= game.segments[i].start && (uintptr_t)caller < game.segments[i].end)
            return true;
    return false;
}

bool modules_is_limiter(const void *caller)
{
    /* dladdr is slow, and a frame thread sleeps at few call sites. */
    constexpr size_t CACHE_SIZE = 4;
    static PCLK_THREAD_LOCAL struct {
        const void *caller;
        bool is_limiter;
    } cache[CACHE_SIZE];
    static PCLK_THREAD_LOCAL size_t miss_count;
    for (size_t i = 0; i < CACHE_SIZE; i++)
        if (cache[i].caller == caller)
            return cache[i].is_limiter;
    Dl_info module;
    const size_t index = miss_count++ % CACHE_SIZE;
    cache[index].caller = caller;
    cache[index].is_limiter = dladdr(caller, &module) && (strstr(module.dli_fname, "libMangoHud") ||
                                                          strstr(module.dli_fname, "libstrangle"));
    return cache[index].is_limiter;
}

static void add_game_segment(uintptr_t address)
{
    const uint32_t count = game.count;
    elf_segment segment = elf_find_segment(address);
    /* For generated code, registers the whole page, so that the search is not repeated. */
    if (!segment.end)
        segment = (elf_segment){.start = address & ~(uintptr_t)0xfff, .end = (address | 0xfff) + 1};
    game.segments[count] = segment;
    atomic_store_explicit(&game.count, count + 1, memory_order_release);
}

void modules_register_game(const void *caller)
{
    if (modules_is_game(caller) || !pclk_mutex_try_lock(&game.insert_lock))
        return;
    if (game.count == 0)
        add_game_segment(getauxval(AT_ENTRY));
    if (game.count < MAX_GAME_MODULES && !modules_is_game(caller))
        add_game_segment((uintptr_t)caller);
    pclk_mutex_unlock(&game.insert_lock);
}
