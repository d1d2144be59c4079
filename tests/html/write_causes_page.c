/* Prints the HTML report of 300 frames of 10 ms with a compile hitch, a lock hitch and stack
 * samples, for page_test.mjs. */
#include "cli/html/html.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

#define MARKUP "</script><img src=x><!--"
#define MS INT64_C(1000000)

static const pclk_hitch hitches[] = {
    {.frame = 100,
     .begin_ns = 1000 * MS,
     .frame_ns = 500 * MS,
     .median_ns = 10 * MS,
     .frame_cause = {.kind = PCLK_CAUSE_COMPILE, .duration_ns = 480 * MS, .text = "water" MARKUP},
     .span_count = 2,
     .spans = {{1000 * MS, 1500 * MS, PCLK_CAUSE_CPU, PCLK_OPERATION_NONE, 0, "game",
                "link_program"},
               {1010 * MS, 1490 * MS, PCLK_CAUSE_COMPILE, PCLK_OPERATION_COMPILE, 0, "game",
                "water" MARKUP}}},
    {.frame = 200,
     .begin_ns = 2490 * MS,
     .frame_ns = 300 * MS,
     .median_ns = 10 * MS,
     .frame_cause = {.kind = PCLK_CAUSE_LOCK,
                     .thread = "game",
                     .stack_depth = 2,
                     .stack = {"wait_for_assets", "main"}},
     .awaited_cause = {.kind = PCLK_CAUSE_IO,
                       .thread = "loader",
                       .stack_depth = 2,
                       .stack = {"read_file", "run_jobs"}},
     .scheduler = {.running_ns = 10 * MS, .lock_ns = 290 * MS},
     .span_count = 2,
     .spans = {
         {2495 * MS, 2785 * MS, PCLK_CAUSE_LOCK, PCLK_OPERATION_NONE, 0, "game", "wait_for_assets"},
         {2500 * MS, 2780 * MS, PCLK_CAUSE_IO, PCLK_OPERATION_NONE, 1, "loader", "read_file"}}}};

static pclk_sampled_call calls[] = {{{"game", "", 80, 0, 0.8, 0}, 0},
                                    {{"main", "game", 80, 0, 0.8, 0}, 1},
                                    {{"update" MARKUP, "game", 60, 60, 0.6, 0.6}, 2},
                                    {{"draw", "game", 20, 20, 0.2, 0.2}, 2},
                                    {{"loader", "", 20, 0, 0.2, 0}, 0},
                                    {{"read_file", "game", 20, 20, 0.2, 0.2}, 1}};

static void add_item(pclk_analyser *analyser, cli_html *html, pclk_item item)
{
    if (!pclk_analyser_add(analyser, &item) || !cli_html_add(html, &item))
        abort();
}

int main(void)
{
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    pclk_analyser *analyser = pclk_analyser_create(nodes);
    cli_html *html = cli_html_create(nodes);
    int64_t now_ns = 0;
    for (size_t index = 0, next_hitch = 0; index < 300; index++) {
        const pclk_hitch *hitch = &hitches[next_hitch];
        const bool is_hitch = next_hitch < PCLK_LENGTH(hitches) && hitch->frame == index;
        const pclk_frame frame =
            pclk_frame_make(index, now_ns, is_hitch ? hitch->frame_ns : 10 * MS);
        add_item(analyser, html, (pclk_item){.kind = PCLK_ITEM_FRAME, .frame = &frame});
        if (is_hitch)
            add_item(analyser, html, (pclk_item){.kind = PCLK_ITEM_HITCH, .hitch = hitch});
        next_hitch += is_hitch;
        now_ns += frame.frame_ns;
    }

    pclk_summary *summary = pclk_analyser_finish(analyser, PCLK_MAIN_LONGEST);
    summary->profile = (pclk_profile_summary){.sample_count = 100,
                                              .sample_period_ms = 1,
                                              .functions = &calls[2].function,
                                              .function_count = 1,
                                              .calls = calls,
                                              .call_count = PCLK_LENGTH(calls)};
    pclk_text text = {};
    cli_html_write(html, summary, &text);
    const bool ok = !text.failed && fputs(pclk_text_get_string(&text), stdout) >= 0;
    pclk_text_free(&text);
    pclk_summary_destroy(summary);
    cli_html_destroy(html);
    pclk_nodes_destroy(nodes);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
