/* Looks up GL symbols without loading GL, as loaders do. Exits with 1 if a dlsym result is
 * wrong. */
#include <dlfcn.h>
#include <stddef.h>

static bool is_missing(void *handle, const char *name)
{
    return !dlsym(handle, name) && dlerror();
}

int main(void)
{
    void *self = dlopen(nullptr, RTLD_LAZY);
    const bool is_correct = is_missing(RTLD_DEFAULT, "glXSwapBuffers") &&
                            is_missing(self, "eglGetProcAddress") &&
                            is_missing(RTLD_DEFAULT, "no_such_function") &&
                            dlsym(RTLD_NEXT, "qsort") && dlsym(self, "qsort") && !dlerror();
    return is_correct ? 0 : 1;
}
