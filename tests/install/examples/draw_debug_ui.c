#include "tests/install/examples/check.h"

int main(void)
{
    pclk_init(NULL);
    run_frames(run_physics_scope);
    assert_measured("update/physics");
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = NULL;
    ImGui::GetIO().DisplaySize = ImVec2(1000, 700);
    ImGui::GetIO().Fonts->Build();
    for (int i = 0; i < 2; i++) {
        ImGui::NewFrame();
        draw_debug_ui();
        ImGui::Render();
    }
    assert(ImGui::GetDrawData()->TotalVtxCount > 1000);
}
