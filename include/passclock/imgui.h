/* A Dear ImGui (1.86 or later) window with the verdict, recent frames, and sortable tables of every
 * list and of the hitches. It is C++11, is all in this header, and reads only snapshot.h.
 *
 *     static pclk_imgui_window profiler_window;
 *     profiler_window.draw(); // between ImGui::NewFrame and ImGui::Render
 */
#ifndef PASSCLOCK_IMGUI_H
#define PASSCLOCK_IMGUI_H

#include <passclock/passclock.h>
#include <passclock/snapshot.h>

#include <imgui.h>

#ifdef PCLK_DISABLE

class pclk_imgui_window
{
  public:
    void draw(bool * = nullptr)
    {
    }
    void draw_snapshot(const pclk_snapshot *)
    {
    }
};

#else

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace pclk_imgui_detail
{

constexpr ImGuiTableFlags TABLE_FLAGS = ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate |
                                        ImGuiTableFlags_RowBg | ImGuiTableFlags_BordersInnerV |
                                        ImGuiTableFlags_Resizable | ImGuiTableFlags_ScrollY;

/* By value, unless both have text. */
struct sort_key {
    double value;
    const char *text;
};

/* Unmeasured values come last in both directions. */
inline bool is_ordered_before(sort_key a, sort_key b, const ImGuiTableColumnSortSpecs &spec)
{
    const bool is_ascending = spec.SortDirection == ImGuiSortDirection_Ascending;
    if (a.text && b.text)
        return is_ascending ? std::strcmp(a.text, b.text) < 0 : std::strcmp(b.text, a.text) < 0;
    if (std::isnan(a.value) || std::isnan(b.value))
        return !std::isnan(a.value);
    return is_ascending ? a.value < b.value : b.value < a.value;
}

/* Returns 0 to count - 1, stably sorted as the current table specifies. */
template <typename get_cell_function>
std::vector<uint32_t> sort_indices(uint32_t count, get_cell_function get_cell)
{
    std::vector<uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0U);
    const ImGuiTableSortSpecs *specs = ImGui::TableGetSortSpecs();
    if (!specs || !specs->SpecsCount)
        return indices;
    const ImGuiTableColumnSortSpecs &spec = specs->Specs[0];
    std::sort(indices.begin(), indices.end(), [&](uint32_t a, uint32_t b) {
        const sort_key a_key = get_cell(a, spec.ColumnIndex), b_key = get_cell(b, spec.ColumnIndex);
        return a < b ? !is_ordered_before(b_key, a_key, spec)
                     : is_ordered_before(a_key, b_key, spec);
    });
    return indices;
}

inline void set_up_number_column(const char *heading, int character_count)
{
    ImGui::TableSetupColumn(
        heading, ImGuiTableColumnFlags_WidthFixed | ImGuiTableColumnFlags_PreferSortDescending,
        ImGui::CalcTextSize("0").x * static_cast<float>(character_count));
}

/* Right-aligned. */
inline void draw_number_cell(double value, int decimal_count)
{
    ImGui::TableNextColumn();
    char text[32] = "-";
    if (!std::isnan(value))
        std::snprintf(text, sizeof text, "%.*f", decimal_count, value);
    const float padding = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text).x;
    if (padding > 0)
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + padding);
    ImGui::TextUnformatted(text);
}

inline float get_bin_value(void *histogram, int index)
{
    return static_cast<float>(static_cast<const pclk_histogram *>(histogram)->bins[index]);
}

inline void draw_histogram(pclk_histogram histogram, ImVec2 size)
{
    ImGui::PlotHistogram("##histogram", get_bin_value, &histogram,
                         static_cast<int>(histogram.bin_count), 0, nullptr, 0, FLT_MAX, size);
}

inline float get_plot_value(void *values, int index)
{
    const float value = (*static_cast<const float **>(values))[index];
    return std::isnan(value) ? 0 : value;
}

