/* A game that executes its arguments as steps, each NAME or NAME=VALUE. With PCLK_DISABLE it is an
 * unmodified game that swaps an EGL pbuffer; otherwise it links passclock and does not draw. */
#include <passclock/passclock.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <X11/Xlib.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int FAILURE_STATUS = 99;
constexpr int HANDLER_STATUS = 42;
constexpr unsigned TIMEOUT_S = 60;

static void require(bool condition, const char *expectation)
{
    if (condition)
        return;
    fprintf(stderr, "game: expected %s\n", expectation);
    exit(FAILURE_STATUS);
}

static int parse_number(const char *value)
{
    return (int)strtol(value, nullptr, 10);
}

typedef void frame_callback_fn(void);
static frame_callback_fn *frame_callback;

#ifdef PCLK_DISABLE
/* The first swap only begins a frame. */
static void run_frame(void)
{
    static EGLDisplay display;
    static EGLSurface surface;
    if (!display) {
        static const EGLint attributes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                            EGL_OPENGL_ES2_BIT, EGL_NONE};
        static const EGLint size[] = {EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE};
        static const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
        EGLConfig config = nullptr;
        EGLint config_count = 0;
        display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        require(eglInitialize(display, nullptr, nullptr) &&
                    eglChooseConfig(display, attributes, &config, 1, &config_count),
                "an EGL config");
        surface = eglCreatePbufferSurface(display, config, size);
        require(eglMakeCurrent(display, surface, surface,
                               eglCreateContext(display, config, EGL_NO_CONTEXT, version)),
                "an EGL context");
        eglSwapBuffers(display, surface);
    }
    eglSwapBuffers(display, surface);
}
#else
static void run_frame(void)
{
    if (frame_callback)
        frame_callback();
    pclk_frame_begin();
    pclk_frame_end();
}
#endif

static void run_frames(const char *value)
{
    for (int count = parse_number(value); count > 0; count--)
        run_frame();
}

static void run_command(const char *value)
{
    char reply[1024];
    require(pclk_command(value, reply, sizeof reply) == PCLK_OK, reply);
}

static void run_shell_command(const char *value)
{
    require(system(value) == 0, value);
}

/* Polls `status` until it contains `value`. */
static void wait_for_status(const char *value)
{
    char reply[4096];
    while (pclk_command("status", reply, sizeof reply) == PCLK_OK && !strstr(reply, value))
        usleep(2000);
}

static void press_record_key(const char *)
{
    require(pclk_key_pressed("F8", PCLK_KEY_SHIFT), "Shift+F8 to be bound");
}

static void restart_session(const char *)
{
    pclk_shutdown();
    require(pclk_init(nullptr) == PCLK_OK, "a second session");
}

/* Reports a session at all times, so that pclk_init does not attach with the current version. */
static pclk_status run_commands_as_version_1(const char *commands, char *reply, size_t reply_size)
{
    return commands[0] ? pclk_command(commands, reply, reply_size) : PCLK_OK;
}

/* Attaches with the table of entry points that the first release has. */
static void attach_as_version_1(const char *)
{
    static const struct version_1_table {
        typeof(&pclk_command) run_commands;
        void (*begin_frame)(void), (*shut_down)(void);
    } table = {run_commands_as_version_1, pclk_frame_begin, pclk_shutdown};
    frame_callback_fn *(*attach)(const struct version_1_table *);
    *(void **)&attach = dlsym(RTLD_DEFAULT, "passclock_inject_attach_1");
    require(attach != nullptr, "the injected library");
    pclk_shutdown();
    frame_callback = attach(&table);
    require(frame_callback && pclk_init(nullptr) == PCLK_OK, "a version 1 session");
}

static void open_focused_window(const char *)
{
    static Display *display;
    display = XOpenDisplay(nullptr);
    require(display != nullptr, "an X display");
    const Window window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 8, 8, 0, 0, 0);
    XMapWindow(display, window);
    XSetInputFocus(display, window, RevertToNone, CurrentTime);
    XSync(display, False);
}

