#include "cli/stacks/address_space.h"

#include "os/os.h"
#include "util/array.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct memory_mapping {
    address_range range;
    uint64_t file_offset, inode;
    uint64_t module_base; /* where the file's first page is mapped */
    bool is_readable, is_executable;
    char *path;           /* executable mappings only */
    stack_module *module; /* opened on first use */
} memory_mapping;

/* A library that is rebuilt and loaded again keeps its path, and may keep its inode. */
typedef struct opened_module {
    char *path;
    uint64_t inode;
    struct timespec modification_time;
    stack_module *module;
} opened_module;

struct address_space {
    int32_t pid;
    int64_t refresh_time_ns;
    PCLK_ARRAY(memory_mapping) mappings; /* sorted by address */
    PCLK_ARRAY(opened_module) modules;
    address_range main_stack;
    bool has_wine;
};

address_space *address_space_create(int32_t pid)
{
    address_space *space = calloc(1, sizeof *space);
    if (space)
        space->pid = pid;
    return space;
}

static void clear_mappings(address_space *space)
{
    for (size_t i = 0; i < space->mappings.count; i++)
        free(space->mappings.items[i].path);
    space->mappings.count = 0;
}

void address_space_destroy(address_space *space)
{
    if (!space)
        return;
    clear_mappings(space);
    for (size_t i = 0; i < space->modules.count; i++) {
        module_close(space->modules.items[i].module);
        free(space->modules.items[i].path);
    }
    free(space->modules.items);
    free(space->mappings.items);
    free(space);
}

/* Parses "BEGIN-END PERMISSIONS OFFSET DEVICE INODE PATH". Returns PATH, or NULL. */
static char *parse_mapping(char *line, memory_mapping *mapping)
{
    char *cursor;
    *mapping = (memory_mapping){.range.begin = strtoull(line, &cursor, 16)};
    if (*cursor != '-')
        return nullptr;
    mapping->range.end = strtoull(cursor + 1, &cursor, 16);
    if (strlen(cursor) < sizeof " rwxp ")
        return nullptr;
    mapping->is_readable = cursor[1] == 'r';
    mapping->is_executable = cursor[3] == 'x';
    mapping->file_offset = strtoull(cursor + 5, &cursor, 16);
    cursor += strspn(cursor, " ");
    mapping->inode = strtoull(cursor + strcspn(cursor, " "), &cursor, 10);
    cursor[strcspn(cursor, "\n")] = '\0';
    return cursor + strspn(cursor, " ");
}

static bool is_pe_file_name(const char *path)
{
    const char *extension = pclk_path_find_extension(path);
    return strcasecmp(extension, ".exe") == 0 || strcasecmp(extension, ".dll") == 0;
}

void address_space_refresh(address_space *space, int64_t max_age_ns)
{
    const int64_t now_ns = pclk_os_get_time_ns();
    if (space->refresh_time_ns && now_ns - space->refresh_time_ns < max_age_ns)
        return;
    space->refresh_time_ns = now_ns;
    char maps_path[32], *line = nullptr;
    snprintf(maps_path, sizeof maps_path, "/proc/%d/maps", space->pid);
    FILE *file = fopen(maps_path, "re");
    if (!file)
        return;
    clear_mappings(space);
    memory_mapping mapping, first_page = {};
    char image_path[PATH_MAX] = ""; /* of first_page, if that is a PE file's */
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        const char *path = parse_mapping(line, &mapping);
        if (!path)
            continue;
        if (mapping.inode && mapping.file_offset == 0) {
            first_page = mapping;
            snprintf(image_path, sizeof image_path, "%s", is_pe_file_name(path) ? path : "");
        } else if (!mapping.inode && image_path[0] && mapping.range.begin == first_page.range.end) {
            /* Wine maps a PE file's header, but copies sections that are not page-aligned. */
            mapping.inode = first_page.inode;
            path = image_path;
        }
        mapping.module_base = mapping.inode == first_page.inode
                                  ? first_page.range.begin
                                  : mapping.range.begin - mapping.file_offset;
        if (strcmp(path, "[stack]") == 0)
            space->main_stack = mapping.range;
        if (mapping.is_executable) {
            space->has_wine |= strstr(path, "/ntdll.so") != nullptr;
            mapping.path = strdup(path[0] ? path : "[anonymous]");
        }
        if (!pclk_array_append(&space->mappings, mapping))
            free(mapping.path);
    }
    free(line);
    fclose(file);
}

