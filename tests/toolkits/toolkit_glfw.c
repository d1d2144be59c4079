#include "tests/toolkits/toolkit.h"

#include <passclock/glfw.h>
#include <stdio.h>
#include <stdlib.h>

static GLFWwindow *window;

static void count_key_event(GLFWwindow *, int, int, int action, int)
{
    game_key_events.presses += action == GLFW_PRESS;
    game_key_events.repeats += action == GLFW_REPEAT;
    game_key_events.releases += action == GLFW_RELEASE;
}

/* The header must never trigger a game's error callback. */
static void abort_on_error(int, const char *description)
{
    fprintf(stderr, "GLFW error: %s\n", description);
    abort();
}

bool open_window(pclk_gl_desc *desc)
{
    glfwSetErrorCallback(abort_on_error);
#ifdef GLFW_PLATFORM_X11
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (!glfwInit() || !(window = glfwCreateWindow(64, 64, "toolkit", nullptr, nullptr)))
        return false;
    glfwMakeContextCurrent(window);
    glfwSetKeyCallback(window, count_key_event);
    desc->get_function = glfwGetProcAddress;
    return true;
}

void close_window(void)
{
    glfwTerminate();
}

void attach_toolkit(void)
{
    pclk_glfw_attach(window);
}

void detach_toolkit(void)
{
    pclk_glfw_detach(window);
}

void poll_events(void)
{
    glfwPollEvents();
}

void set_context_current(bool is_current)
{
    glfwMakeContextCurrent(is_current ? window : nullptr);
}

bool set_swap_interval(int interval)
{
    pclk_glfw_set_swap_interval(interval);
    return true;
}
