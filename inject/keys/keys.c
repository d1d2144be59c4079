#include "api/graphics.h"
#include "inject/inject.h"
#include "inject/keys/listener.h"
#include "os/os.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <xkbcommon/xkbcommon-keysyms.h>

void pclk_keys_report_failure(const char *reason)
{
    pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_HOTKEYS_FAILED, reason);
}

bool pclk_keys_load_library(const char *library, const char *const *names, void *table)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *symbol = handle;
    for (size_t i = 0; symbol && names[i]; i++) {
        symbol = dlsym(handle, names[i]);
        memcpy((char *)table + i * sizeof symbol, &symbol, sizeof symbol);
    }
    if (!symbol)
        pclk_keys_report_failure(dlerror());
    return symbol != nullptr;
}

/* The names are SDL's, so that a binding means the same in a linked game. */
static const struct {
    uint32_t keysym;
    const char *name;
} named_keys[] = {{XKB_KEY_space, "Space"},
                  {XKB_KEY_Tab, "Tab"},
                  {XKB_KEY_Return, "Return"},
                  {XKB_KEY_Escape, "Escape"},
                  {XKB_KEY_BackSpace, "Backspace"},
                  {XKB_KEY_Insert, "Insert"},
                  {XKB_KEY_Delete, "Delete"},
                  {XKB_KEY_Home, "Home"},
                  {XKB_KEY_End, "End"},
                  {XKB_KEY_Page_Up, "PageUp"},
                  {XKB_KEY_Page_Down, "PageDown"},
                  {XKB_KEY_Up, "Up"},
                  {XKB_KEY_Down, "Down"},
                  {XKB_KEY_Left, "Left"},
                  {XKB_KEY_Right, "Right"},
                  {XKB_KEY_Pause, "Pause"},
                  {XKB_KEY_Scroll_Lock, "ScrollLock"},
                  {XKB_KEY_Print, "PrintScreen"}};

/* The character of each XKB keycode in the US layout, or a space if it has none. */
static const char us_keyboard[] = "          1234567890-=  qwertyuiop[]  asdfghjkl;'` \\zxcvbnm,./";

/* A key is named by its character in the active layout. If that is not ASCII, as for Russian
 * letters, the key is named by its character in the US layout. */
static const char *get_key_name(uint32_t keysym, uint32_t keycode, char buffer[4])
{
    for (size_t i = 0; i < PCLK_LENGTH(named_keys); i++)
        if (named_keys[i].keysym == keysym)
            return named_keys[i].name;
    if (keysym >= XKB_KEY_F1 && keysym <= XKB_KEY_F24)
        snprintf(buffer, 4, "F%d", (int)(keysym - XKB_KEY_F1 + 1));
    else if (keysym > ' ' && keysym <= '~')
        buffer[0] = (char)keysym;
    else if (keycode < sizeof us_keyboard - 1 && us_keyboard[keycode] != ' ')
        buffer[0] = us_keyboard[keycode];
    return buffer;
}

void pclk_keys_deliver_press(uint32_t keysym, uint32_t keycode, unsigned modifiers)
{
    char buffer[4] = "";
    const char *name = get_key_name(keysym, keycode, buffer);
    if (name[0])
        inject_press_key(name, modifiers);
}

void pclk_keys_poll(pclk_keys *keys)
{
    if (!keys)
        return;
    if (!keys->is_started && keys->wayland_display)
        keys->registration = pclk_keys_register_wayland(keys->wayland_display);
    else if (!keys->is_started && keys->x11_window)
        keys->registration = pclk_keys_register_x11(keys->xlib_display, keys->x11_window);
    keys->is_started = true;
    if (keys->registration && keys->wayland_display)
        pclk_keys_dispatch_wayland(keys->registration);
}

void pclk_keys_stop(pclk_keys *keys)
{
    if (keys && keys->registration)
        (keys->wayland_display ? pclk_keys_unregister_wayland
                               : pclk_keys_unregister_x11)(keys->registration);
}
