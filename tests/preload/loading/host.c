/* host [COMMAND ARGUMENT]...: a game that links no graphics library.
 *
 *   lazy|now|global|deepbind FILE   load a module in that mode, and run it
 *   reload FILE                     load, run and unload it; it cannot get that address again
 *   print NAME                      print an environment variable
 *   writable TEXT                   print the writable size of the files whose paths contain TEXT
 */
#include "tests/preload/loading/module.h"

#include <sys/mman.h>

static void *load_and_run(const char *file, int mode)
{
    void *module = dlopen(file, mode);
    REQUIRE(module);
    typeof(run_module) *run;
    LOAD_FUNCTION(run, module, "run_module");
    run(false);
    return module;
}

static void run_and_unload(const char *file)
{
    void *module = load_and_run(file, RTLD_LAZY);
    Dl_info library;
    REQUIRE(dladdr(dlsym(module, "run_module"), &library));
    dlclose(module);
    REQUIRE(mmap(library.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                 -1, 0) == library.dli_fbase);
}

static void print_writable_size(const char *path_part)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    unsigned long size = 0;
    for (char line[4096], *rest; fgets(line, sizeof line, maps);) {
        const unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        if (rest[2] == 'w' && strstr(rest, path_part))
            size += end - start;
    }
    fclose(maps);
    REQUIRE(size > 0);
    printf("%lu ", size);
}

static int get_dlopen_mode(const char *command)
{
    if (strcmp(command, "global") == 0)
        return RTLD_LAZY | RTLD_GLOBAL;
    if (strcmp(command, "deepbind") == 0)
        return RTLD_LAZY | RTLD_DEEPBIND;
    return strcmp(command, "now") == 0 ? RTLD_NOW : RTLD_LAZY;
}

int main(int argc, char **argv)
{
#ifdef HAS_LINKED_MODULE
    run_module(true);
#endif
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *command = argv[i], *argument = argv[i + 1];
        if (strcmp(command, "reload") == 0) {
            run_and_unload(argument);
        } else if (strcmp(command, "print") == 0) {
            const char *value = getenv(argument);
            printf("[%s] ", value ? value : "unset");
        } else if (strcmp(command, "writable") == 0) {
            print_writable_size(argument);
        } else {
            load_and_run(argument, get_dlopen_mode(command));
        }
    }
    return 0;
}
