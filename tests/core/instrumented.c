#include "instrumented.h"

#include <passclock/passclock.h>
#include <setjmp.h>

_Atomic int64_t game_now_ns;
static jmp_buf jump_buffer;

static void leaf(void)
{
    PCLK_SCOPE("a scope too");
    game_now_ns += 2000000;
}

static void descend(int levels)
{
    game_now_ns += 1000000;
    if (levels > 1)
        descend(levels - 1);
    else
        leaf();
}

void game_tick(void)
{
    game_now_ns += 1000000;
    leaf();
    descend(3);
}

static void call_longjmp(void)
{
    game_now_ns += 5000000;
    longjmp(jump_buffer, 1);
}

void game_longjmp(void)
{
    if (setjmp(jump_buffer) == 0)
        call_longjmp();
    game_now_ns += 1000000;
}
