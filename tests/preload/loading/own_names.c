/* An engine that uses hooked names for its own variables and functions. */
#include "tests/preload/loading/module.h"

int glBindFramebuffer = 1, sleep = 2, bsd_signal = 3;
[[gnu::weak]] void glDispatchCompute(unsigned x, unsigned y, unsigned z);
double glClear(double a, double b);

double glClear(double a, double b)
{
    return a * b;
}

static const void *get_module_base(const void *address)
{
    Dl_info module = {};
    REQUIRE(dladdr(address, &module));
    return module.dli_fbase;
}

void run_module(bool is_linked)
{
    static const char local_object;
    REQUIRE(glBindFramebuffer++ == 1);
    REQUIRE(dlsym(RTLD_DEFAULT, "glBindFramebuffer") == &glBindFramebuffer);
    if (is_linked) /* in a plugin, the C library's function takes precedence */
        REQUIRE(sleep++ == 2 && bsd_signal++ == 3);

    REQUIRE(!glDispatchCompute);
    REQUIRE(!dlsym(RTLD_DEFAULT, "glDispatchCompute") && dlerror());
    REQUIRE(!dlsym(RTLD_NEXT, "glDispatchCompute") && dlerror());

    double (*multiply)(double, double);
    LOAD_FUNCTION(multiply, RTLD_DEFAULT, "glClear");
    REQUIRE(multiply == glClear && multiply(2, 3) == 6);
    REQUIRE(get_module_base(dlsym(RTLD_DEFAULT, "glClear")) == get_module_base(&local_object));
    printf("names ");
}