/* The listener connects in the background, and misses the presses before that. */
static void wait_for_key_listener(const char *)
{
    char reply[4096] = "";
    run_command("key overlay none; key record none; key overlay F7");
    while (!strstr(reply, "overlay     compact") && !strstr(reply, "overlay     full")) {
        run_shell_command("xdotool key F7");
        pclk_command("status", reply, sizeof reply);
    }
    run_command("key overlay F8; key record shift+F8; overlay off");
}

static void wait_forever(const char *)
{
    for (;;)
        pause();
}

/* As the terminal does for Ctrl+C. */
static void signal_process_group(const char *value)
{
    kill(0, parse_number(value));
    wait_forever(value);
}

static void raise_signal(const char *value)
{
    raise(parse_number(value));
}

static void exit_immediately(const char *value)
{
    _exit(parse_number(value));
}

static void *run_frames_on_thread(void *value)
{
    run_frames(value);
    return nullptr;
}

/* Wine ends the other threads, the presenting one among them, and then calls _exit. */
static void exit_like_wine(const char *value)
{
    pthread_t thread;
    require(pthread_create(&thread, nullptr, run_frames_on_thread, (void *)value) == 0, "a thread");
    pthread_join(thread, nullptr);
    _exit(0);
}

static void exit_from_handler([[maybe_unused]] int number)
{
    _exit(HANDLER_STATUS);
}

static void restore_default_and_raise(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void raise_again(int number)
{
    raise(number);
}

/* Like SDL, installs the SIGINT handler only over the default. */
static void install_handler(const char *value)
{
    struct sigaction action;
    require(sigaction(SIGINT, nullptr, &action) == 0 && action.sa_handler == SIG_DFL &&
                !(action.sa_flags & SA_SIGINFO),
            "sigaction to report SIG_DFL");
    require(signal(SIGINT, SIG_DFL) == SIG_DFL, "signal to report SIG_DFL");
    const bool resets = strcmp(value, "reset") == 0;
    action.sa_flags = resets ? (int)SA_RESETHAND : 0;
    action.sa_handler = resets                          ? raise_again
                        : strcmp(value, "restore") == 0 ? restore_default_and_raise
                        : strcmp(value, "ignore") == 0  ? SIG_IGN
                                                        : exit_from_handler;
    sigaction(SIGINT, &action, nullptr);
}

/* One child is terminated by SIGTERM, and another calls _exit. */
static void fork_children(const char *)
{
    for (int is_signalled = 0; is_signalled < 2; is_signalled++) {
        const pid_t child = fork();
        if (child == 0 && is_signalled)
            raise(SIGTERM);
        if (child == 0)
            _exit(0);
        int status;
        require(waitpid(child, &status, 0) == child && status == (is_signalled ? SIGTERM : 0),
                "a child to end as it would without passclock");
    }
}

static const struct {
    const char *name;
    void (*run)(const char *value);
} steps[] = {{"frames", run_frames},           {"command", run_command},
             {"shell", run_shell_command},     {"wait_for_status", wait_for_status},
             {"record_key", press_record_key}, {"restart", restart_session},
             {"window", open_focused_window},  {"wait_for_listener", wait_for_key_listener},
             {"pause", wait_forever},          {"signal_group", signal_process_group},
             {"raise", raise_signal},          {"_exit", exit_immediately},
             {"wine_exit", exit_like_wine},    {"handler", install_handler},
             {"fork", fork_children},          {"version_1", attach_as_version_1}};

static void run_step(const char *step)
{
    const size_t length = strcspn(step, "=");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strlen(steps[i].name) == length && strncmp(steps[i].name, step, length) == 0) {
            steps[i].run(step + length + (step[length] == '='));
            return;
        }
    }
    require(false, "a known step");
}

int main(int argc, char **argv)
{
    alarm(TIMEOUT_S);
    require(pclk_init(nullptr) == PCLK_OK, "a session");
    for (int i = 1; i < argc; i++)
        run_step(argv[i]);
    return 0;
}
