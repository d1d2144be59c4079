#include "analysis/loading.h"

#include "analysis/series.h"
#include "os/os.h"

#include <math.h>

constexpr size_t MIN_REFERENCE_FRAMES = 15;
constexpr size_t MAX_REFERENCE_FRAMES = 255;
/* The steady state begins with STEADY_FRAMES consecutive typical frames. MIN_STEADY_FRAMES suffice
 * if they last STEADY_NS or are the first frames of the sequence. */
constexpr size_t STEADY_FRAMES = 30;
constexpr size_t MIN_STEADY_FRAMES = 8;
static const double STEADY_NS = 2e9;
static const double GOLDEN_RATIO = 1.618033988749895;

/* The median of the second half, by frame count or by time, whichever has fewer frames: loading can
 * consist of a few long frames or of many short ones. */
static double compute_typical_ns(const float *frame_ns, size_t frame_count)
{
    double remaining_ns = 0;
    for (size_t i = 0; i < frame_count; i++)
        remaining_ns += frame_ns[i] / 2;
    size_t tail_count = 0;
    while (tail_count < frame_count / 2 && (remaining_ns > 0 || tail_count < MIN_REFERENCE_FRAMES))
        remaining_ns -= frame_ns[frame_count - ++tail_count];

    /* Unlike a fixed stride, a low-discrepancy sequence does not alias with periodic stutter. */
    float samples[MAX_REFERENCE_FRAMES];
    const size_t sample_count = PCLK_MIN(tail_count, MAX_REFERENCE_FRAMES);
    for (size_t i = 0; i < sample_count; i++) {
        const double fraction = fmod((double)i * GOLDEN_RATIO, 1);
        const size_t offset =
            sample_count == tail_count ? i : (size_t)(fraction * (double)tail_count);
        samples[i] = frame_ns[frame_count - 1 - offset];
    }
    return pclk_select_percentile(samples, sample_count, 50);
}

size_t pclk_count_loading_frames(const float *frame_ns, size_t frame_count)
{
    const double typical_ns = compute_typical_ns(frame_ns, frame_count);
    size_t loading_count = 0, leading_long_count = 0, short_count = 0, steady_count = 0;
    double steady_ns = 0;
    for (size_t i = 0; i < frame_count; i++) {
        const bool is_long = pclk_is_long_frame(frame_ns[i], typical_ns);
        /* A loading screen can render much faster than the game. */
        const bool is_short = pclk_is_long_frame(typical_ns, frame_ns[i]);
        short_count += is_short;
        leading_long_count += is_long && leading_long_count == i;
        loading_count = is_long ? i + 1 : loading_count;
        if (is_long && 2 * (loading_count - short_count) > frame_count - short_count)
            break;
        steady_count = is_long || is_short ? 0 : steady_count + 1;
        steady_ns = steady_count > 0 ? steady_ns + frame_ns[i] : 0;
        if (steady_count >= STEADY_FRAMES || (steady_count >= MIN_STEADY_FRAMES &&
                                              (steady_ns >= STEADY_NS || steady_count == i + 1)))
            return loading_count;
    }
    /* Long frames that continue through the sequence are stutter. */
    return 2 * leading_long_count <= frame_count ? leading_long_count : 0;
}
