/* Windows-specific behaviour: wide-character paths, the thread cycle count, fibers and DLL exit. */
#include "tests/core/fixture.h"

#include "os/os.h"

#include <windows.h>

#include <math.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>

static const char *game;
static char own_path[MAX_PATH];

/* Wine lacks QueryThreadCycleTime, so the test simulates it: elapsed cycles minus sleep cycles. */
static bool counts_cycles;
static int64_t sleep_cycles;

static BOOL WINAPI count_cycles([[maybe_unused]] HANDLE thread, ULONG64 *cycles)
{
    *cycles = (ULONG64)(pclk_os_read_counter() - sleep_cycles);
    return counts_cycles;
}
BOOL(WINAPI *__imp_QueryThreadCycleTime)(HANDLE, ULONG64 *) = count_cycles;

static double measure_half_idle_cpu_share(double *expected)
{
    restart_session((pclk_desc){}, true);
    assert_command("start");
    const int64_t first = pclk_os_read_counter(), initial_sleep_cycles = sleep_cycles;
    for (int frame = 0; frame < 20; frame++) {
        pclk_frame_begin();
        Sleep(5);
        const int64_t before = pclk_os_read_counter();
        Sleep(5);
        sleep_cycles += pclk_os_read_counter() - before;
    }
    pclk_frame_begin();
    *expected = 1 - (double)(sleep_cycles - initial_sleep_cycles) /
                        (double)(pclk_os_read_counter() - first);
    const pclk_overview result = query_overview(PCLK_OVER_HISTORY);
    return result.cpu_busy_ms.mean / result.frame_ms.mean;
}

static void cpu_time_is_from_cycles_or_unmeasured(void **)
{
    double expected;
    assert_true(isnan(measure_half_idle_cpu_share(&expected)));
    if (!pclk_os_counter_is_invariant())
        skip();
    counts_cycles = true;
    const double share = measure_half_idle_cpu_share(&expected);
    assert_near(share, expected, 0.05);
}

static void starting_logs_nothing(void **)
{
    restart_session((pclk_desc){}, true);
    assert_command("overlay full");
    run_plain_frames(3, 1);
    assert_contains(assert_command("summary"), "test-windows.exe");
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        assert_int_equal(log_counts[code], 0);
}

static void paths_and_the_environment_are_unicode(void **)
{
    assert_true(CreateDirectoryW(L"Zoë 日本", nullptr) && SetCurrentDirectoryW(L"Zoë 日本"));
    SetEnvironmentVariableW(L"PASSCLOCK", L"start; autodump кадры🎮.txt");
    restart_session((pclk_desc){}, false);
    SetEnvironmentVariableW(L"PASSCLOCK", nullptr);
    assert_true(SetCurrentDirectoryW(L".."));
    run_plain_frames(3, 1);
    assert_command("dump \"Zoë 日本\\é.txt\"");
    char reply[256];
    assert_int_equal(pclk_command("dump \xff.txt", reply, sizeof reply), PCLK_ERROR_IO);
    pclk_shutdown();
    assert_int_not_equal(GetFileAttributesW(L"Zoë 日本\\кадры🎮.txt"), INVALID_FILE_ATTRIBUTES);
    assert_int_not_equal(GetFileAttributesW(L"Zoë 日本\\é.txt"), INVALID_FILE_ATTRIBUTES);
}

static void WINAPI begin_job(void *main_fiber)
{
    pclk_scope_begin_named("job");
    simulate_work(2);
    SwitchToFiber(main_fiber);
}

static unsigned __stdcall run_job_on_a_fiber(void *)
{
    void *job = CreateFiber(0, begin_job, ConvertThreadToFiber(nullptr));
    SwitchToFiber(job);
    DeleteFiber(job);
    simulate_work(1);
    pclk_scope_end();
    return 0;
}

/* There are more threads than slots, so each thread must release its slot. */
static void a_thread_outlives_its_fibers(void **)
{
    constexpr int THREADS = 300;
    pclk_frame_begin();
    for (int i = 0; i < THREADS; i++) {
        const HANDLE thread =
            (HANDLE)_beginthreadex(nullptr, 0, run_job_on_a_fiber, nullptr, 0, nullptr);
        WaitForSingleObject(thread, INFINITE);
        CloseHandle(thread);
    }
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_CAPTURE, "*job").total, 3 * THREADS, EXACT);
}