size_t address_space_read(const address_space *space, uint64_t address, void *bytes, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
    const struct iovec local = {bytes, size}, remote = {(void *)(uintptr_t)address, size};
    const ssize_t length = process_vm_readv(space->pid, &local, 1, &remote, 1, 0);
    return length > 0 ? (size_t)length : 0;
}

static memory_mapping *find_mapping(const address_space *space, uint64_t address)
{
    size_t low = 0, high = space->mappings.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        memory_mapping *mapping = &space->mappings.items[middle];
        if (address < mapping->range.begin)
            high = middle;
        else if (address >= mapping->range.end)
            low = middle + 1;
        else
            return mapping;
    }
    return nullptr;
}

static bool is_mapped_file(const char *path, const memory_mapping *mapping, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_ino == mapping->inode;
}

static stack_module *open_vdso(const address_space *space, const memory_mapping *mapping)
{
    const size_t size = (size_t)(mapping->range.end - mapping->range.begin);
    char *image = calloc(1, size);
    if (!image)
        return nullptr;
    address_space_read(space, mapping->range.begin, image, size);
    return module_open_image(image, size, mapping->path);
}

static stack_module *open_module(address_space *space, const memory_mapping *mapping)
{
    char root[32], path[PATH_MAX + sizeof root], *suffix = strstr(mapping->path, " (deleted)");
    if (suffix)
        *suffix = '\0';
    snprintf(root, sizeof root, "/proc/%d/root", space->pid);
    snprintf(path, sizeof path, "%s%s", root, mapping->path);
    /* A file that has replaced the mapped one would give wrong names. */
    struct stat status;
    bool is_available = is_mapped_file(path, mapping, &status);
    if (!is_available) {
        snprintf(path, sizeof path, "/proc/%d/exe", space->pid);
        is_available = is_mapped_file(path, mapping, &status);
    }
    opened_module opened = {.inode = mapping->inode};
    if (is_available)
        opened.modification_time = status.st_mtim;
    for (size_t i = 0; i < space->modules.count; i++) {
        const opened_module *other = &space->modules.items[i];
        const bool is_unmodified =
            other->modification_time.tv_sec == opened.modification_time.tv_sec &&
            other->modification_time.tv_nsec == opened.modification_time.tv_nsec;
        if (other->inode == opened.inode && (is_unmodified || !is_available) &&
            strcmp(other->path, mapping->path) == 0)
            return other->module;
    }
    if (!pclk_array_reserve(&space->modules, 1U) || !(opened.path = strdup(mapping->path)))
        return nullptr;
    opened.module = strcmp(mapping->path, "[vdso]") == 0
                        ? open_vdso(space, mapping)
                        : module_open_file(is_available ? open(path, O_RDONLY | O_CLOEXEC) : -1,
                                           root, mapping->path);
    if (opened.module)
        space->modules.items[space->modules.count++] = opened;
    else
        free(opened.path);
    return opened.module;
}

bool address_space_find_code(address_space *space, uint64_t address, code_location *location)
{
    memory_mapping *mapping = find_mapping(space, address);
    if (!mapping || !mapping->path)
        return false;
    if (!mapping->module)
        mapping->module = open_module(space, mapping);
    if (!mapping->module)
        return false;
    location->module = mapping->module;
    const uint64_t file_offset = address - mapping->range.begin + mapping->file_offset;
    /* Generated code has no base, so all of it counts as one function. */
    if (!module_find_address(mapping->module, file_offset, &location->address))
        location->address = mapping->inode ? address - mapping->module_base : 0;
    return true;
}

address_range address_space_find_stack(const address_space *space, int32_t tid)
{
    if (tid == space->pid)
        return space->main_stack;
    /* The robust list is in the thread descriptor, which glibc puts at the top of the stack. */
    void *list_head = nullptr;
    size_t list_head_size;
    if (syscall(SYS_get_robust_list, tid, &list_head, &list_head_size) != 0)
        return (address_range){};
    const memory_mapping *stack = find_mapping(space, (uintptr_t)list_head);
    const memory_mapping *guard = stack ? find_mapping(space, stack->range.begin - 1) : nullptr;
    if (!guard || guard->is_readable || !stack->is_readable)
        return (address_range){};
    /* The kernel may have merged the mapping with the next one. */
    constexpr uint64_t PAGE_MASK = 4095;
    return (address_range){stack->range.begin, ((uintptr_t)list_head | PAGE_MASK) + 1};
}

bool address_space_has_wine(const address_space *space)
{
    return space->has_wine;
}
