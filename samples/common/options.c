#include "common/options.h"

#include <passclock/base.h>

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Draws a small scene under passclock, and prints the summary at exit.\n"
    "\n"
    "  --size WxH         window size (default 1280x720)\n"
    "  --vsync on|off     wait for the display (default on)\n"
    "  --limit HZ         sleep to hold this frame rate (default 0, no limiter)\n"
    "  --cpu-load MS      spend this long in update/ai each frame (default 0)\n"
    "  --gpu-load N       take 4N more shadow samples a pixel (default 0)\n"
    "  --triangles N      draw only the first N triangles of the scene (default all)\n"
    "  --paused           hold the scene still, so that every frame costs the same\n"
    "  --frames N         quit after N frames\n"
    "  --seconds S        quit after S seconds\n"
    "  --hitch-at FRAME   load a level in that frame, counting from 0; may be repeated\n"
    "  --press FRAME:KEY  press one of V L C G R H Space in that frame; may be repeated\n"
    "  --exec COMMANDS    passclock commands to run first, such as 'overlay full'\n"
    "  --screenshot FILE  save the last frame, with the overlay, as a PNG\n"
    "  --help             show this text\n"
    "\n"
    "Keys:\n"
    "  F8  overlay: off, compact, full     Shift+F8  start or stop recording\n"
    "  V   vsync on or off                 L         limiter: off, 32, 60, 144 Hz\n"
    "  C   CPU load: 0, 5, 20, 60 ms       G         GPU load: 0, 2, 8, 32\n"
    "  R   next window size                H         load a level, which causes a hitch\n"
    "  Esc quit                            Space     hold the scene still\n";

constexpr int MAX_FRAMES = 2000000000;
constexpr int MAX_TRIANGLES = 1000000;
constexpr int MAX_WINDOW_SIZE = 8192;

/* The option being parsed, for error messages. */
typedef struct option_context {
    const char *program, *name;
} option_context;

[[noreturn]] PCLK_PRINTF(2, 3) static void exit_with_usage_error(const char *program,
                                                                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s: ", program);
    vfprintf(stderr, format, args);
    fprintf(stderr, "\nTry '%s --help'.\n", program);
    va_end(args);
    exit(EXIT_USAGE);
}

static double parse_number(option_context source, const char *text, double min, double max)
{
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max))
        exit_with_usage_error(source.program, "--%s needs a number from %.10g to %.10g, not '%s'",
                              source.name, min, max, text);
    return value;
}

static int parse_integer(option_context source, const char *text, int min, int max)
{
    const double value = parse_number(source, text, min, max);
    if (value != (int)value)
        exit_with_usage_error(source.program, "--%s needs a whole number, not '%s'", source.name,
                              text);
    return (int)value;
}

/* Ends `text` at the separator, and returns what follows. */
static const char *split_value(option_context source, char *text, char separator,
                               const char *example)
{
    char *found = strchr(text, separator);
    if (!found)
        exit_with_usage_error(source.program, "--%s needs a value like %s, not '%s'", source.name,
                              example, text);
    *found = '\0';
    return found + 1;
}

static void add_press(options *parsed, option_context source, const char *frame,
                      const char *key_name)
{
    const SDL_Keycode key = SDL_strcasecmp(key_name, "space") ? SDL_tolower(*key_name) : ' ';
    if (!key || !strchr("vlcgrh ", key) || (key != ' ' && key_name[1]))
        exit_with_usage_error(source.program, "--%s needs one of V L C G R H Space, not '%s'",
                              source.name, key_name);
    if (parsed->press_count == MAX_PRESSES)
        exit_with_usage_error(source.program, "at most %d presses and hitches can be scripted",
                              MAX_PRESSES);
    parsed->presses[parsed->press_count++] =
        (scripted_press){parse_integer(source, frame, 0, MAX_FRAMES), key};
}

static bool parse_boolean(option_context source, const char *text)
{
    if (strcmp(text, "on") != 0 && strcmp(text, "off") != 0)
        exit_with_usage_error(source.program, "--%s needs on or off, not '%s'", source.name, text);
    return strcmp(text, "on") == 0;
}

static const struct option flags[] = {{"size", required_argument, nullptr, 'r'},
                                      {"vsync", required_argument, nullptr, 'v'},
                                      {"limit", required_argument, nullptr, 'l'},
                                      {"cpu-load", required_argument, nullptr, 'c'},
                                      {"gpu-load", required_argument, nullptr, 'g'},
                                      {"paused", no_argument, nullptr, ' '},
                                      {"frames", required_argument, nullptr, 'f'},
                                      {"seconds", required_argument, nullptr, 's'},
                                      {"hitch-at", required_argument, nullptr, 'h'},
                                      {"press", required_argument, nullptr, 'p'},
                                      {"exec", required_argument, nullptr, 'e'},
                                      {"screenshot", required_argument, nullptr, 'o'},
                                      {"triangles", required_argument, nullptr, 't'},
                                      {"help", no_argument, nullptr, 'H'},
                                      {0}};

static void apply_option(options *parsed, option_context source, int code, char *value)
{
    switch (code) {
    case 'r':
        parsed->height =
            parse_integer(source, split_value(source, value, 'x', "800x600"), 1, MAX_WINDOW_SIZE);
        parsed->width = parse_integer(source, value, 1, MAX_WINDOW_SIZE);
        break;
    case 'v':
        parsed->initial.vsync = parse_boolean(source, value);
        break;
    case 'l':
        parsed->initial.limit_hz =
            strcmp(value, "0") == 0 ? 0 : parse_number(source, value, 1, 10000);
        break;
    case 'c':
        parsed->initial.cpu_load_ms = parse_number(source, value, 0, 1000);
        break;
    case 'g':
        parsed->initial.gpu_load = parse_integer(source, value, 0, 256);
        break;
    case 't':
        parsed->max_triangles = parse_integer(source, value, 1, MAX_TRIANGLES);
        break;
    case ' ':
        parsed->initial.paused = true;
        break;
    case 'f':
        parsed->frames = parse_integer(source, value, 1, MAX_FRAMES);
        break;
    case 's':
        parsed->seconds = parse_number(source, value, 0.001, 1e7);
        break;
    case 'h':
        add_press(parsed, source, value, "h");
        break;
    case 'p':
        add_press(parsed, source, value, split_value(source, value, ':', "100:V"));
        break;
    case 'e':
        if (parsed->commands)
            exit_with_usage_error(source.program,
                                  "give --exec once, with semicolons between the commands");
        parsed->commands = value;
        break;
    case 'o':
        parsed->screenshot = value;
        break;
    default:
        printf("Usage: %s [FLAGS]\n%s", source.program, help);
        exit(EXIT_SUCCESS);
    }
}

void options_parse(options *parsed, const char *program, int argc, char **argv)
{
    *parsed = (options){
        .initial = {.vsync = true}, .width = 1280, .height = 720, .max_triangles = MAX_TRIANGLES};
    for (;;) {
        const char *argument = argv[optind];
        int index = 0;
        const int code = getopt_long(argc, argv, "+:", flags, &index);
        if (code == -1)
            break;
        if (code == ':')
            exit_with_usage_error(program, "%s needs a value", argument);
        if (code == '?')
            exit_with_usage_error(program, "unknown flag '%s'", argument);
        apply_option(parsed, (option_context){program, flags[index].name}, code, optarg);
    }
    if (optind < argc)
        exit_with_usage_error(program, "unexpected argument '%s'", argv[optind]);
}
