/* The input, repeated, is the metrics that a game left in its live region. */
#include "tests/faults/fuzzers/fuzzer.h"

#include "cli/live/view.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static pclk_live_region region = {.sequence = 2};
    static pclk_live_metrics figures;
    if (size == 0)
        return 0;
    constexpr size_t capacity = sizeof region.metrics;
    for (size_t offset = 0; offset < capacity; offset += size)
        memcpy((char *)region.metrics + offset, data, PCLK_MIN(size, capacity - offset));
    if (!cli_live_read(&region, &figures))
        abort();
    pclk_text text = {};
    cli_live_write(&text, &figures, &(pclk_text_style){});
    /* The text must contain no terminal control character. */
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.bytes[i] < ' ' && text.bytes[i] != '\n')
            abort();
    }
    pclk_text_free(&text);
    return 0;
}
