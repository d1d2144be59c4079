/* Loads the DLL, runs frames, and exits without pclk_shutdown by the method that argv[1] names. */
#include <windows.h>

#include <passclock/passclock.h>
#include <string.h>

#define FROM_DLL(name) ((typeof(&name))(void (*)(void))GetProcAddress(dll, #name))

int main(int argc, char **argv)
{
    const HMODULE dll = LoadLibraryA(DLL_NAME);
    if (argc != 2 || !dll || FROM_DLL(pclk_init)(nullptr) != PCLK_OK)
        return 2;
    /* Halfway between two of the background threads' ticks. */
    Sleep(150);
    for (int frame = 0; frame < 7; frame++) {
        FROM_DLL(pclk_frame_begin)();
        FROM_DLL(pclk_frame_end)();
    }
    if (strcmp(argv[1], "ExitProcess") == 0)
        ExitProcess(0);
    if (strcmp(argv[1], "FreeLibrary") == 0) {
        FreeLibrary(dll);
        Sleep(300);
    }
    return 0;
}
