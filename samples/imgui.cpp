/* A GLFW + Dear ImGui game with passclock's window. F8 cycles the overlay, H causes a hitch, and P
 * shows or hides the window. An argument is a number of frames. */
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <passclock/gl.h>
#include <passclock/glfw.h>
#include <passclock/imgui.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <thread>

namespace
{

using namespace std::chrono_literals;

struct particle {
    float x, y;
};

bool shows_profiler = true;
bool is_load_requested;

void handle_key(GLFWwindow *window, int key, int, int action, int)
{
    if (action != GLFW_PRESS)
        return;
    if (key == GLFW_KEY_H)
        is_load_requested = true;
    else if (key == GLFW_KEY_P)
        shows_profiler = !shows_profiler;
    else if (key == GLFW_KEY_ESCAPE)
        glfwSetWindowShouldClose(window, GLFW_TRUE);
}

void update_world(std::span<particle> particles)
{
    PCLK_SCOPE("update");
    if (is_load_requested) {
        PCLK_SCOPE("load");
        pclk_note("loading a level");
        std::this_thread::sleep_for(150ms);
        is_load_requested = false;
    }
    PCLK_SCOPE("particles");
    const auto time = static_cast<float>(glfwGetTime());
    for (size_t i = 0; i < particles.size(); i++) {
        const float radius = static_cast<float>(i) / static_cast<float>(particles.size());
        const float angle = 2.4F * static_cast<float>(i) + time * (1 - radius);
        particles[i] = {radius * std::cos(angle), radius * std::sin(angle)};
    }
}

void draw_scene(pclk_gl *gl, std::span<const particle> particles)
{
    PCLK_SCOPE("draw scene");
    PCLK_GL_PASS(gl, "scene");
    {
        PCLK_GL_PASS(gl, "clear");
        glClearColor(0.05F, 0.08F, 0.15F, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    PCLK_GL_PASS(gl, "points");
    glPointSize(3);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, sizeof(particle), particles.data());
    glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(particles.size()));
    PCLK_COUNT("points", particles.size());
}

void draw_ui(pclk_gl *gl, pclk_imgui_window &profiler_window)
{
    PCLK_SCOPE("draw ui");
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    profiler_window.draw(&shows_profiler);
    ImGui::Render();
    PCLK_GL_PASS(gl, "ui");
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

} // namespace

int main(int argc, char **argv)
{
    const long frame_count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : -1;
    glfwSetErrorCallback([](int, const char *text) { std::fprintf(stderr, "GLFW: %s\n", text); });
    GLFWwindow *window =
        glfwInit() ? glfwCreateWindow(1024, 680, "sample-imgui", nullptr, nullptr) : nullptr;
    if (!window)
        return EXIT_FAILURE;
    glfwMakeContextCurrent(window);
    glfwSetKeyCallback(window, handle_key);

    pclk_init(nullptr);
    pclk_glfw_attach(window);
    pclk_glfw_set_swap_interval(1);
    pclk_gl_desc desc = {};
    desc.get_function = glfwGetProcAddress;
    pclk_gl *gl = pclk_gl_create(&desc);
    pclk_command("start", nullptr, 0);

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init("#version 130");
    pclk_imgui_window profiler_window;
    std::array<particle, 2000> particles;

    for (long frame = 0; frame != frame_count && !glfwWindowShouldClose(window); frame++) {
        pclk_frame_begin();
        glfwPollEvents();
        update_world(particles);

        int width, height;
        glfwGetFramebufferSize(window, &width, &height);
        pclk_phase_begin(PCLK_PHASE_SCENE);
        glViewport(0, 0, width, height);
        draw_scene(gl, particles);
        draw_ui(gl, profiler_window);
        pclk_gl_draw_overlay(gl, width, height);
        pclk_phase_end(PCLK_PHASE_SCENE);

        pclk_phase_begin(PCLK_PHASE_PRESENT);
        glfwSwapBuffers(window);
        pclk_phase_end(PCLK_PHASE_PRESENT);
        pclk_frame_end();
    }
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    pclk_gl_destroy(gl);
    pclk_shutdown();
    glfwTerminate();
}