static void assert_files_complete_after(const char *program, const char *exit_method)
{
    enter_scratch_directory();
    setenv("PASSCLOCK", "record run.jsonl; autodump run.txt", 1);
    const ULONGLONG begin_ms = GetTickCount64();
    assert_int_equal(_spawnl(_P_WAIT, program, "game", exit_method, nullptr), 0);
    assert_true(GetTickCount64() - begin_ms < 60000);
    char *recording = read_whole_file("run.jsonl"), *dump = read_whole_file("run.txt");
    assert_contains(recording, "\"end\"");
    assert_contains(dump, "captured    7 frames");
    free(recording);
    free(dump);
}

/* --- ExitProcess kills the background threads. Parking them first makes it deterministic. --- */

static DWORD main_thread_id;
static HANDLE parked_threads; /* a semaphore */
static typeof(&WaitForSingleObject) real_wait;

static DWORD WINAPI park_background_thread(HANDLE object, DWORD timeout_ms)
{
    if (GetCurrentThreadId() == main_thread_id)
        return real_wait(object, timeout_ms);
    ReleaseSemaphore(parked_threads, 1, nullptr);
    Sleep(INFINITE);
    return WAIT_TIMEOUT;
}

static void hook_imported_wait(HMODULE module)
{
    char *base = (char *)module;
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    const IMAGE_DATA_DIRECTORY table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    typeof(real_wait) *imports = (void *)(base + table.VirtualAddress);
    DWORD protection;
    VirtualProtect((void *)imports, table.Size, PAGE_READWRITE, &protection);
    for (size_t i = 0; i < table.Size / sizeof *imports; i++) {
        if (imports[i] == real_wait)
            imports[i] = park_background_thread;
    }
}

#define FIND_FUNCTION(module, name) ((typeof(&name))(void (*)(void))GetProcAddress(module, #name))

/* The child process. `dll` is NULL for the copy of passclock in this program. */
[[noreturn]] static void run_frames_and_exit_process(HMODULE dll)
{
    constexpr int BACKGROUND_THREAD_COUNT = 2;
    main_thread_id = GetCurrentThreadId();
    parked_threads = CreateSemaphoreW(nullptr, 0, BACKGROUND_THREAD_COUNT, nullptr);
    real_wait = FIND_FUNCTION(GetModuleHandleW(L"kernel32.dll"), WaitForSingleObject);
    hook_imported_wait(dll ? dll : GetModuleHandleW(nullptr));
    (dll ? FIND_FUNCTION(dll, pclk_init) : pclk_init)(nullptr);
    for (int i = 0; i < BACKGROUND_THREAD_COUNT; i++) {
        if (real_wait(parked_threads, 30000) != WAIT_OBJECT_0)
            ExitProcess(2);
    }
    for (int frame = 0; frame < 7; frame++) {
        (dll ? FIND_FUNCTION(dll, pclk_frame_begin) : pclk_frame_begin)();
        (dll ? FIND_FUNCTION(dll, pclk_frame_end) : pclk_frame_end)();
    }
    ExitProcess(0);
}

static void files_are_complete_after_every_exit_method(void **)
{
    assert_files_complete_after(game, "return");
    assert_files_complete_after(game, "FreeLibrary");
    assert_files_complete_after(own_path, "ExitProcess-dll");
    assert_files_complete_after(own_path, "ExitProcess-static");
}

int main(int argc, char **argv)
{
    GetModuleFileNameA(nullptr, own_path, sizeof own_path);
    if (strcmp(argv[argc - 1], "ExitProcess-static") == 0)
        run_frames_and_exit_process(nullptr);
    if (strcmp(argv[argc - 1], "ExitProcess-dll") == 0) {
        char dll_path[MAX_PATH + 64];
        snprintf(dll_path, sizeof dll_path, "%s\\..\\..\\..\\libpassclock-0.dll", own_path);
        const HMODULE dll = LoadLibraryA(dll_path);
        if (!dll)
            return 2;
        run_frames_and_exit_process(dll);
    }
    game = _fullpath(nullptr, argv[argc - 1], 0);
    const struct CMUnitTest tests[] = {
        SESSION_TEST(cpu_time_is_from_cycles_or_unmeasured),
        SESSION_TEST(starting_logs_nothing),
        SESSION_TEST(paths_and_the_environment_are_unicode),
        SESSION_TEST(a_thread_outlives_its_fibers),
        SESSION_TEST(files_are_complete_after_every_exit_method),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
