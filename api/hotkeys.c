#include "api/hotkeys.h"

#include "api/arguments.h"
#include "os/os.h"

#include <passclock/passclock.h>
#include <string.h>

static const struct {
    const char *prefix;
    unsigned bit;
} modifiers_by_name[] = {
    {"Ctrl+", PCLK_KEY_CTRL}, {"Alt+", PCLK_KEY_ALT}, {"Shift+", PCLK_KEY_SHIFT}};

static bool is_same_key(const char *a, const char *b)
{
    return pclk_equals_ignoring_case(a, b, strlen(a) + 1);
}

static bool is_valid_key_name(const char *name)
{
    static const char *const key_names[] = {
        "Space",  "Tab",  "Return", "Escape", "Backspace",  "Insert",
        "Delete", "Home", "End",    "PageUp", "PageDown",   "Up",
        "Down",   "Left", "Right",  "Pause",  "ScrollLock", "PrintScreen"};
    for (size_t i = 0; i < PCLK_LENGTH(key_names); i++) {
        if (is_same_key(key_names[i], name))
            return true;
    }
    for (int number = 1; number <= 24; number++) {
        char function_key[4];
        pclk_format(function_key, sizeof function_key, "F%d", number);
        if (is_same_key(function_key, name))
            return true;
    }
    return name[0] > ' ' && name[0] <= '~' && name[1] == '\0';
}

bool pclk_hotkey_parse(const char *text, pclk_hotkey *hotkey)
{
    *hotkey = (pclk_hotkey){};
    if (is_same_key("none", text))
        return true;
    for (size_t i = 0; i < PCLK_LENGTH(modifiers_by_name);) {
        const size_t length = strlen(modifiers_by_name[i].prefix);
        if (pclk_equals_ignoring_case(modifiers_by_name[i].prefix, text, length)) {
            hotkey->modifiers |= modifiers_by_name[i].bit;
            text += length;
            i = 0;
        } else {
            i++;
        }
    }
    pclk_format(hotkey->key, sizeof hotkey->key, "%s", text);
    return is_valid_key_name(text);
}

void pclk_hotkey_write(const pclk_hotkey *hotkey, pclk_text *text)
{
    for (size_t i = 0; i < PCLK_LENGTH(modifiers_by_name); i++) {
        if (hotkey->modifiers & modifiers_by_name[i].bit)
            pclk_text_add(text, modifiers_by_name[i].prefix);
    }
    pclk_text_add(text, hotkey->key[0] ? hotkey->key : "none");
}

pclk_hotkey_action pclk_hotkeys_find(const pclk_hotkeys *hotkeys, const char *key,
                                     unsigned modifiers)
{
    pclk_hotkey_action action = 0;
    for (; action < PCLK_HOTKEY_COUNT; action++) {
        const pclk_hotkey *binding = &hotkeys->bindings[action];
        if (binding->key[0] && binding->modifiers == modifiers && is_same_key(binding->key, key))
            break;
    }
    return action;
}

bool pclk_hotkeys_accept_press(pclk_hotkeys *hotkeys, pclk_hotkey_action action,
                               pclk_key_source source)
{
    unsigned *forwarded_count = &hotkeys->forwarded_counts[action];
    if (source == PCLK_KEY_FORWARDED) {
        *forwarded_count += !hotkeys->game_reports_keys;
        return !hotkeys->game_reports_keys;
    }
    hotkeys->game_reports_keys = true;
    if (*forwarded_count == 0)
        return true;
    --*forwarded_count;
    return false;
}
