#include "inject/keys/xcb_client.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/uio.h>

xcb_symbols xcb;
static bool is_loaded;

static void load_symbols(void)
{
    static const char *const names[] = {XCB_SYMBOLS(PCLK_KEYS_SYMBOL_NAME) nullptr};
    is_loaded = pclk_keys_load_library("libxcb.so.1", names, &xcb);
}

bool xcb_client_connect(xcb_client *client, const char *display_name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_symbols);
    if (!is_loaded)
        return false;
    xcb_connection_t *connection =
        xcb.xcb_connect(display_name[0] ? display_name : nullptr, nullptr);
    if (xcb.xcb_connection_has_error(connection)) {
        xcb.xcb_disconnect(connection);
        return false;
    }
    client->connection = connection;
    client->root = xcb.xcb_setup_roots_iterator(xcb.xcb_get_setup(connection)).data->root;
    return true;
}

bool xcb_client_has_extension(const xcb_client *client, xcb_extension_t *extension)
{
    const xcb_query_extension_reply_t *reply =
        xcb.xcb_get_extension_data(client->connection, extension);
    return reply && reply->present;
}

unsigned xcb_client_send_request(const xcb_client *client, xcb_extension_t *extension,
                                 uint8_t opcode, bool has_reply, void *request, size_t size)
{
    struct iovec parts[3] = {[2] = {request, size}}; /* xcb uses the first two */
    return xcb.xcb_send_request(client->connection, has_reply ? XCB_REQUEST_CHECKED : 0, &parts[2],
                                &(xcb_protocol_request_t){1, extension, opcode, !has_reply});
}

void *xcb_client_wait_for_reply(const xcb_client *client, unsigned sequence)
{
    xcb_generic_error_t *error = nullptr;
    void *reply = xcb.xcb_wait_for_reply(client->connection, sequence, &error);
    free(error);
    return reply;
}