/* A line of statistics above the recent values and their histogram. */
inline void draw_series(const char *name, const pclk_histogram &histogram, const float *recent_ms,
                        uint32_t recent_count)
{
    const pclk_stats &stats = histogram.stats;
    if (!stats.n) {
        ImGui::TextDisabled("%s: unmeasured", name);
        return;
    }
    ImGui::Text("%s: mean %.2f ms, max %.2f", name, stats.mean, stats.max);
    if (!histogram.bin_count)
        return;
    ImGui::SameLine(0, 0);
    ImGui::Text(", p50 %.2f, p99 %.2f", stats.p50, stats.p99);
    if (!recent_count)
        return;
    const float height = 2.5F * ImGui::GetFontSize();
    ImGui::PushID(name);
    ImGui::PlotHistogram("##recent", get_plot_value, static_cast<void *>(&recent_ms),
                         static_cast<int>(recent_count), 0, nullptr, 0, FLT_MAX,
                         ImVec2(0.75F * ImGui::GetContentRegionAvail().x, height));
    ImGui::SameLine();
    draw_histogram(histogram, ImVec2(ImGui::GetContentRegionAvail().x, height));
    ImGui::PopID();
}

inline void draw_overview(const pclk_snapshot &snapshot)
{
    ImGui::TextWrapped("%.1f fps, %s", snapshot.overview.fps, snapshot.verdict);
    if (snapshot.conditions[0])
        ImGui::TextDisabled("%s", snapshot.conditions);
    draw_series("frame", *snapshot.frame, snapshot.recent_frame_ms, snapshot.recent_count);
    draw_series("CPU busy", *snapshot.cpu_busy, snapshot.recent_cpu_busy_ms, snapshot.recent_count);
    draw_series("GPU busy", *snapshot.gpu_busy, snapshot.recent_gpu_busy_ms, snapshot.recent_count);
    if (snapshot.gpu_warning[0])
        ImGui::TextWrapped("GPU: %s", snapshot.gpu_warning);
    if (snapshot.display_interval->stats.n)
        draw_series("display interval", *snapshot.display_interval, nullptr, 0);
    if (snapshot.display_latency->stats.n)
        draw_series("display latency", *snapshot.display_latency, nullptr, 0);
}

