/* A game whose frames take exactly 10 ms of its own clock. It pauses on SIGUSR1, and prints a
 * line when it is ready. */
#include <passclock/passclock.h>

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static _Atomic int64_t now_ns;
static volatile sig_atomic_t is_paused;

static int64_t read_clock([[maybe_unused]] void *user)
{
    return now_ns;
}

static void pause_frames([[maybe_unused]] int signal_number)
{
    is_paused = 1;
}

int main(void)
{
    signal(SIGUSR1, pause_frames);
    alarm(100);
    pclk_init(&(pclk_desc){.app = "little\033[2Jgame",
                           .time = {.now_ns = read_clock, .thread_cpu_ns = read_clock}});
    puts("ready");
    fflush(stdout);
    for (;; usleep(2000)) {
        if (is_paused)
            continue;
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("think");
        now_ns += 4000000;
        PCLK_SCOPE_END();
        now_ns += 6000000;
        pclk_frame_end();
    }
}
