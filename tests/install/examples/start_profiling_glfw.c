#include "tests/install/examples/check.h"

int main(void)
{
    assert(glfwInit());
    GLFWwindow *window = glfwCreateWindow(64, 64, "example", NULL, NULL);
    glfwMakeContextCurrent(window);
    assert(start_profiling_glfw(window));
    run_frames(run_physics_scope);
    assert_measured("update/physics");
}