/* The table of one list. Sorting orders siblings, so the tree stays intact. */
class list_table
{
  public:
    void draw(const pclk_snapshot_list &list, uint64_t snapshot_serial)
    {
        const int column_count = list.is_time ? COLUMN_COUNT : COLUMN_SHARE;
        if (!ImGui::BeginTable(list.key, column_count, TABLE_FLAGS))
            return;
        static const char *const headings[COLUMN_COUNT] = {"name", "mean",  "p50",     "p99",
                                                           "max",  "calls", "share %", "own %"};
        ImGui::TableSetupScrollFreeze(0, 1);
        ImGui::TableSetupColumn(headings[COLUMN_NAME], ImGuiTableColumnFlags_WidthStretch);
        for (int column = COLUMN_MEAN; column < column_count; column++)
            set_up_number_column(headings[column], list.is_time ? 9 : 12);
        ImGui::TableHeadersRow();

        ImGuiTableSortSpecs *specs = ImGui::TableGetSortSpecs();
        if (snapshot_serial != ordered_serial || (specs && specs->SpecsDirty)) {
            order_rows(list);
            ordered_serial = snapshot_serial;
            if (specs)
                specs->SpecsDirty = false;
        }
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(visible_rows.size()));
        while (clipper.Step()) {
            for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++)
                draw_row(list, visible_rows[static_cast<size_t>(i)], column_count);
        }
        ImGui::EndTable();
    }

  private:
    enum {
        COLUMN_NAME,
        COLUMN_MEAN,
        COLUMN_P50,
        COLUMN_P99,
        COLUMN_MAX,
        COLUMN_CALLS,
        COLUMN_SHARE,
        COLUMN_OWN_SHARE,
        COLUMN_COUNT
    };

    struct visible_row {
        uint32_t index;
        bool is_collapsed;
    };

    static sort_key get_cell(const pclk_snapshot_row &row, int column)
    {
        const pclk_stats &stats = row.histogram->stats;
        const double values[COLUMN_COUNT] = {0,
                                             stats.mean,
                                             stats.p50,
                                             stats.p99,
                                             stats.max,
                                             static_cast<double>(row.calls),
                                             100 * row.share,
                                             100 * row.own_share};
        return {row.calls ? values[column] : static_cast<double>(NAN),
                column == COLUMN_NAME ? row.name : nullptr};
    }

    /* It identifies a row across snapshots. */
    static std::string make_row_key(const pclk_snapshot_row &row)
    {
        return std::string(row.label) + '\n' + row.path;
    }

    void order_rows(const pclk_snapshot_list &list)
    {
        const std::vector<uint32_t> order =
            sort_indices(list.row_count, [&](uint32_t index, int column) {
                return get_cell(*list.rows[index], column);
            });
        /* Element 0 has the roots, and element i + 1 the children of row i. */
        std::vector<std::vector<uint32_t>> children(list.row_count + size_t{1});
        for (const uint32_t index : order)
            children[static_cast<uint32_t>(list.rows[index]->parent_index) + 1U].push_back(index);
        visible_rows.clear();
        for (std::vector<uint32_t> stack(children[0].rbegin(), children[0].rend());
             !stack.empty();) {
            const uint32_t index = stack.back();
            stack.pop_back();
            const std::vector<uint32_t> &child_indices = children[index + 1];
            const bool is_collapsed =
                !child_indices.empty() && collapsed_keys.count(make_row_key(*list.rows[index]));
            visible_rows.push_back({index, is_collapsed});
            if (!is_collapsed)
                stack.insert(stack.end(), child_indices.rbegin(), child_indices.rend());
        }
    }

    static void draw_tooltip(const pclk_snapshot_row &row)
    {
        const pclk_histogram &histogram = *row.histogram;
        ImGui::BeginTooltip();
        ImGui::TextUnformatted(row.path);
        if (histogram.bin_count) {
            draw_histogram(histogram, ImVec2(20 * ImGui::GetFontSize(), 4 * ImGui::GetFontSize()));
            ImGui::Text("0 to %.4g", histogram.bin_width * histogram.bin_count);
        }
        ImGui::EndTooltip();
    }

    void draw_row(const pclk_snapshot_list &list, visible_row visible, int column_count)
    {
        const pclk_snapshot_row &row = *list.rows[visible.index];
        const bool has_children =
            visible.index + 1 < list.row_count && list.rows[visible.index + 1]->depth > row.depth;
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                             ImGui::GetFontSize() * static_cast<float>(row.depth));
        ImGui::PushID(static_cast<int>(visible.index));
        ImGui::SetNextItemOpen(!visible.is_collapsed);
        const bool shows_label = row.label[0] && row.depth == 0;
        const bool is_open = ImGui::TreeNodeEx(
            "row",
            ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanAvailWidth |
                (has_children ? ImGuiTreeNodeFlags_None : ImGuiTreeNodeFlags_Leaf),
            "%s%s%s%s%s%s", row.name, shows_label ? " [" : "", shows_label ? row.label : "",
            shows_label ? "]" : "", row.is_upper_bound ? " (upper bound)" : "",
            row.at_noise_floor ? " (noise floor)" : "");
        if (has_children && is_open == visible.is_collapsed) {
            if (is_open)
                collapsed_keys.erase(make_row_key(row));
            else
                collapsed_keys.insert(make_row_key(row));
            ordered_serial = 0;
        }
        if (ImGui::IsItemHovered())
            draw_tooltip(row);
        ImGui::PopID();
        for (int column = COLUMN_MEAN; column < column_count; column++) {
            const bool is_time = list.is_time && column < COLUMN_CALLS;
            draw_number_cell(get_cell(row, column).value, is_time                  ? 3
                                                          : column == COLUMN_CALLS ? 0
                                                                                   : 1);
        }
    }

    std::set<std::string> collapsed_keys;
    std::vector<visible_row> visible_rows;
    uint64_t ordered_serial = 0; /* of the snapshot that visible_rows indexes; 0: none */
};

constexpr int HITCH_COLUMN_COUNT = 4;

inline sort_key get_hitch_cell(const pclk_snapshot_hitch &hitch, int column)
{
    const sort_key cells[HITCH_COLUMN_COUNT] = {{static_cast<double>(hitch.frame), nullptr},
                                                {hitch.frame_ms, nullptr},
                                                {hitch.median_ms, nullptr},
                                                {0, hitch.description}};
    return cells[column];
}

inline void draw_hitch(const pclk_snapshot_hitch &hitch)
{
    ImGui::TableNextRow();
    for (int column = 0; column < HITCH_COLUMN_COUNT - 1; column++)
        draw_number_cell(get_hitch_cell(hitch, column).value, column == 0 ? 0 : 1);
    ImGui::TableNextColumn();
    ImGui::TextWrapped("%s", hitch.description);
    if (hitch.stack_depth && ImGui::IsItemHovered()) {
        ImGui::BeginTooltip();
        for (uint32_t i = 0; i < hitch.stack_depth; i++)
            ImGui::TextUnformatted(hitch.stack[i]);
        ImGui::EndTooltip();
    }
    if (hitch.note[0])
        ImGui::TextDisabled("%s", hitch.note);
}

