/* A private X connection through libxcb, loaded at run time. Xlib is not used, because its error
 * handlers are process-wide. */
#ifndef PCLK_INJECT_KEYS_XCB_CLIENT_H
#define PCLK_INJECT_KEYS_XCB_CLIENT_H

#include "inject/keys/listener.h"

#include <xcb/xcbext.h>

#define XCB_SYMBOLS(X)           \
    X(xcb_connect)               \
    X(xcb_connection_has_error)  \
    X(xcb_disconnect)            \
    X(xcb_flush)                 \
    X(xcb_get_extension_data)    \
    X(xcb_get_geometry)          \
    X(xcb_get_input_focus)       \
    X(xcb_get_keyboard_mapping)  \
    X(xcb_get_setup)             \
    X(xcb_query_pointer)         \
    X(xcb_query_tree)            \
    X(xcb_send_request)          \
    X(xcb_setup_roots_iterator)  \
    X(xcb_translate_coordinates) \
    X(xcb_wait_for_event)        \
    X(xcb_wait_for_reply)

typedef struct xcb_symbols {
    XCB_SYMBOLS(PCLK_KEYS_SYMBOL_FIELD)
} xcb_symbols;

/* Valid once xcb_client_connect has returned true. */
extern xcb_symbols xcb;

typedef struct xcb_client {
    xcb_connection_t *connection;
    xcb_window_t root;
} xcb_client;

/* An empty `display_name` selects $DISPLAY. A failure leaves `client` unchanged. */
bool xcb_client_connect(xcb_client *client, const char *display_name);

bool xcb_client_has_extension(const xcb_client *client, xcb_extension_t *extension);

/* Fills in the header of `request`, sends it and returns its sequence number. */
unsigned xcb_client_send_request(const xcb_client *client, xcb_extension_t *extension,
                                 uint8_t opcode, bool has_reply, void *request, size_t size);

/* Returns NULL on an error, such as a destroyed window. The caller frees the reply. */
void *xcb_client_wait_for_reply(const xcb_client *client, unsigned sequence);

#endif
