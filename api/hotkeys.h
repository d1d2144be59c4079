/* Hotkey bindings: parsing, lookup and removal of duplicate key presses. */
#ifndef PCLK_API_HOTKEYS_H
#define PCLK_API_HOTKEYS_H

#include "util/string_buffer.h"

typedef enum pclk_hotkey_action {
    PCLK_HOTKEY_OVERLAY,
    PCLK_HOTKEY_RECORD,
    PCLK_HOTKEY_COUNT
} pclk_hotkey_action;

typedef struct pclk_hotkey {
    char key[16]; /* "" when unbound */
    unsigned modifiers;
} pclk_hotkey;

typedef struct pclk_hotkeys {
    pclk_hotkey bindings[PCLK_HOTKEY_COUNT];
    bool game_reports_keys;
    unsigned forwarded_counts[PCLK_HOTKEY_COUNT]; /* presses that the game has not reported */
} pclk_hotkeys;

typedef enum pclk_key_source {
    PCLK_KEY_FROM_GAME,
    PCLK_KEY_FORWARDED /* by a keyboard listener outside the game */
} pclk_key_source;

/* Parses "ctrl+shift+F9" or "none". False for a key that no window library would report. */
bool pclk_hotkey_parse(const char *text, pclk_hotkey *hotkey);
void pclk_hotkey_write(const pclk_hotkey *hotkey, pclk_text *text);

/* PCLK_HOTKEY_COUNT when nothing is bound to it. */
pclk_hotkey_action pclk_hotkeys_find(const pclk_hotkeys *hotkeys, const char *key,
                                     unsigned modifiers);

/* False for the second report of a press that both sources report, in either order. */
bool pclk_hotkeys_accept_press(pclk_hotkeys *hotkeys, pclk_hotkey_action action,
                               pclk_key_source source);

#endif
