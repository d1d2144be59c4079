/* Clicks in the Dear ImGui window, without a renderer, and reads its text from ImGui's log. */
#include <passclock/imgui.h>

#include <atomic>
#include <csetjmp>
#include <cstdarg>
#include <imgui_internal.h>

extern "C" {
#include <cmocka.h>
}

namespace
{

std::atomic<int64_t> now_ns;
std::unique_ptr<pclk_imgui_window> profiler_window;
/* If not null, it is drawn with draw_snapshot. */
const pclk_snapshot *own_snapshot;

void simulate_work(int64_t ms)
{
    now_ns += ms * 1'000'000;
}

void run_game_frames(int count, int load_ms)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        {
            PCLK_SCOPE("update");
            {
                PCLK_SCOPE("physics");
                simulate_work(2);
            }
            PCLK_SCOPE("load");
            simulate_work(load_ms);
        }
        {
            PCLK_SCOPE("audio %s##x");
            simulate_work(1);
        }
        PCLK_SCOPE("render");
        simulate_work(20);
    }
}

/* Returns the text that the frame drew. */
std::string draw_frame()
{
    ImGui::NewFrame();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize({1000, 700});
    ImGui::Begin("host");
    ImGui::LogToBuffer(0);
    profiler_window->draw_snapshot(own_snapshot);
    std::string text = GImGui->LogBuffer.c_str();
    ImGui::LogFinish();
    ImGui::End();
    ImGui::Render();
    return text;
}

/* Draws idle frames afterwards, so that the next click is not a double click. */
std::string click_at(float x, float y)
{
    ImGui::GetIO().MousePos = {x, y};
    for (const bool is_down : {false, false, true, false, false, false}) {
        ImGui::GetIO().MouseDown[0] = is_down;
        draw_frame();
    }
    ImGui::GetIO().MousePos = {-1, -1};
    return draw_frame();
}

const ImGuiTable &find_visible_table()
{
    int index = 0;
    while (index + 1 < GImGui->Tables.GetBufSize() &&
           GImGui->Tables.GetByIndex(index)->LastFrameActive != GImGui->FrameCount)
        index++;
    return *GImGui->Tables.GetByIndex(index);
}

/* Row 0 is the header. */
std::string click_cell(int row, int column)
{
    const ImGuiTable &table = find_visible_table();
    const float row_height = ImGui::GetFontSize() + 2 * ImGui::GetStyle().CellPadding.y;
    return click_at(table.Columns[column].MinX + 30,
                    table.OuterRect.Min.y + row_height * (static_cast<float>(row) + 0.5F));
}

std::string click_tab(const char *title)
{
    ImGuiTabBar &bar = *GImGui->TabBars.GetByIndex(0);
    for (const ImGuiTabItem &tab : bar.Tabs) {
        if (std::strcmp(bar.TabsNames.c_str() + tab.NameOffset, title) == 0)
            return click_at(bar.BarRect.Min.x + tab.Offset + 10, bar.BarRect.GetCenter().y);
    }
    fail_msg("no tab has the title \"%s\"", title);
    return {};
}

void assert_order(const std::string &text, std::initializer_list<const char *> parts)
{
    size_t offset = 0;
    for (const char *part : parts) {
        offset = text.find(part, offset);
        if (offset == std::string::npos)
            fail_msg("\"%s\" is missing or out of order in:\n%s", part, text.c_str());
    }
}

void refresh_snapshot()
{
    pclk_snapshot_destroy(own_snapshot);
    own_snapshot = pclk_snapshot_create(PCLK_OVER_HISTORY);
}

int set_up(void **)
{
    pclk_desc desc = {};
    desc.time.now_ns = desc.time.thread_cpu_ns = [](void *) { return now_ns.load(); };
    pclk_init(&desc);
    pclk_command("start", nullptr, 0);
    for (const int load_ms : {100, 300, 200}) {
        run_game_frames(150, 4);
        run_game_frames(1, load_ms);
    }
    run_game_frames(150, 4);
    pclk_command("stop", nullptr, 0);
    refresh_snapshot();

    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = {1000, 700};
    io.DeltaTime = 0.1F;
    io.Fonts->Build();
    profiler_window = std::make_unique<pclk_imgui_window>();
    draw_frame();
    draw_frame();
    return 0;
}

int tear_down(void **)
{
    profiler_window.reset();
    ImGui::DestroyContext();
    pclk_shutdown();
    return 0;
}

void sorting_orders_siblings_and_keeps_the_tree(void **)
{
    assert_order(click_tab("scopes, ms"), {"CPU-limited", "GPU busy: unmeasured", "20.000"});
    assert_order(click_cell(0, 1), {"render", "update", "load", "physics", "audio %s"});
    assert_order(click_cell(0, 1), {"audio %s", "update", "physics", "load", "render"});
    assert_order(click_cell(0, 0), {"audio %s", "render", "update", "load", "physics"});
    assert_order(click_cell(0, 4), {"update", "load", "300.000", "physics", "render", "audio %s"});
}

void a_row_stays_collapsed_in_later_snapshots(void **)
{
    click_tab("scopes, ms");
    click_cell(0, 4);
    assert_true(click_cell(1, 0).find("physics") == std::string::npos);
    refresh_snapshot();
    assert_true(draw_frame().find("physics") == std::string::npos);
    assert_order(click_cell(1, 0), {"update", "physics"});
}

void hitches_are_listed_with_causes_and_can_be_sorted(void **)
{
    assert_order(click_tab("hitches"),
                 {"3 hitches lost", "323.0", "update/load", "223.0", "123.0"});
    assert_order(click_cell(0, 0), {"223.0", "323.0", "123.0"});
}

int count_window_vertices(bool is_open)
{
    for (int i = 0; i < 4; i++) {
        ImGui::NewFrame();
        profiler_window->draw(&is_open);
        ImGui::Render();
    }
    return ImGui::GetDrawData()->TotalVtxCount;
}

void the_window_follows_the_session(void **)
{
    assert_int_equal(count_window_vertices(false), 0);
    const int vertex_count = count_window_vertices(true);
    pclk_shutdown();
    assert_in_range(count_window_vertices(true), 1, vertex_count / 2);
    refresh_snapshot();
    assert_order(draw_frame(), {"No snapshot"});
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(sorting_orders_siblings_and_keeps_the_tree, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_row_stays_collapsed_in_later_snapshots, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(hitches_are_listed_with_causes_and_can_be_sorted, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_window_follows_the_session, set_up, tear_down)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
