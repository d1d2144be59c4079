/* The public snapshot, on a fake clock. */
#include "tests/core/fixture.h"

#include <math.h>
#include <passclock/snapshot.h>
#include <string.h>

/* A frame takes 10 ms + load_ms. */
static void run_frames(int count, double load_ms)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("update");
        PCLK_SCOPE_BEGIN("ai");
        run_scope("paths", 2);
        PCLK_SCOPE_END();
        run_scope("load", load_ms);
        PCLK_SCOPE_END();
        run_scope("render", 8);
        PCLK_COUNT("draws", 30);
        pclk_frame_end();
    }
}

static const pclk_snapshot_row *find_row(const pclk_snapshot_list *list, const char *path)
{
    for (uint32_t i = 0; i < list->row_count; i++) {
        if (strcmp(list->rows[i]->path, path) == 0)
            return list->rows[i];
    }
    fail_msg("list \"%s\" has no row \"%s\"", list->key, path);
    return nullptr;
}

static void it_has_the_tree_histograms_and_recent_frames(void **)
{
    run_frames(30, 1);
    run_frames(10, 3);
    assert_command("stop");
    const pclk_snapshot *snapshot = pclk_snapshot_create(PCLK_OVER_HISTORY);
    assert_int_equal(snapshot->overview.frames, 40);
    assert_contains(snapshot->verdict, "CPU-limited");
    assert_string_equal(snapshot->gpu_warning, "no GL or Vulkan timer was created");
    assert_int_equal(snapshot->gpu_busy->bin_count, 0);
    assert_near(snapshot->frame->stats.mean, 11.5, EXACT);
    assert_int_equal(snapshot->frame->bins[(int)(11 / snapshot->frame->bin_width)], 30);
    assert_int_equal(snapshot->recent_count, 40);
    assert_near(snapshot->recent_frame_ms[29], 11, EXACT);
    assert_near(snapshot->recent_cpu_busy_ms[30], 13, EXACT);
    assert_true(isnan(snapshot->recent_gpu_busy_ms[0]));

    const pclk_snapshot_list *scopes = snapshot->lists[PCLK_LIST_SCOPES];
    const pclk_snapshot_row *load = find_row(scopes, "update/load");
    assert_string_equal(load->name, "load");
    assert_near(load->per_frame, 1.5, EXACT);
    assert_near(load->last, 3, EXACT);
    assert_near(load->share, 1.5 / 11.5, EXACT);
    assert_string_equal(scopes->rows[load->parent_index]->path, "update");
    assert_string_equal(scopes->rows[find_row(scopes, "update/ai/paths")->parent_index]->name,
                        "ai");
    assert_int_equal(find_row(scopes, "render")->parent_index, -1);
    assert_false(snapshot->lists[PCLK_LIST_COUNTERS]->is_time);
    assert_near(find_row(snapshot->lists[PCLK_LIST_COUNTERS], "draws")->total, 1200, EXACT);
    assert_string_equal(snapshot->lists[PCLK_LIST_THREADS]->key, "threads");
    pclk_snapshot_destroy(snapshot);
}

static void every_interval_agrees_with_the_queries(void **)
{
    run_frames(1500, 1);
    assert_command("stop");
    for (pclk_over over = 0; over <= PCLK_OVER_CAPTURE; over++) {
        const pclk_snapshot *snapshot = pclk_snapshot_create(over);
        const pclk_snapshot_row *row = find_row(snapshot->lists[PCLK_LIST_SCOPES], "update/ai");
        assert_int_equal(snapshot->frame->stats.n, query_overview(over).frames);
        assert_int_equal(row->calls, query_metric(over, "update/ai").calls);
        assert_near(row->histogram->stats.mean, 2, EXACT);
        assert_int_equal(row->histogram->bin_count == 0, over == PCLK_OVER_CAPTURE);
        assert_int_equal(snapshot->recent_count == 0, over == PCLK_OVER_CAPTURE);
        pclk_snapshot_destroy(snapshot);
    }
}

static void hitches_outlive_the_history_and_the_session(void **)
{
    run_frames(250, 1);
    run_frames(1, 121);
    pclk_note("level %d", 2);
    run_frames(2000, 1);
    assert_command("stop");
    const pclk_snapshot *snapshot = pclk_snapshot_create(PCLK_OVER_WINDOW);
    restart_session((pclk_desc){}, false);
    assert_int_equal(snapshot->total_hitch_count, 1);
    assert_int_equal(snapshot->hitch_count, 1);
    const pclk_snapshot_hitch *hitch = snapshot->hitches[0];
    assert_int_equal(hitch->frame, 250);
    assert_near(hitch->frame_ms, 131, EXACT);
    assert_near(hitch->median_ms, 11, EXACT);
    assert_string_equal(hitch->node_path, "update/load");
    assert_string_equal(hitch->cause, "update/load");
    assert_contains(hitch->description, "update/load");
    assert_string_equal(hitch->note, "level 2");
    assert_contains(snapshot->stutter, "1 hitch lost 120 ms");
    assert_string_equal(find_row(snapshot->lists[PCLK_LIST_SCOPES], "render")->name, "render");
    pclk_snapshot_destroy(snapshot);
}

static void it_is_empty_without_frames_and_null_without_a_session(void **)
{
    uint64_t last_serial = 0;
    for (pclk_over over = 0; over <= PCLK_OVER_CAPTURE; over++) {
        const pclk_snapshot *snapshot = pclk_snapshot_create(over);
        assert_true(snapshot->serial > last_serial);
        last_serial = snapshot->serial;
        assert_int_equal(snapshot->overview.frames + snapshot->recent_count +
                             snapshot->hitch_count + snapshot->frame->bin_count,
                         0);
        pclk_snapshot_destroy(snapshot);
    }
    assert_null(pclk_snapshot_create((pclk_over)99));
    pclk_shutdown();
    assert_null(pclk_snapshot_create(PCLK_OVER_WINDOW));
    pclk_snapshot_destroy(nullptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(it_has_the_tree_histograms_and_recent_frames),
        SESSION_TEST(every_interval_agrees_with_the_queries),
        SESSION_TEST(hitches_outlive_the_history_and_the_session),
        SESSION_TEST(it_is_empty_without_frames_and_null_without_a_session)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
