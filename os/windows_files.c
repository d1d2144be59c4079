/* Files and the environment. Only the UTF-16 functions accept every name in any code page. */
#include "os/os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

constexpr int MAX_WIDE_PATH = 4096;
constexpr int MAX_VARIABLE = 32768;
constexpr int SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

static int get_last_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    default:
        return EIO;
    }
}

static int check_result(bool succeeded)
{
    return succeeded ? 0 : get_last_errno();
}

static bool convert_to_utf16(const char *text, wchar_t wide[MAX_WIDE_PATH])
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, MAX_WIDE_PATH) > 0;
}

static bool convert_to_utf8(const wchar_t *wide, char *text, size_t size)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, nullptr, nullptr) > 0;
}

static int open_file(pclk_file *file, const char *path, DWORD access, DWORD disposition)
{
    wchar_t wide[MAX_WIDE_PATH];
    const HANDLE handle = convert_to_utf16(path, wide)
                              ? CreateFileW(wide, access, SHARE_ALL, nullptr, disposition,
                                            FILE_ATTRIBUTE_NORMAL, nullptr)
                              : INVALID_HANDLE_VALUE;
    file->handle = (intptr_t)handle;
    return check_result(handle != INVALID_HANDLE_VALUE);
}

int pclk_file_create(pclk_file *file, const char *path, pclk_file_mode mode)
{
    if (mode == PCLK_FILE_APPEND) /* a lock needs read or write access */
        return open_file(file, path, GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS);
    return open_file(file, path, GENERIC_WRITE, mode == PCLK_FILE_NEW ? CREATE_NEW : OPEN_ALWAYS);
}

static bool lacks_attributes(const char *path, DWORD attributes)
{
    wchar_t wide[MAX_WIDE_PATH];
    return convert_to_utf16(path, wide) && !(GetFileAttributesW(wide) & attributes);
}

bool pclk_file_is_regular(const char *path)
{
    return lacks_attributes(path, FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_DEVICE);
}

bool pclk_file_resolve_replaceable(const char *path, char resolved[PCLK_MAX_PATH])
{
    return pclk_file_is_regular(path) && lacks_attributes(path, FILE_ATTRIBUTE_REPARSE_POINT) &&
           pclk_path_make_absolute(path, resolved, PCLK_MAX_PATH) == 0;
}

/* The file inherits its directory's permissions, as the original did unless they were changed. */
int pclk_file_create_replacement(pclk_file *file, const char *path,
                                 [[maybe_unused]] const char *original)
{
    return pclk_file_create(file, path, PCLK_FILE_NEW);
}

int64_t pclk_file_get_size(pclk_file file)
{
    LARGE_INTEGER size;
    const HANDLE handle = (HANDLE)file.handle;
    return GetFileType(handle) == FILE_TYPE_DISK && GetFileSizeEx(handle, &size) ? size.QuadPart
                                                                                 : -1;
}

int pclk_file_truncate(pclk_file file, int64_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return check_result(
        SetFileInformationByHandle((HANDLE)file.handle, FileEndOfFileInfo, &end, sizeof end));
}

int pclk_file_allocate(pclk_file file, int64_t size)
{
    /* An allocation below the file's size would truncate it. */
    FILE_ALLOCATION_INFO allocation = {.AllocationSize.QuadPart = size};
    const bool failed = size > pclk_file_get_size(file) &&
                        !SetFileInformationByHandle((HANDLE)file.handle, FileAllocationInfo,
                                                    &allocation, sizeof allocation);
    return failed && get_last_errno() == ENOSPC ? ENOSPC : 0;
}

bool pclk_file_get_disk_space(pclk_file file, pclk_disk_space *space)
{
    wchar_t path[MAX_WIDE_PATH];
    const DWORD length =
        pclk_file_get_size(file) < 0
            ? 0
            : GetFinalPathNameByHandleW((HANDLE)file.handle, path, MAX_WIDE_PATH, 0);
    wchar_t *separator = length > 0 && length < MAX_WIDE_PATH ? wcsrchr(path, L'\\') : nullptr;
    if (!separator)
        return false;
    separator[1] = L'\0';
    ULARGE_INTEGER available, total;
    if (!GetDiskFreeSpaceExW(path, &available, &total, nullptr))
        return false;
    *space = (pclk_disk_space){available.QuadPart, total.QuadPart};
    return total.QuadPart > 0;
}

/* Windows locks are mandatory, so the locked byte lies beyond any content. */
constexpr DWORD LOCK_OFFSET_HIGH = 1U << 30;