inline void draw_hitches(const pclk_snapshot &snapshot)
{
    ImGui::TextWrapped("%s", snapshot.stutter);
    if (!ImGui::BeginTable("hitches", HITCH_COLUMN_COUNT, TABLE_FLAGS))
        return;
    ImGui::TableSetupScrollFreeze(0, 1);
    for (const char *heading : {"frame", "ms", "median"})
        set_up_number_column(heading, 9);
    ImGui::TableSetupColumn("cause", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableHeadersRow();
    const auto get_cell = [&](uint32_t index, int column) {
        return get_hitch_cell(*snapshot.hitches[index], column);
    };
    for (const uint32_t index : sort_indices(snapshot.hitch_count, get_cell))
        draw_hitch(*snapshot.hitches[index]);
    ImGui::EndTable();
}

} // namespace pclk_imgui_detail

/* Threads: the one that uses the ImGui context. */
class pclk_imgui_window
{
  public:
    /* Draws the window "passclock". With `is_open` it has a close button, and is not drawn while
     * that is false. While visible and not frozen, it creates four snapshots a second. */
    void draw(bool *is_open = nullptr)
    {
        if (is_open && !*is_open)
            return;
        ImGui::SetNextWindowSize(ImVec2(62 * ImGui::GetFontSize(), 42 * ImGui::GetFontSize()),
                                 ImGuiCond_FirstUseEver);
        if (ImGui::Begin("passclock", is_open)) {
            const double refresh_period_seconds = 0.25;
            const bool has_changed = draw_controls();
            /* A new ImGui context restarts the time. */
            const double age_seconds = std::fabs(ImGui::GetTime() - refresh_time);
            if (has_changed || !latest_snapshot ||
                (!is_frozen && age_seconds >= refresh_period_seconds)) {
                latest_snapshot.reset(pclk_snapshot_create(static_cast<pclk_over>(interval)));
                refresh_time = ImGui::GetTime();
            }
            draw_snapshot(latest_snapshot.get());
        }
        ImGui::End();
    }

    /* Draws `snapshot`, which may be NULL, into the current window. It is for a game that has its
     * own window, or creates snapshots on another thread. */
    void draw_snapshot(const pclk_snapshot *snapshot)
    {
        if (!snapshot || !snapshot->overview.frames) {
            ImGui::TextUnformatted(snapshot ? "No frames have been captured."
                                            : "No snapshot: is passclock initialised?");
            return;
        }
        pclk_imgui_detail::draw_overview(*snapshot);
        if (!ImGui::BeginTabBar("lists", ImGuiTabBarFlags_FittingPolicyScroll))
            return;
        tables.resize(snapshot->list_count);
        for (uint32_t i = 0; i < snapshot->list_count; i++) {
            const pclk_snapshot_list &list = *snapshot->lists[i];
            if (list.row_count && ImGui::BeginTabItem(list.title)) {
                tables[i].draw(list, snapshot->serial);
                ImGui::EndTabItem();
            }
        }
        if (ImGui::BeginTabItem("hitches", nullptr, ImGuiTabItemFlags_Trailing)) {
            pclk_imgui_detail::draw_hitches(*snapshot);
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }

  private:
    /* Returns whether the snapshot is out of date. */
    bool draw_controls()
    {
        bool is_capturing = pclk_is_active();
        if (ImGui::Checkbox("capture", &is_capturing))
            pclk_command(is_capturing ? "start" : "stop", nullptr, 0);
        ImGui::SameLine();
        ImGui::Checkbox("freeze", &is_frozen);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(10 * ImGui::GetFontSize());
        /* In the order of pclk_over. */
        return ImGui::Combo("interval", &interval, "last frame\0window\0history\0whole capture\0");
    }

    struct snapshot_deleter {
        void operator()(const pclk_snapshot *snapshot) const
        {
            pclk_snapshot_destroy(snapshot);
        }
    };

    std::unique_ptr<const pclk_snapshot, snapshot_deleter> latest_snapshot;
    std::vector<pclk_imgui_detail::list_table> tables;
    double refresh_time = 0;
    int interval = PCLK_OVER_WINDOW;
    bool is_frozen = false;
};

#endif

#endif
