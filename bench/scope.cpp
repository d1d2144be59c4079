/* [on=1]: the same C++ scope for passclock and, when bench/run builds it so, for each peer.
 * The peers use the network, so bench/run starts them in a namespace that has none. */
#include "bench/measure.h"

#include <cstdlib>

#if defined(WITH_TRACY)

#include <tracy/Tracy.hpp>

static bool is_enabled;
#define SCOPE() ZoneNamedN(zone, "scope", is_enabled)

static void start_profiler(bool enable)
{
    is_enabled = enable;
}

static void advance_frame()
{
    FrameMark;
}

#elif defined(WITH_MICROPROFILE)

#include <microprofile.h>

#define SCOPE() MICROPROFILE_SCOPEI("bench", "scope", 0)

static void start_profiler(bool enable)
{
    MicroProfileOnThreadCreate("main");
    MicroProfileSetEnableAllGroups(enable);
}

static void advance_frame()
{
    MicroProfileFlip(nullptr);
}

#else

#include <passclock/passclock.h>

#define SCOPE() PCLK_SCOPE("scope")

static void start_profiler(bool enable)
{
    REQUIRE(pclk_init(nullptr) == PCLK_OK);
    REQUIRE(!enable || pclk_command("start", nullptr, 0) == PCLK_OK);
}

static void advance_frame()
{
    pclk_frame_end();
    pclk_frame_begin();
}

#endif

static void run_scopes(int count)
{
    for (int i = 0; i < count; i++) {
        SCOPE();
        /* Forces the compiler to reload the profiler's flags, as the body of a real scope does. */
        __asm__ volatile("" : : : "memory");
    }
}

int main(int, char **argv)
{
    init_settings(argv);
    start_profiler(get_int_setting("on", 1) != 0);
    const workload work = {run_scopes, 10000, advance_frame, 1};
    measure_workload(&work);
    std::_Exit(EXIT_SUCCESS); /* a peer may wait at exit for a viewer */
}