bool pclk_file_try_lock(pclk_file file, [[maybe_unused]] const char *path, bool is_shared)
{
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (is_shared ? 0U : LOCKFILE_EXCLUSIVE_LOCK);
    OVERLAPPED position = {.OffsetHigh = LOCK_OFFSET_HIGH};
    return LockFileEx((HANDLE)file.handle, flags, 0, 1, 0, &position) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

void pclk_file_unlock(pclk_file file)
{
    UnlockFile((HANDLE)file.handle, 0, LOCK_OFFSET_HIGH, 1, 0);
}

int pclk_file_open_stderr(pclk_file *file)
{
    const HANDLE process = GetCurrentProcess(), original = GetStdHandle(STD_ERROR_HANDLE);
    HANDLE copy;
    if (original == INVALID_HANDLE_VALUE ||
        !DuplicateHandle(process, original, process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return EBADF;
    file->handle = (intptr_t)copy;
    return 0;
}

int pclk_file_write(pclk_file file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        DWORD written;
        if (!WriteFile((HANDLE)file.handle, (const char *)bytes + done,
                       (DWORD)PCLK_MIN(size - done, INT32_MAX), &written, nullptr))
            return get_last_errno();
        if (written == 0)
            return EAGAIN;
        done += written;
    }
    return 0;
}

int pclk_file_close(pclk_file file)
{
    return check_result(CloseHandle((HANDLE)file.handle));
}

int pclk_file_read_text(const char *path, char *text, size_t size)
{
    pclk_file file;
    DWORD length = 0;
    int error = open_file(&file, path, GENERIC_READ, OPEN_EXISTING);
    if (!error) {
        error =
            check_result(ReadFile((HANDLE)file.handle, text, (DWORD)(size - 1), &length, nullptr));
        pclk_file_close(file);
    }
    text[length] = '\0';
    return error;
}

int pclk_file_rename(const char *from, const char *to)
{
    wchar_t wide_from[MAX_WIDE_PATH], wide_to[MAX_WIDE_PATH];
    return check_result(convert_to_utf16(from, wide_from) && convert_to_utf16(to, wide_to) &&
                        MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
}

/* An open file cannot be renamed over, but it can be renamed and then deleted. */
int pclk_file_replace(const char *from, const char *to)
{
    char backup[MAX_WIDE_PATH + 64];
    snprintf(backup, sizeof backup, "%s.previous", from);
    int error = pclk_file_rename(to, backup);
    if (error)
        return error;
    error = pclk_file_rename(from, to);
    if (error)
        pclk_file_rename(backup, to);
    else
        pclk_file_remove(backup);
    return error;
}

int pclk_file_remove(const char *path)
{
    wchar_t wide[MAX_WIDE_PATH];
    return check_result(convert_to_utf16(path, wide) && DeleteFileW(wide));
}

int pclk_path_make_absolute(const char *path, char *absolute, size_t size)
{
    wchar_t wide[MAX_WIDE_PATH], full[MAX_WIDE_PATH];
    const DWORD length =
        convert_to_utf16(path, wide) ? GetFullPathNameW(wide, MAX_WIDE_PATH, full, nullptr) : 0;
    if (length >= MAX_WIDE_PATH)
        return ENAMETOOLONG;
    return check_result(length > 0 && convert_to_utf8(full, absolute, size));
}

const char *pclk_os_get_variable(const char *name)
{
    static wchar_t wide[MAX_VARIABLE];
    static char value[3 * MAX_VARIABLE];
    wchar_t wide_name[MAX_WIDE_PATH];
    const DWORD length = convert_to_utf16(name, wide_name)
                             ? GetEnvironmentVariableW(wide_name, wide, MAX_VARIABLE)
                             : 0;
    return length > 0 && length < MAX_VARIABLE && convert_to_utf8(wide, value, sizeof value)
               ? value
               : nullptr;
}

int pclk_os_get_cache_directory(char *path, size_t size, bool create)
{
    static const wchar_t subdirectory[] = L"\\passclock";
    wchar_t wide[MAX_WIDE_PATH + PCLK_LENGTH(subdirectory)];
    const DWORD length = GetEnvironmentVariableW(L"LOCALAPPDATA", wide, MAX_WIDE_PATH);
    if (length == 0 || length >= MAX_WIDE_PATH)
        return length ? ENAMETOOLONG : ENOENT;
    memcpy(wide + length, subdirectory, sizeof subdirectory);
    if (create && !CreateDirectoryW(wide, nullptr) && GetLastError() != ERROR_ALREADY_EXISTS)
        return get_last_errno();
    return check_result(convert_to_utf8(wide, path, size));
}

void pclk_os_get_program_name(char *name, size_t size)
{
    wchar_t path[MAX_WIDE_PATH] = L"";
    char utf8_name[3 * MAX_PATH];
    GetModuleFileNameW(nullptr, path, MAX_WIDE_PATH);
    const wchar_t *backslash = wcsrchr(path, L'\\');
    snprintf(name, size, "%s",
             convert_to_utf8(backslash ? backslash + 1 : path, utf8_name, sizeof utf8_name)
                 ? utf8_name
                 : "");
}
